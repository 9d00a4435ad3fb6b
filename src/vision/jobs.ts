// The work on pixels. Arguments and results are plain data, so that a job can run on another thread.

import { type Strips, sizeOf } from "./image.ts";
import { drawLabels, type Label } from "./labels.ts";
import { comparePixels } from "./pixels.ts";
import { decode, encode } from "./png.ts";

export { compare } from "./compare.ts";

/** One PNG of the strips, with any labels drawn on it. */
export function join(strips: Strips, labels: Label[] = [], scale = 1): Uint8Array {
  const image = decode(strips);
  drawLabels(image, labels, scale);
  return encode(image);
}

/** The share of pixels that differ, from 0 to 1. */
export function changedShare(before: Strips, after: Strips): number {
  if (!Bun.deepEquals(sizeOf(before), sizeOf(after))) return 1;
  const { differing, compared } = comparePixels(decode(before), decode(after));
  return differing / compared;
}
