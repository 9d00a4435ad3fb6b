import { statSync } from "node:fs";
import { type Bench, type Contender, countTokens } from "../bench.ts";
import { pythonDocsPage, shopPage } from "../pages.ts";
import type { Tool } from "../tools.ts";

const has = (text: string) => (output: unknown) => String(output).includes(text);

export default async function core(bench: Bench): Promise<void> {
  const { oriel, agentBrowser, server } = bench;
  const small = server.route("/shop", (request: Request) => shopPage(`Shop ${new URL(request.url).search.slice(1)}`));
  /** A comparison where both tools are given the same command lines. */
  const alike = (work: string, goal: string, contender: (tool: Tool) => Contender, options = {}): Promise<void> =>
    bench.compare(work, {
      oriel: contender(oriel),
      peers: { "agent-browser": { ...contender(agentBrowser), goal } },
      ...options,
    });
  const stopBoth = (): Promise<unknown> => Promise.all([oriel.stop(), agentBrowser.stop()]);

  await alike(
    "Cold start to a loaded page",
    "2×",
    (tool) => ({ before: stopBoth, run: () => tool("open", small), check: has("Shop") }),
    { rounds: 15, gapMs: 200 },
  );

  await bench.compare("Open a page and see it", {
    oriel: {
      run: (round) => oriel("open", `${small}?${round}`),
      check: (output, round) => has(`# Shop ${round}`)(output),
    },
    peers: {
      "agent-browser": {
        run: async (round) =>
          (await agentBrowser("open", `${small}?${round}`)) + (await agentBrowser("snapshot", "-i")),
        check: (output, round) => has(`heading "Shop ${round}"`)(output),
        goal: "2×",
      },
    },
  });
  await alike("`snapshot -i`, small", "3×", (tool) => ({
    run: () => tool("snapshot", "-i"),
    check: has("Coral shelf"),
  }));
  await bench.compare("Click and see the result", {
    oriel: { run: () => oriel("click", "#add"), check: (output, round) => has(`Cart: ${round + 1}"`)(output) },
    peers: {
      "agent-browser": {
        run: async () => (await agentBrowser("click", "#add")) + (await agentBrowser("snapshot", "-i")),
        check: (output, round) => has(`Cart: ${round + 1}"`)(output),
        goal: "2.5×",
      },
    },
  });

  const page = await (await bench.playwright()).newPage();
  await page.goto(small);
  const shot = (name: string, take: (path: string) => Promise<unknown>): Contender => ({
    run: (round) => take(`${bench.folder}/${name}-${round}.png`),
    check: (_, round) => statSync(`${bench.folder}/${name}-${round}.png`).size > 10_000,
  });
  await bench.compare("`screenshot`", {
    oriel: shot("oriel", (path) => oriel("screenshot", path)),
    peers: {
      "agent-browser": { ...shot("peer", (path) => agentBrowser("screenshot", path)), goal: "2×" },
      Playwright: { ...shot("playwright", (path) => page.screenshot({ path })), goal: "2×" },
    },
  });
  await alike("`get title`", "within 1.5 ms", (tool) => ({ run: () => tool("get", "title"), check: has("Shop") }), {
    rounds: 60,
  });
  await alike("`eval`", "within 1.5 ms", (tool) => ({ run: () => tool("eval", "6*7"), check: has("42") }), {
    rounds: 60,
  });

  const [ours, theirs] = [await oriel("snapshot", "--all"), await agentBrowser("snapshot")];
  const words = (await page.innerText("body")).match(/\S+/g) ?? [];
  const lost = words.find((word) => !ours.includes(word));
  if (lost) throw new Error(`the snapshot lost "${lost}"`);
  bench.count(
    "Tokens: the whole small page",
    "tokens",
    countTokens(ours),
    ["agent-browser", countTokens(theirs)],
    "1.8×",
  );

  const large = pythonDocsPage();
  await Promise.all([oriel("open", large), agentBrowser("open", large), page.goto(large)]);
  const reachesEnd = has("Please donate");
  await bench.compare("`snapshot --all`, large", {
    oriel: { run: () => oriel("snapshot", "--all"), check: reachesEnd },
    peers: {
      "agent-browser": { run: () => agentBrowser("snapshot"), check: reachesEnd, goal: "10×" },
      Playwright: { run: () => page.locator("body").ariaSnapshot(), check: reachesEnd, goal: "5×" },
    },
    rounds: 10,
  });
  await (await bench.playwright()).close();

  await stopBoth();
  for (const tool of [oriel, agentBrowser]) await tool("open", small);
  await alike(
    "A further session",
    "5×",
    (tool) => ({
      run: (round) => tool("--session", `s${round}`, "open", small),
      check: async (output, round) => has("Shop")(output) && (await tool("--session", `s${round}`, "close")) !== "",
    }),
    { rounds: 12, gapMs: 500 },
  );

  const megabytes = async (tool: Tool): Promise<number> => {
    await stopBoth();
    for (let index = 0; index < 10; index++) await tool("--session", `m${index}`, "open", small);
    await Bun.sleep(2000);
    return tool.megabytes();
  };
  bench.count(
    "Memory (PSS), ten sessions",
    "MB",
    await megabytes(oriel),
    ["agent-browser", await megabytes(agentBrowser)],
    "2×",
  );
}
