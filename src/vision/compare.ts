import { OrielError } from "../protocol/errors.ts";
import type { Box } from "../protocol/markup.ts";
import { overlapOf } from "./boxes.ts";
import { type Cause, findCauses, type Located } from "./causes.ts";
import { type Bitmap, haveSameBytes, type Size, type Strips } from "./image.ts";
import { comparePixels, grade, type Mask, paintHeatMap, percentOf } from "./pixels.ts";
import { decode, encode } from "./png.ts";
import type { Tree } from "./properties.ts";
import { findRegions, Tally } from "./regions.ts";
import { isLarge } from "./run.ts";
import { Selectors } from "./selectors.ts";
import { Side } from "./side.ts";
import { causesOfShift, causesUnder } from "./under.ts";

export interface Comparison {
  actual: Strips;
  expected: Strips;
  /** What errors call the expected picture, if it is a file. */
  name?: string;
  ignored: Box[];
  /** The picture's pixels for each CSS pixel. */
  scale: number;
  ourTree?: Tree;
  theirTree?: Tree;
  heatMap: boolean;
}

export interface Region extends Box {
  causes: Cause[];
}

export interface Score {
  /** Of the part that both pictures cover. Below 100 if anything differs, their sizes too. */
  matchPercent: number;
  differingPixels: number;
  sizeMismatch?: { actual: Size; expected: Size; wholePercent: number };
  /** Each cause stands once, in the region where it starts. */
  regions: Region[];
  /** All the regions' causes, the largest first. */
  causes: Cause[];
}

/** An agent compares with the same reference again and again. */
let lastExpected: { strips: Strips; image: Bitmap } | undefined;

function decodeExpected(strips: Strips, name?: string): Bitmap {
  if (isLarge(strips)) return decode(strips, name);
  if (!lastExpected || !haveSameBytes(lastExpected.strips, strips))
    lastExpected = { strips, image: decode(strips, name) };
  return lastExpected.image;
}

export function compare(comparison: Comparison): { score: Score; heatMap?: Uint8Array } {
  const theirs = decodeExpected(comparison.expected, comparison.name);
  const ours = decode(comparison.actual);
  const mask = comparePixels(ours, theirs, comparison.ignored);
  if (mask.compared === 0)
    throw new OrielError("usage", "--ignore covers the whole picture, so nothing was compared. Name a smaller part.");
  const same = mask.compared - mask.differing;
  const [actual, expected] = [ours, theirs].map(({ width, height }) => ({ width, height })) as [Size, Size];
  const outside = actual.width * actual.height + expected.width * expected.height - 2 * mask.marks.length;
  const score = {
    matchPercent: Math.min(percentOf(same, mask.compared), outside > 0 ? 99.99 : 100),
    differingPixels: mask.differing,
    sizeMismatch:
      outside > 0 ? { actual, expected, wholePercent: percentOf(same, mask.compared + outside) } : undefined,
    ...(mask.differing + outside > 0 ? explain(comparison, mask, ours, theirs) : { regions: [], causes: [] }),
  };
  if (!comparison.heatMap) return { score };
  grade(mask, ours, theirs);
  return { score, heatMap: encode(paintHeatMap(ours, mask)) };
}

function explain(
  { ourTree, theirTree, scale, ignored }: Comparison,
  mask: Mask,
  ours: Bitmap,
  theirs: Bitmap,
): Pick<Score, "regions" | "causes"> {
  const tally = new Tally(mask, [ours, theirs]);
  const shared = findRegions(mask);
  const regions = tally.largestFirst([...shared, ...tally.unshared]).map((box): Region => ({ ...box, causes: [] }));
  if (!ourTree?.nodes.length) return { regions, causes: [] };
  const side = new Side(ourTree);
  const scene = { side, selectors: new Selectors(side), scale, ours, theirs, mask, tally };
  let located: Located[];
  if (theirTree?.nodes.length) {
    const traced = findCauses(side, new Side(theirTree), scene.selectors, tally, scale);
    // Layout can also move what comes before its cause, as in a centred row.
    const isExplained = (region: Box): boolean =>
      traced.some(({ reach, movesBoxes }) => movesBoxes || reach.some((box) => overlapOf(box, region) > 0));
    located = [
      ...traced,
      ...causesUnder(
        shared.filter((region) => !isExplained(region)),
        scene,
      ),
    ];
  } else located = causesOfShift(scene, ignored) ?? causesUnder(shared, scene);

  const causes = located.map(({ cause }) => cause);
  for (const each of located) homeOf(each, regions).causes.push(each.cause);
  const rank = ({ causes: [first] }: Region): number => (first ? causes.indexOf(first) : causes.length);
  return { regions: regions.sort((a, b) => rank(a) - rank(b)), causes };
}

/** The region that a cause's element overlaps most, or else the nearest. */
function homeOf({ origin }: Located, regions: Region[]): Region {
  const gap = (from: number, length: number, otherFrom: number, otherLength: number): number =>
    Math.max(0, from - otherFrom - otherLength, otherFrom - from - length);
  const closeness = (region: Region): number =>
    overlapOf(region, origin) -
    Math.hypot(
      gap(region.x, region.width, origin.x, origin.width),
      gap(region.y, region.height, origin.y, origin.height),
    );
  return regions.reduce((best, region) => (closeness(region) > closeness(best) ? region : best));
}
