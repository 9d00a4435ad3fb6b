// Where there is no other tree to compare with, the elements under a region are all that can be named.

import type { Box } from "../protocol/markup.ts";
import { areaOf, intersect, overlapOf, scaleBox } from "./boxes.ts";
import type { Located } from "./causes.ts";
import type { Bitmap } from "./image.ts";
import { differs, type Mask, wordsOf } from "./pixels.ts";
import { findRegions, Tally } from "./regions.ts";
import type { Selectors } from "./selectors.ts";
import { findShift, withoutShift } from "./shift.ts";
import { hexOf } from "./shorthands.ts";
import type { Side } from "./side.ts";

const MOST_NAMED = 3;
const MOST_SAMPLES = 4000;

/** Two pictures, how they differ, and the tree behind ours. */
interface Scene {
  ours: Bitmap;
  theirs: Bitmap;
  mask: Mask;
  tally: Tally;
  side: Side;
  selectors: Selectors;
  /** The picture's pixels for each CSS pixel. */
  scale: number;
}

/** An element, with a box in the picture's pixels. */
interface Placed {
  node: number;
  box: Box;
}

/** The elements under these regions, the most changed first. */
export function causesUnder(regions: Box[], scene: Scene): Located[] {
  const elements = regions.length > 0 ? elementsOf(scene) : [];
  const found = scene.tally.largestFirst(regions).flatMap((region) => elementsUnder(region, elements, scene));
  // The four corners of a button are four regions, and one cause.
  const once = found.filter(({ node }, index) => found.findIndex((other) => other.node === node) === index);
  return once.map(({ node, box }) => ({
    cause: { selector: scene.selectors.one(node), property: "pixels", ...commonestChange(box, scene) },
    origin: box,
    reach: [box],
    movesBoxes: false,
  }));
}

/** If the page has been pushed up or down: the first element that has moved, then what differs apart from that. */
export function causesOfShift(scene: Scene, ignored: Box[]): Located[] | undefined {
  const { ours, scale, tally } = scene;
  const shift = findShift(ours, scene.theirs, scene.mask);
  if (!shift) return undefined;
  const row = { x: 0, y: shift.from, width: ours.width, height: 1 };
  const [first] = elementsOf(scene)
    .filter(({ box }) => overlapOf(box, row) > 0 && tally.within(intersect(box, row)) > 0)
    .sort((a, b) => areaOf(a.box) - areaOf(b.box));
  if (!first) return undefined;
  const { node, box } = first;
  const at = (y: number): string => `${Math.round(box.x / scale)},${Math.round(y / scale)}`;
  const offset = {
    selector: scene.selectors.one(node),
    property: "offset",
    actual: at(box.y),
    expected: at(box.y - shift.by),
  };
  const [theirs, mask] = withoutShift(shift, ours, scene.theirs, ignored);
  return [
    { cause: offset, origin: box, reach: [box], movesBoxes: true },
    ...causesUnder(findRegions(mask), { ...scene, theirs, mask, tally: new Tally(mask, []) }),
  ];
}

/** The smallest element that holds the region or, if it is much larger, the most changed of those inside. */
function elementsUnder(region: Box, elements: Placed[], { side, tally }: Scene): Placed[] {
  const touching = elements
    .filter(({ box }) => overlapOf(box, region) > 0)
    .map(({ node, box }) => ({ node, whole: areaOf(box), box: intersect(box, region) }));
  const holders = touching.filter(({ box }) => areaOf(box) >= 0.9 * areaOf(region));
  const holder = holders.toSorted((a, b) => a.whole - b.whole || b.node - a.node)[0];
  if (holder && holder.whole <= 2 * areaOf(region)) return [holder];
  const inside = touching.filter(({ box, whole }) => areaOf(box) >= 0.5 * whole && tally.within(box) > 0);
  const outermost: typeof inside = [];
  for (const each of inside) if (!side.holds(outermost.at(-1)?.node ?? -1, each.node)) outermost.push(each);
  const changed = outermost.reduce((sum, { box }) => sum + tally.within(box), 0);
  if (changed < 0.5 * tally.within(region)) return [holder ?? { node: 0, box: region }];
  return outermost.sort((a, b) => tally.within(b.box) - tally.within(a.box)).slice(0, MOST_NAMED);
}

function elementsOf({ side, scale }: Scene): Placed[] {
  return [...side.nodes.keys()].flatMap((node) => {
    const box = side.isText(node) || side.isPseudo(node) ? undefined : side.box(node);
    return box ? { node, box: scaleBox(box, scale) } : [];
  });
}

/** The commonest change of colour among the differing pixels of a box. */
function commonestChange(box: Box, { mask, ours, theirs }: Scene): { actual: string; expected: string } {
  const { x: left, y: top, width, height } = intersect(box, { x: 0, y: 0, width: mask.width, height: mask.height });
  const [ourWords, theirWords] = [wordsOf(ours), wordsOf(theirs)];
  const counts = new Map<number, number>();
  const rowStep = Math.ceil(height / 200);
  for (let y = Math.floor(top), samples = 0; y < top + height && samples < MOST_SAMPLES; y += samples ? rowStep : 1) {
    for (let x = Math.floor(left); x < left + width; x++) {
      if (!differs(mask.marks[y * mask.width + x])) continue;
      const [a = 0, b = 0] = [ourWords[y * ours.width + x], theirWords[y * theirs.width + x]];
      const key = (a & 0xffffff) * 2 ** 24 + (b & 0xffffff);
      counts.set(key, (counts.get(key) ?? 0) + 1);
      samples++;
    }
  }
  const [key = 0] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const hex = (colour: number): string => hexOf([colour & 255, (colour >> 8) & 255, colour >> 16]);
  return { actual: hex(Math.floor(key / 2 ** 24)), expected: hex(key % 2 ** 24) };
}
