import { type Bench, round1 } from "../bench.ts";
import type { Step } from "./tour.ts";

/** Prints a row a step, and their geometric mean. The first of `ours` is the one that is compared. */
export function printTour(bench: Bench, title: string, tour: Step[], ours: number[][], peer: number[]): void {
  const ratios = tour.map((_, at) => (peer[at] === undefined ? undefined : peer[at] / ours[0][at]));
  for (const [at, { name }] of tour.entries()) {
    const own = ours.map((times) => (times[at] === undefined ? "-" : round1(times[at]))).join(" / ");
    bench.row(`\`${name}\``, `${own} ms`, ratios[at] ? `agent-browser ${round1(peer[at])} ms` : "", ratios[at]);
  }
  const logs = ratios.flatMap((ratio) => (ratio ? Math.log(ratio) : []));
  const mean = Math.exp(logs.reduce((sum, each) => sum + each) / logs.length);
  bench.row(`${title}: the geometric mean of ${logs.length}`, "", "", mean, "2×");
}
