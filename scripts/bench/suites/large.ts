import type { Bench } from "../bench.ts";
import { cli, mcp, medians, peerCli, socket, workflow } from "../wide/interfaces.ts";
import { printTour } from "../wide/rows.ts";
import { LARGE_PAGES } from "../wide/sites.ts";
import { tourOf } from "../wide/tour.ts";

/** The commands whose time may grow with the page. Oriel's times are CLI / socket / MCP / workflow. */
export default async function large(bench: Bench): Promise<void> {
  const { oriel, agentBrowser, server, folder } = bench;
  await using overMcp = await mcp(bench);
  const all = [peerCli(agentBrowser), cli(oriel), await socket(bench), overMcp, workflow(bench)];
  for (const [title, serve] of Object.entries(LARGE_PAGES)) {
    const tour = tourOf(serve(server), folder, true);
    const [peer, ...ours] = await medians(tour, all, 3);
    printTour(bench, title, tour, ours, peer);
  }
}
