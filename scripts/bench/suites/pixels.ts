import { readFileSync, statSync } from "node:fs";
import { openSocket } from "../../../test/support/socket.ts";
import type { Bench, Contender } from "../bench.ts";
import { shopPage } from "../pages.ts";
import type { Tool } from "../tools.ts";

export default async function pixels(bench: Bench): Promise<void> {
  const { oriel, agentBrowser, server, folder } = bench;
  const json = async (...args: string[]) => JSON.parse(await oriel("--json", ...args)).data;
  const small = server.route("/shop", (request: Request) => shopPage(`Shop ${new URL(request.url).search.slice(1)}`));

  for (const [work, isChanged] of [
    ["unchanged", false],
    ["changed", true],
  ] as const) {
    const diff = async (tool: Tool, name: string): Promise<Contender> => {
      await tool("open", small);
      await tool("screenshot", `${folder}/${name}.png`);
      if (isChanged) await tool("eval", "document.querySelector('h1').style.color = 'red'");
      return {
        run: () => tool("--json", "diff", "screenshot", "--baseline", `${folder}/${name}.png`),
        check(output) {
          const { differingPixels, differentPixels } = JSON.parse(String(output)).data;
          return (differingPixels ?? differentPixels) > 0 === isChanged;
        },
      };
    };
    await bench.compare(`\`diff screenshot\`, ${work}`, {
      oriel: await diff(oriel, "ours"),
      peers: { "agent-browser": { ...(await diff(agentBrowser, "theirs")), goal: "2×" } },
    });
  }

  const pass = (name: string, run: (url: string, path: string) => Promise<unknown>): Contender => ({
    run: (round) => run(`${small}?${round}`, `${folder}/${name}-${round}.png`),
    check: (output, round) =>
      JSON.stringify(output).includes(`Shop ${round}!`) && statSync(`${folder}/${name}-${round}.png`).size > 10_000,
  });
  const js = "document.title + '!'";
  await bench.compare("`verify` (peer: one `batch` of open, eval, screenshot)", {
    oriel: pass("cli", (url, path) => oriel("verify", url, "--eval", js, "--shot", path)),
    peers: {
      "agent-browser": {
        ...pass("batch", (url, path) => agentBrowser("batch", `open ${url}`, `eval "${js}"`, `screenshot ${path}`)),
        goal: "2×",
      },
    },
  });
  using socket = await openSocket(Object.assign((...args: string[]) => oriel(...args), { json }));
  const page = await (await bench.playwright()).newPage();
  await bench.compare("`verify` over the socket", {
    oriel: pass("socket", (url, shot) => socket.request("verify", { url, eval: js, shot })),
    peers: {
      Playwright: {
        ...pass("playwright", async (url, path) => {
          await page.goto(url);
          const result = await page.evaluate(js);
          await page.screenshot({ path });
          return result;
        }),
        goal: "1.4×",
      },
    },
  });

  // A diff of two tall pages, while another session is asked for its title again and again.
  const tall = (colour: string): string =>
    server.page(
      `<body style="margin:0;height:30000px;overflow:clip">${`<p style="color:${colour}">${"Some words. ".repeat(30)}`.repeat(500)}`,
    );
  await oriel("open", tall("black"), "-q");
  await oriel("screenshot", "--full", `${folder}/tall.png`);
  await oriel("daemon", "stop");
  await oriel("open", tall("navy"), "-q");
  await oriel("--session", "bystander", "open", small);
  const { pid } = await json("daemon", "status");
  const megabytes = (field: string): number =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
  const before = megabytes("VmRSS");
  const startedAt = performance.now();
  let [isDone, longest] = [false, 0];
  const diffing = json("diff", "--baseline", `${folder}/tall.png`, "--full").finally(() => (isDone = true));
  while (!isDone) {
    const askedAt = performance.now();
    await oriel("--session", "bystander", "get", "title");
    longest = Math.max(longest, performance.now() - askedAt);
    await Bun.sleep(20);
  }
  if ((await diffing).matchPercent === 100) throw new Error("the tall diff found nothing");
  const grown = megabytes("VmHWM") - before;
  bench.row("A 1280×30,000 diff", `${Math.round(performance.now() - startedAt)} ms`, "");
  bench.row("Another session's longest wait meanwhile", `${Math.round(longest)} ms`, "");
  bench.row(
    "The daemon's peak growth",
    `${Math.round(grown)} MB, ${(grown / ((2 * 1280 * 30_000 * 4) / 2 ** 20)).toFixed(1)} copies of both images`,
    "",
  );
}
