import type { Bench } from "../bench.ts";
import { cli, peerCli, timesOf } from "../wide/interfaces.ts";
import { printTour } from "../wide/rows.ts";
import { tablePage } from "../wide/sites.ts";
import { tourOf } from "../wide/tour.ts";

/** A table of 50,000 rows. One round through the CLI, as a round takes minutes. */
export default async function table(bench: Bench): Promise<void> {
  const tour = tourOf(tablePage(bench.server, 50_000), bench.folder, true);
  const ours = await timesOf(tour, cli(bench.oriel));
  printTour(bench, "50,000 rows", tour, [ours], await timesOf(tour, peerCli(bench.agentBrowser)));
}
