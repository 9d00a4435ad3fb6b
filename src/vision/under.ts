// Where there is no other tree to compare with, the elements under a region are all that can be named.

import type { Box } from "../protocol/markup.ts";
import { areaOf, intersect, overlapOf, scaleBox } from "./boxes.ts";
import type { Bitmap } from "./image.ts";
import { differs, type Mask, wordsOf } from "./pixels.ts";
import type { Tally } from "./regions.ts";
import { hexOf } from "./shorthands.ts";
import type { Side } from "./side.ts";

const MOST_NAMED = 3;
const MOST_SAMPLES = 4000;

/** The smallest element that holds the region or, if it is much larger, the most changed of those inside. */
export function elementsUnder(region: Box, side: Side, tally: Tally, scale: number): { node: number; box: Box }[] {
  const touching = elementsOf(side, scale)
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

/** The smallest element that has differing pixels and that a row of the picture crosses. */
export function elementAcross(row: number, side: Side, tally: Tally, scale: number): number | undefined {
  const crossed = elementsOf(side, scale).filter(
    ({ box }) => box.y <= row && row < box.y + box.height && tally.within({ ...box, y: row, height: 1 }) > 0,
  );
  return crossed.sort((a, b) => areaOf(a.box) - areaOf(b.box) || a.node - b.node)[0]?.node;
}

/** With their boxes in the picture's pixels. */
function elementsOf(side: Side, scale: number): { node: number; box: Box }[] {
  return [...side.nodes.keys()].flatMap((node) => {
    const box = side.isText(node) || side.isPseudo(node) ? undefined : side.box(node);
    return box ? { node, box: scaleBox(box, scale) } : [];
  });
}

/** The commonest change of colour among the differing pixels of a box. */
export function commonestChange(
  box: Box,
  mask: Mask,
  ours: Bitmap,
  theirs: Bitmap,
): { actual: string; expected: string } {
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
