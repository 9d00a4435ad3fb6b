import { type Bench, round1 } from "../bench.ts";
import { cli, medians } from "../wide/interfaces.ts";
import { tablePage } from "../wide/sites.ts";
import { tourOf } from "../wide/tour.ts";

/** A table of 50,000 rows beside one of 5,000. Here the ratio is the growth. */
export default async function scale(bench: Bench): Promise<void> {
  const { oriel, server, folder } = bench;
  const measure = async (rows: number) => {
    await oriel("close");
    await oriel.stop();
    const tour = tourOf(tablePage(server, rows), folder, true);
    const [times] = await medians(tour, [cli(oriel)], 3);
    return { tour, times, megabytes: oriel.megabytes() };
  };
  const [small, large] = [await measure(5000), await measure(50_000)];
  const row = (work: string, unit: string, from: number, to: number): void =>
    bench.row(work, `${round1(to)} ${unit}`, `5,000 rows ${round1(from)} ${unit}`, to / from, "at most 10×");
  for (const [at, { name }] of large.tour.entries()) row(`\`${name}\``, "ms", small.times[at], large.times[at]);
  row("Memory (PSS)", "MB", small.megabytes, large.megabytes);
}
