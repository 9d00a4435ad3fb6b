import type { Bench } from "../bench.ts";
import { cli, peerCli, timesOf } from "../wide/interfaces.ts";
import { printTour } from "../wide/rows.ts";
import { tablePage } from "../wide/sites.ts";
import { type Step, tourOf } from "../wide/tour.ts";

/** A table of 50,000 rows. One round through the CLI, as a round takes minutes. */
export default async function table(bench: Bench): Promise<void> {
  const tour = tourOf(tablePage(bench.server, 50_000), bench.folder, true);
  const ours = await timesOf(tour, cli(bench.oriel));
  // Each snapshot of the peer's times out here. The first step shows that, and then it takes only those that need none.
  const needsSnapshot = ({ name, peer }: Step): boolean => /snapshot|annotate|eval/.test(name + peer);
  const shorter = tour.map((step, at) => (at > 0 && needsSnapshot(step) ? { ...step, peer: [] } : step));
  printTour(bench, "50,000 rows", tour, [ours], await timesOf(shorter, peerCli(bench.agentBrowser)));
}
