import type { Bench, Contender } from "../bench.ts";
import { pythonDocsPage, shopPage } from "../pages.ts";
import type { Tool } from "../tools.ts";

interface Step {
  args(round: number): string[];
  /** An expression that is true in the page once the step has worked. */
  judge(round: number): string;
}

const isEven = (round: number): boolean => round % 2 === 0;

const STEPS: Record<string, Step> = {
  fill: { args: (round) => ["fill", "#search", `lamp ${round}`], judge: (round) => `search.value === "lamp ${round}"` },
  type: { args: (round) => ["type", "#search", `x${round}`], judge: (round) => `search.value.endsWith("x${round}")` },
  press: { args: (round) => ["press", String(round % 10)], judge: (round) => `search.value.endsWith("${round % 10}")` },
  check: {
    args: (round) => [isEven(round) ? "check" : "uncheck", "#stock"],
    judge: (round) => `stock.checked === ${isEven(round)}`,
  },
  select: {
    args: (round) => ["select", "#sort", isEven(round) ? "Price" : "Name"],
    judge: (round) => `sort.selectedIndex === ${Number(isEven(round))}`,
  },
  dblclick: { args: () => ["dblclick", "#count"], judge: (round) => `count.textContent === "${round + 1}"` },
  hover: {
    args: (round) => ["hover", isEven(round) ? "#search" : "#add"],
    judge: (round) => `${isEven(round) ? "search" : "add"}.matches(":hover")`,
  },
  scroll: {
    args: (round) => ["scroll", isEven(round) ? "down" : "up", "300"],
    judge: (round) => `scrollY === ${isEven(round) ? 300 : 0}`,
  },
};

export default async function actions(bench: Bench): Promise<void> {
  const { oriel, agentBrowser } = bench;
  const compare = (work: string, { args, judge }: Step, goal: string, rounds: number): Promise<void> => {
    const contender = (tool: Tool): Contender => ({
      run: async (round) => (await tool(...args(round))) + (tool === oriel ? "" : await tool("snapshot", "-i")),
      // An agent's last look is normally still current when it acts, so the check must not make it stale.
      check: async (_, round) =>
        (await tool("eval", judge(round))).trim() === "true" &&
        (tool !== oriel || (await tool("snapshot", "-i")) !== ""),
    });
    return bench.compare(work, {
      oriel: contender(oriel),
      peers: { "agent-browser": { ...contender(agentBrowser), goal } },
      rounds,
    });
  };

  const small = bench.server.page(shopPage());
  for (const tool of [oriel, agentBrowser]) await tool("open", small);
  for (const [name, step] of Object.entries(STEPS)) await compare(`\`${name}\` and see the result`, step, "2×", 20);

  const counter = `document.body.insertAdjacentHTML("afterbegin", '<button id="add" onclick="count.textContent++">Add</button><p id="count">0</p>')`;
  for (const tool of [oriel, agentBrowser]) {
    await tool("open", pythonDocsPage());
    await tool("eval", counter);
  }
  const click: Step = { args: () => ["click", "#add"], judge: (round) => `count.textContent === "${round + 1}"` };
  await compare("Click and see the result, large", click, "10×", 8);
}
