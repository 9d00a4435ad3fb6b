import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { processesOf } from "../bench/tools.ts";
import { draw, type Rig } from "./rig.ts";

/** Saving trails a change by less than this. */
const SAVED_WITHIN_MS = 1100;

async function logIn(rig: Rig, token: string): Promise<void> {
  await rig.expect(["open", rig.shop]);
  await rig.expect(["eval", `document.cookie = "token=${token}"; localStorage.token = "${token}"`]);
  await Bun.sleep(SAVED_WITHIN_MS);
}

async function expectLogin(rig: Rig, token: string): Promise<void> {
  // The first command after a kill may still meet the dying process.
  if (!(await rig.attempt("open", rig.shop)).success) await rig.expect(["open", rig.shop]);
  await rig.expect(
    ["eval", "[document.cookie, localStorage.token].join()"],
    ({ result }) => result === `token=${token},${token}`,
  );
}

function tally(outcomes: string[]): string {
  return [...Map.groupBy(outcomes, (outcome) => outcome)]
    .map(([outcome, all]) => `${all.length} ${outcome}`)
    .join(", ");
}

/** Kills the tab's process, the browser or the daemon while a click is on its way. */
export async function killAtRandom(rig: Rig): Promise<string> {
  const outcomes: string[] = [];
  for (let round = 0; round < 18; round++) {
    await logIn(rig, `t${round}`);
    const { pid, browserPids } = await rig.expect(["daemon", "status"]);
    const isRenderer = (each: string): boolean =>
      readFileSync(`/proc/${each}/cmdline`, "utf8").includes("--type=renderer");
    const victims = [processesOf(rig.folder).filter(isRenderer), browserPids as number[], [pid]][round % 3];
    const click = rig.attempt("click", "#add");
    await Bun.sleep(draw(`kill ${round}`, 25));
    for (const victim of victims) process.kill(Number(victim), "SIGKILL");
    const { success, code } = await click;
    outcomes.push(success ? "succeeded" : `${code}`);
    await expectLogin(rig, `t${round}`);
  }
  return `the clicks under way: ${tally(outcomes)}`;
}

/** Runs the browser behind a relay that answers one chosen call with an error. */
export async function failCdpCalls(rig: Rig): Promise<string> {
  const countdown = `${rig.folder}/countdown`;
  const wrapper = `${rig.folder}/chrome-headless-shell`;
  writeFileSync(wrapper, `#!/bin/sh\nexec "$RELAY_BUN" "$RELAY" "$@"\n`, { mode: 0o755 });
  Object.assign(rig.oriel.env, {
    ORIEL_EXECUTABLE_PATH: wrapper,
    RELAY_BUN: process.execPath,
    RELAY: `${import.meta.dir}/relay.ts`,
    RELAY_CHROME: rig.chrome,
    RELAY_COUNTDOWN: countdown,
  });
  const commands: [args: string[], hasWorked: string][] = [
    [["open", `${rig.shop}?again`], 'location.search === "?again"'],
    [["click", "#add"], 'count.textContent === "1"'],
    [["fill", "#search", "lamp"], 'search.value === "lamp"'],
    [["check", "#stock"], "stock.checked"],
    [["snapshot"], "true"],
    [["screenshot"], "true"],
    [["tab", "new", rig.shop], "true"],
  ];
  const outcomes: string[] = [];
  for (const [args, hasWorked] of commands) {
    for (let nth = 1, wasReached = true; wasReached; nth++) {
      await rig.expect(["open", rig.shop]);
      writeFileSync(countdown, String(nth));
      const { success, code } = await rig.attempt(...args, "--timeout", "3000");
      wasReached = readFileSync(countdown, "utf8") === "0";
      rmSync(countdown);
      outcomes.push(success ? "succeeded" : `${code}`);
      await rig.expect(["eval", `!${success} || (${hasWorked})`], ({ result }) => result === true);
      await rig.expect(["click", "#stock"]);
      if (args[0] === "tab") await rig.expect(["close"]);
    }
  }
  return tally(outcomes);
}

/** A client that goes away must not leave its tab's queue held. */
export async function dropClients(rig: Rig): Promise<string> {
  const { executable, env } = rig.oriel;
  await rig.expect(["open", rig.shop]);
  const waits = [
    ["click", "#absent"],
    ["eval", "new Promise(() => {})"],
    ["wait", "--text", "never"],
    ["batch", "wait 60000", "click #add"],
  ];
  for (let round = 0; round < 40; round++) {
    const client = Bun.spawn([executable, ...waits[round % waits.length], "--timeout", "600000"], {
      cwd: rig.folder,
      env,
      stdio: ["ignore", "ignore", "ignore"],
    });
    await Bun.sleep(draw(`drop ${round}`, 80));
    client.kill("SIGKILL");
    await client.exited;
    await rig.expect(["eval", "count.textContent"], ({ result }) => result === "0");
  }
  return "40 were killed while they waited";
}

/** Needs root, to mount a small file system. */
export async function fillStateFolder(rig: Rig): Promise<string> {
  const home = `${rig.oriel.env.ORIEL_HOME}`;
  mkdirSync(home, { mode: 0o700 });
  if (!Bun.spawnSync(["mount", "-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", home]).success)
    return "not run: it cannot mount a tmpfs";
  try {
    await logIn(rig, "before");
    await Bun.write(`${home}/filler`, new Uint8Array(32 * 2 ** 20)).catch(() => undefined);
    const replies = [
      await rig.attempt("screenshot"),
      await rig.attempt("eval", 'localStorage.big = "x".repeat(1e5); 0'),
    ];
    await Bun.sleep(SAVED_WITHIN_MS);
    replies.push(await rig.attempt("click", "#add"));
    if (replies[0].code !== "file_error")
      rig.problems.push(`a screenshot on a full disk gave ${JSON.stringify(replies[0])}`);
    if (!/space/i.test(JSON.stringify(replies.slice(1))))
      rig.problems.push("no reply said that the session could not be saved");

    process.kill(Number((await rig.expect(["daemon", "status"])).pid), "SIGKILL");
    rmSync(`${home}/filler`);
    await expectLogin(rig, "before");
    return tally(replies.map(({ success, code }) => (success ? "succeeded" : `${code}`)));
  } finally {
    await rig.oriel.stop();
    Bun.spawnSync(["umount", "--lazy", home]);
  }
}
