import { connect } from "node:net";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { registry } from "../../../src/commands/registry.ts";
import { parseArgv } from "../../../src/dispatch/argv.ts";
import { methodName } from "../../../src/workflow/methods.ts";
import { type Bench, IDLE_GAP_MS, percentile } from "../bench.ts";
import type { Tool } from "../tools.ts";
import type { Step } from "./tour.ts";

interface Timed {
  ms: number;
  output: string;
}

/** Takes a tour once, and times each step. A step that it cannot take has no time. */
export type Interface = (tour: Step[]) => Promise<(Timed | undefined)[]>;

function stepwise(run: (step: Step) => Promise<string> | undefined): Interface {
  return async (tour) => {
    const results: (Timed | undefined)[] = [];
    for (const step of tour) {
      await Bun.sleep(IDLE_GAP_MS);
      const startedAt = performance.now();
      const output = await run(step);
      results.push(output === undefined ? undefined : { ms: performance.now() - startedAt, output });
    }
    return results;
  };
}

function named({ argv }: Step): { method: string; params: object } {
  const { command, input } = parseArgv(argv, registry);
  return { method: command.name, params: input };
}

export function cli(oriel: Tool): Interface {
  return stepwise(({ argv }) => oriel(...argv));
}

/** A peer's command that fails is left without a time. */
export function peerCli(tool: Tool): Interface {
  const runAll = async (lines: string[][]): Promise<string> => {
    let output = "";
    for (const argv of lines) output += await tool(...argv);
    return output;
  };
  return stepwise(({ peer }) =>
    peer.length === 0 ? undefined : runAll(peer).catch(({ message }) => void console.error(message.slice(-200))),
  );
}

export async function socket({ oriel, folder }: Bench): Promise<Interface> {
  await oriel("get", "url");
  const link = connect(JSON.parse(await oriel("daemon", "status", "--json")).data.socket);
  const lines = createInterface({ input: link })[Symbol.asyncIterator]();
  return stepwise(async (step) => {
    const { method, params } = named(step);
    link.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, cwd: folder } })}\n`);
    const { value } = await lines.next();
    if (JSON.parse(value).error) throw new Error(`${step.name} over the socket: ${value}`);
    return value;
  });
}

export async function mcp({ oriel, folder }: Bench): Promise<Interface & AsyncDisposable> {
  const client = new Client({ name: "bench", version: "1" });
  const args = ["mcp", "--tools", "all", "--project", folder];
  await client.connect(new StdioClientTransport({ command: oriel.executable, args, cwd: folder, env: oriel.env }));
  const tools = new Set((await client.listTools()).tools.map(({ name }) => name));
  const call = async (name: string, params: object): Promise<string> => {
    const { content, isError } = await client.callTool({ name, arguments: params });
    const text = content.map((part) => part.text ?? "").join("\n");
    if (isError) throw new Error(`${name} over MCP: ${text}`);
    return text;
  };
  const run = stepwise((step) => {
    const { method, params } = named(step);
    const name = method.replaceAll(" ", "_");
    return tools.has(name) ? call(name, params) : undefined;
  });
  return Object.assign(run, { [Symbol.asyncDispose]: () => client.close() });
}

/** The workflow times its own steps. */
export function workflow({ oriel, folder }: Bench): Interface {
  return async (tour) => {
    const calls = tour.map(named).map(({ method, params }) => [methodName(method), params]);
    await Bun.write(
      `${folder}/tour.ts`,
      `export default { async run({ page }) {
        const results = [];
        for (const [method, params] of ${JSON.stringify(calls)}) {
          await new Promise((resolve) => setTimeout(resolve, ${IDLE_GAP_MS}));
          const startedAt = performance.now();
          const data = await page()[method](params);
          results.push({ ms: performance.now() - startedAt, output: JSON.stringify(data) });
        }
        await Bun.write(${JSON.stringify(`${folder}/tour.json`)}, JSON.stringify(results));
      } };`,
    );
    await oriel("run", `${folder}/tour.ts`);
    return Bun.file(`${folder}/tour.json`).json();
  };
}

/** Takes the tour once, and checks each reply. */
export async function timesOf(tour: Step[], take: Interface): Promise<(number | undefined)[]> {
  return (await take(tour)).map((timed, at) => {
    const { name, shows = "" } = tour[at];
    if (timed && !timed.output.includes(shows)) throw new Error(`${name} gave ${timed.output.slice(0, 300)}`);
    return timed?.ms;
  });
}

/** Each interface's median time for each step. They take turns, after one round to warm up. */
export async function medians(tour: Step[], interfaces: Interface[], rounds: number): Promise<number[][]> {
  const times = interfaces.map(() => tour.map((): number[] => []));
  for (let round = 0; round <= (Number(process.env.BENCH_ROUNDS) || rounds); round++) {
    for (const [index, take] of interfaces.entries()) {
      for (const [at, ms] of (await timesOf(tour, take)).entries()) if (ms && round > 0) times[index][at].push(ms);
    }
  }
  return times.map((steps) => steps.map((each) => percentile(each, 0.5)));
}
