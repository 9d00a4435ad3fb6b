// The long checks of workflows: replay, memory and browserless. docs/workflows.md says how to run them.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { installedBrowsers } from "../../src/browser/process/find.ts";
import type { Report } from "../../src/workflow/reporters.ts";
import { serve } from "../../test/support/server.ts";
import { RECORDED_ORDER, recordCheckout, SHOP_PASSWORD, serveShop } from "../../test/support/shop.ts";
import { compile, ROOT } from "../compile.ts";
import { orielTool, processesOf } from "./tools.ts";

const folder = mkdtempSync(`${tmpdir()}/proof-`);
const chrome = installedBrowsers().next().value?.path ?? "";
const oriel = orielTool(folder, chrome);
const server = serve();
const shop = serveShop(server);

async function runTimes(times: number, workflow: string, ...flags: string[]): Promise<Report> {
  writeFileSync(`${folder}/rows.json`, JSON.stringify(Array(times).fill({ password: SHOP_PASSWORD })));
  return JSON.parse((await oriel.attempt(["run", workflow, "--params", "rows.json", "--json", ...flags])).output).data;
}

async function status(): Promise<{ pid: number; sessions: string[] }> {
  return JSON.parse(await oriel("daemon", "status", "--json")).data;
}

function failuresOf({ runs }: Report): string[] {
  return runs.flatMap(({ name, failure }) => (failure ? `${name}: ${failure.code}: ${failure.message}` : []));
}

async function replay(): Promise<void> {
  assert.deepEqual(failuresOf(await runTimes(50, "checkout")), []);
  assert.deepEqual(shop.orders, Array(51).fill(RECORDED_ORDER));
  console.log("50 of 50 replays placed the recorded order, each on pages with other ids, classes and order");
}

/** Without the executables' own pages, whose share depends on how many other browsers are running. */
function heapMegabytes(pid: string): number {
  return Number(/^Pss_Anon: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? 0) / 1024;
}

/** The daemon's compiled code grows during the first batch, so that is the baseline for the next 200 runs. */
async function memory(): Promise<void> {
  const readings: number[] = [];
  for (const times of [200, 100, 100]) {
    // Eight browsers on a small, busy machine can be slow without being stuck.
    const report = await runTimes(times, "checkout", "--workers", "8", "--timeout", "120000");
    assert.deepEqual(failuresOf(report), []);
    // Renderers exit, and garbage is collected, a little after the last close.
    await Bun.sleep(10_000);
    const { pid, sessions } = await status();
    assert.deepEqual(sessions, []);
    const daemon = heapMegabytes(String(pid));
    readings.push(processesOf(folder).reduce((sum, each) => sum + heapMegabytes(each), 0));
    console.log(
      `${times} runs in ${report.durationMs} ms: no session, ${readings.at(-1)?.toFixed(0)} MB, of which the daemon ${daemon.toFixed(0)}`,
    );
  }
  assert((readings.at(-1) as number) < (readings[0] as number) * 1.1, "memory grew by more than a tenth");
}

async function browserless(): Promise<void> {
  const probe = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const [port, token] = [String(probe.port), crypto.randomUUID()];
  await probe.stop();
  const env = { ...process.env, PORT: port, TOKEN: token, CHROME: chrome, CONCURRENT: "3", QUEUED: "1" };
  const grid = Bun.spawn([`${ROOT}/scripts/browserless.sh`], { env, stdout: "ignore" });
  const ask = async (path: string): Promise<{ pressure: Record<string, number> }> =>
    (await fetch(`http://127.0.0.1:${port}/${path}?token=${token}`)).json();
  try {
    while (!(await ask("pressure").catch(() => undefined))) {
      assert.equal(grid.exitCode, null, "Browserless did not start");
      await Bun.sleep(500);
    }
    // The tenth run tells us which of the grid's browsers it has, and that one is killed.
    let visits = 0;
    server.route("/halfway", () => (++visits === 10 ? "doomed" : "go on"));
    writeFileSync(
      `${folder}/halfway.ts`,
      `export default { params: { password: { secret: true } }, async run({ params, step, page, call }) {
        await step("halfway", async () => {
          if (!(await page().open("${server.origin}/halfway")).snapshot.includes("doomed")) return;
          await fetch("${server.origin}/kill?" + (await page().get("cdp-url")).cdpUrl);
        });
        await call("checkout", params);
      } };`,
    );
    server.route("/kill", async (request: Request) => {
      process.kill(await browserPid(new URL(request.url).search.slice(1)), "SIGKILL");
      return "killed";
    });
    const provider = ["--provider", "browserless", "--provider-url", `ws://127.0.0.1:${port}?token=${token}`];
    const report = await runTimes(20, "halfway.ts", "--workers", "6", ...provider);
    console.log(`${report.passed} passed, and ${failuresOf(report).join("; ")}`);
    assert.deepEqual(
      report.runs.flatMap(({ failure }) => failure?.code ?? []),
      ["browser_closed"],
    );
    assert.deepEqual(shop.orders, Array(20).fill(RECORDED_ORDER));
    await Bun.sleep(3000);
    const { running, queued, recentlyRejected } = (await ask("pressure")).pressure;
    console.log(`Browserless said "busy" ${recentlyRejected} times, and has ${running} running and ${queued} queued`);
    assert.deepEqual([running, queued, (await status()).sessions], [0, 0, []]);
  } finally {
    grid.kill();
    await grid.exited;
  }
}

async function browserPid(cdpUrl: string): Promise<number> {
  const socket = new WebSocket(cdpUrl);
  socket.onopen = () => socket.send(JSON.stringify({ id: 1, method: "SystemInfo.getProcessInfo" }));
  const { data } = await new Promise<MessageEvent>((resolve) => socket.addEventListener("message", resolve));
  socket.close();
  return JSON.parse(data).result.processInfo.find(({ type }: { type: string }) => type === "browser").id;
}

const PROOFS: Record<string, () => Promise<void>> = { replay, memory, browserless };
try {
  const proof = PROOFS[process.argv[2] ?? ""];
  assert(proof, `name one of: ${Object.keys(PROOFS).join(", ")}`);
  await compile();
  await recordCheckout(oriel, shop.loginUrl);
  await oriel("close");
  await proof();
} finally {
  await oriel.stop();
  server.stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
