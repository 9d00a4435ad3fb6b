import type { Bench } from "../bench.ts";
import type { Tool } from "../tools.ts";
import { cli, mcp, medians, peerCli, socket, workflow } from "../wide/interfaces.ts";
import { printTour } from "../wide/rows.ts";
import { smallPage } from "../wide/sites.ts";
import { tourOf } from "../wide/tour.ts";

/** Every command that needs no person, on a small page. Oriel's times are CLI / socket / MCP / workflow. */
export default async function interfaces(bench: Bench): Promise<void> {
  const { oriel, agentBrowser, server, folder } = bench;
  await Bun.write(`${folder}/upload.txt`, "upload");
  const tour = tourOf(smallPage(server), folder);
  await using overMcp = await mcp(bench);
  const all = [peerCli(agentBrowser), cli(oriel), await socket(bench), overMcp, workflow(bench)];
  const [peer, ...ours] = await medians(tour, all, 7);
  printTour(bench, "A small page", tour, ours, peer);

  const shared = tour.filter((_, at) => peer[at] !== undefined);
  const inBatch = (tool: Tool, lines: string[][]) => ({
    run: () => tool.attempt(["batch", "--bail"], JSON.stringify(lines)),
    check: ({ exitCode, output }) => exitCode === 0 && output.includes("all done"),
  });
  await bench.compare(`Those ${shared.length} in one \`batch\``, {
    oriel: inBatch(
      oriel,
      shared.map(({ argv }) => argv),
    ),
    peers: {
      "agent-browser": {
        ...inBatch(
          agentBrowser,
          shared.flatMap(({ peer }) => peer),
        ),
        goal: "2×",
      },
    },
    rounds: 5,
  });
}
