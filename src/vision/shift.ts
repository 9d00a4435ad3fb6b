// One taller or shorter element pushes all that follows it. With only two pictures, that shows as rows that have moved.

import type { Box } from "../protocol/markup.ts";
import type { Bitmap } from "./image.ts";
import type { Mask } from "./pixels.ts";

/** Fewer rows than a line of text has may be alike by chance. */
const LEAST_ROWS = 8;

export interface Shift {
  /** How far down our rows are, against theirs. */
  by: number;
  /** The first of our rows that has moved so. */
  from: number;
}

/** The distance by which most of the differing rows have moved, if there is one. */
export function findShift(ours: Bitmap, theirs: Bitmap, { rows, width }: Mask): Shift | undefined {
  if (rows.length < 2 * LEAST_ROWS) return undefined;
  const placesIn = (image: Bitmap): Map<number, number[]> =>
    Map.groupBy(rows, (y) => Bun.hash.crc32(rowOf(image, 0, y, width)));
  const theirPlaces = placesIn(theirs);
  // A row that stands twice, such as a blank one, says nothing of where it came from.
  const telling = [...placesIn(ours)].filter(([, places]) => places.length === 1);
  const moves = telling.flatMap(([hash, [from = 0]]) => {
    const [there, twin] = theirPlaces.get(hash) ?? [];
    return there === undefined || twin !== undefined ? [] : { by: from - there, from };
  });
  const [commonest = []] = [...Map.groupBy(moves, ({ by }) => by).values()].sort((a, b) => b.length - a.length);
  return commonest.length >= Math.max(LEAST_ROWS, telling.length / 3) ? commonest[0] : undefined;
}

/** Whether a region holds nothing but what the shift has moved there. */
export function isOnlyShifted(region: Box, { by, from }: Shift, ours: Bitmap, theirs: Bitmap): boolean {
  const end = Math.min(region.y + region.height, theirs.height + by);
  // The rows that it has left behind differ too.
  if (region.y < from - Math.abs(by)) return false;
  for (let y = Math.max(region.y, from); y < end; y++)
    if (Buffer.compare(rowOf(ours, region.x, y, region.width), rowOf(theirs, region.x, y - by, region.width)) !== 0)
      return false;
  return true;
}

function rowOf(image: Bitmap, x: number, y: number, width: number): Uint8Array {
  const start = (y * image.width + x) * 4;
  return image.data.subarray(start, start + width * 4);
}
