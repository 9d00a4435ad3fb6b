// One taller or shorter element pushes all that follows it. With only two pictures, that shows as rows that have moved.

import type { Box } from "../protocol/markup.ts";
import type { Bitmap } from "./image.ts";
import { comparePixels, FAINT, grade, type Mask, SAME, wordsOf } from "./pixels.ts";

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
    Map.groupBy(rows, (y) => Bun.hash.crc32(rowOf(image, y, width)));
  const theirPlaces = placesIn(theirs);
  // A row that stands twice, such as a blank one, says nothing of where it came from.
  const telling = [...placesIn(ours)].filter(([, places]) => places.length === 1);
  const moves = telling.flatMap(([hash, [from = 0]]) => {
    const [there, twin] = theirPlaces.get(hash) ?? [];
    return there === undefined || twin !== undefined ? [] : { by: from - there, from };
  });
  const [commonest = []] = [...Map.groupBy(moves, ({ by }) => by).values()].sort((a, b) => b.length - a.length);
  const [first] = commonest;
  if (!first || commonest.length < Math.max(LEAST_ROWS, telling.length / 3)) return undefined;
  const { by } = first;
  const hasMoved = (y: number): boolean =>
    y >= by && Buffer.compare(rowOf(ours, y, width), rowOf(theirs, y - by, width)) === 0;
  // Repeated rows above it may have moved too. Blank ones only seem to have.
  const isBlank = (y: number): boolean => new Set(wordsOf({ data: rowOf(ours, y, width) })).size === 1;
  let { from } = first;
  for (let y = from - 1; y >= (rows[0] as number) && hasMoved(y); y--) if (!isBlank(y)) from = y;
  return { by, from };
}

/** Their picture with the shift made in it too, and what still differs from ours. */
export function withoutShift({ by, from }: Shift, ours: Bitmap, theirs: Bitmap, ignored: Box[]): [Bitmap, Mask] {
  const stride = theirs.width * 4;
  const moved = { ...theirs, height: theirs.height + by, data: new Uint8Array(theirs.data.length + by * stride) };
  // The rows that it has opened have no counterpart.
  const opened = { x: 0, y: from - Math.max(0, by), width: theirs.width, height: Math.max(0, by) };
  moved.data.set(theirs.data.subarray(0, opened.y * stride));
  moved.data.set(theirs.data.subarray((from - by) * stride), from * stride);
  const mask = comparePixels(ours, moved, [...ignored, opened]);
  // A curve's edge is smoothed a little differently at another height.
  grade(mask, ours, moved);
  for (let at = from * mask.width; at < mask.marks.length; at++) if (mask.marks[at] === FAINT) mask.marks[at] = SAME;
  return [moved, mask];
}

function rowOf(image: Bitmap, y: number, width: number): Uint8Array {
  const start = y * image.width * 4;
  return image.data.subarray(start, start + width * 4);
}
