import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { encode } from "gpt-tokenizer";
import { type Browser, chromium } from "playwright-core";
import { serve } from "../../test/support/server.ts";
import { agentBrowserTool, orielTool, type Tool } from "./tools.ts";

/** An agent thinks between calls, so nothing is timed in a hot loop. */
export const IDLE_GAP_MS = 40;
const WARM_UP_ROUNDS = 2;

/** One way to do a piece of work. Only `run` is timed. */
export interface Contender<Result = unknown> {
  before?(round: number): Promise<unknown>;
  run(round: number): Promise<Result>;
  /** Whether the call did its work. A false answer ends the benchmark. */
  check(result: Result, round: number): boolean | Promise<boolean>;
}

export interface Comparison {
  oriel: Contender;
  /** Each peer by name, with the goal against it, such as "2×". */
  peers: Record<string, Contender & { goal?: string }>;
  rounds?: number;
  gapMs?: number;
}

export function countTokens(text: string): number {
  return encode(text).length;
}

/** What a suite works with: both tools on the same Chrome, a web server, and a table to add rows to. */
export class Bench {
  readonly folder = mkdtempSync(`${tmpdir()}/bench-`);
  readonly server = serve();
  readonly oriel: Tool;
  readonly agentBrowser: Tool;
  private browser?: Browser;

  constructor(readonly chrome: string) {
    this.oriel = orielTool(`${this.folder}/o`, chrome);
    this.agentBrowser = agentBrowserTool(`${this.folder}/a`, chrome);
  }

  async playwright(): Promise<Browser> {
    this.browser ??= await chromium.launch({ executablePath: this.chrome });
    return this.browser;
  }

  /** Times the contenders in turn, round after round, and prints a row for each peer. BENCH_ROUNDS overrides the rounds. */
  async compare(work: string, { oriel, peers, rounds = 30, gapMs = IDLE_GAP_MS }: Comparison): Promise<void> {
    const contenders = Object.entries({ Oriel: oriel, ...peers }).map(([name, contender]) => ({
      name,
      contender,
      times: [] as number[],
    }));
    for (let round = 0; round < (Number(process.env.BENCH_ROUNDS) || rounds) + WARM_UP_ROUNDS; round++) {
      for (const { name, contender, times } of round % 2 === 0 ? contenders : contenders.toReversed()) {
        await contender.before?.(round);
        await Bun.sleep(gapMs);
        const startedAt = performance.now();
        const result = await contender.run(round);
        if (round >= WARM_UP_ROUNDS) times.push(performance.now() - startedAt);
        if (!(await contender.check(result, round)))
          throw new Error(`${name} did not do "${work}": ${String(result).slice(0, 500)}`);
      }
    }
    const [ours, ...theirs] = contenders.map(({ name, times }) => ({
      name,
      median: percentile(times, 0.5),
      p95: percentile(times, 0.95),
    }));
    const figure = ({ median, p95 }: { median: number; p95: number }): string =>
      `${round1(median)} ms (${round1(p95)})`;
    for (const peer of theirs)
      this.row(work, figure(ours), `${peer.name} ${figure(peer)}`, peer.median / ours.median, peers[peer.name].goal);
    if (theirs.length === 0) this.row(work, figure(ours), "");
  }

  /** Adds a row for something that is counted, where less is better. */
  count(work: string, unit: string, ours: number, peer: [name: string, amount: number], goal?: string): void {
    const figure = (amount: number): string => `${Math.round(amount).toLocaleString("en")} ${unit}`.trim();
    this.row(work, figure(ours), `${peer[0]} ${figure(peer[1])}`, peer[1] / ours, goal);
  }

  row(work: string, ours: string, peer: string, ratio?: number, goal = ""): void {
    console.log(
      `| ${work} | ${ours} | ${peer} | ${ratio === undefined ? "" : `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`} | ${goal} |`,
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.oriel.stop(), this.agentBrowser.stop(), this.browser?.close()]);
    this.server.stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export function round1(ms: number): string {
  return ms.toFixed(ms < 100 ? 1 : 0);
}
