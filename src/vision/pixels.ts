import pixelmatch from "pixelmatch";
import type { Box } from "../protocol/markup.ts";
import { areaOf, intersect } from "./boxes.ts";
import type { Bitmap, Size } from "./image.ts";

export const [SAME, FAINT, PLAIN, IGNORED] = [0, 1, 2, 3];

/** What became of each pixel that two images share. */
export interface Mask extends Size {
  marks: Uint8Array;
  /** The rows in which anything differs, from the top. */
  rows: number[];
  differing: number;
  compared: number;
}

/** Rows are graded this many at a time, so that the scratch space stays small. */
const BAND_ROWS = 64;

export function differs(mark: number | undefined): boolean {
  return mark === FAINT || mark === PLAIN;
}

export function wordsOf({ data }: Pick<Bitmap, "data">): Uint32Array {
  return new Uint32Array(data.buffer, data.byteOffset, data.length / 4);
}

/** Marks every pixel that differs at all, in the corner that both images cover. */
export function comparePixels(actual: Bitmap, expected: Bitmap, ignored: Box[] = []): Mask {
  const width = Math.min(actual.width, expected.width);
  const height = Math.min(actual.height, expected.height);
  const marks = new Uint8Array(width * height);
  for (const box of ignored) {
    const part = intersect(box, { x: 0, y: 0, width, height });
    for (let y = part.y; areaOf(part) > 0 && y < part.y + part.height; y++)
      marks.fill(IGNORED, y * width + part.x, y * width + part.x + part.width);
  }
  const [ours, theirs] = [wordsOf(actual), wordsOf(expected)];
  const rows: number[] = [];
  let differing = 0;
  for (let y = 0; y < height; y++) {
    const [row, ourRow, theirRow] = [y * width, y * actual.width, y * expected.width];
    const bytes = ({ data }: Bitmap, start: number): Uint8Array => data.subarray(start * 4, (start + width) * 4);
    if (Buffer.compare(bytes(actual, ourRow), bytes(expected, theirRow)) === 0) continue;
    const before = differing;
    for (let x = 0; x < width; x++) {
      const a = ours[ourRow + x] as number;
      const b = theirs[theirRow + x] as number;
      if (a === b || marks[row + x] === IGNORED || a === onWhite(b)) continue;
      marks[row + x] = FAINT;
      differing++;
    }
    if (differing > before) rows.push(y);
  }
  let compared = marks.length;
  if (ignored.length > 0) for (let at = 0; at < marks.length; at++) if (marks[at] === IGNORED) compared--;
  return { width, height, marks, rows, differing, compared };
}

/** A design tool exports an empty canvas as transparent, where a browser paints white. */
function onWhite(pixel: number): number {
  const alpha = pixel >>> 24;
  if (alpha === 255) return pixel;
  const blend = (shift: number): number => Math.round(255 - ((255 - ((pixel >>> shift) & 255)) * alpha) / 255) << shift;
  return (0xff000000 | blend(16) | blend(8) | blend(0)) >>> 0;
}

/** Raises to PLAIN the differences that an eye would see, leaving near colours and smoothed edges FAINT. */
export function grade(mask: Mask, actual: Bitmap, expected: Bitmap): void {
  const { width, height, marks } = mask;
  for (let top = 0; top < height; top += BAND_ROWS) {
    const rows = Math.min(BAND_ROWS, height - top);
    const band = marks.subarray(top * width, (top + rows) * width);
    if (!band.includes(FAINT)) continue;
    const drawn = new Uint8Array(band.length * 4);
    const [ours, theirs] = [crop(actual, top, width, rows), crop(expected, top, width, rows)];
    pixelmatch(ours, theirs, drawn, width, rows, { diffMask: true, checkerboard: false });
    for (let at = 0; at < band.length; at++) if (band[at] === FAINT && drawn[at * 4 + 3]) band[at] = PLAIN;
  }
}

function crop(image: Bitmap, top: number, width: number, rows: number): Uint8Array {
  const part = new Uint8Array(width * rows * 4);
  for (let row = 0; row < rows; row++) {
    const start = (top + row) * image.width * 4;
    part.set(image.data.subarray(start, start + width * 4), row * width * 4);
  }
  return part;
}

const HEAT = { [FAINT]: 0xff00b0ff, [PLAIN]: 0xff0000ff, [IGNORED]: 0xfff5dcc8 };

/** Paints over `image`: red for a plain difference, amber for a faint one, blue where ignored, and the rest pale. */
export function paintHeatMap(image: Bitmap, { width, height, marks }: Mask): Bitmap {
  const words = wordsOf(image);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const mark = marks[y * width + x] ?? SAME;
      const green = ((words[y * image.width + x] ?? 0) >>> 8) & 255;
      words[y * width + x] = mark === SAME ? 0xff000000 | ((192 + (green >> 2)) * 0x010101) : (HEAT[mark] ?? 0);
    }
  }
  return { width, height, data: image.data.subarray(0, width * height * 4) };
}

/** Rounded down, so that any difference is below 100. */
export function percentOf(same: number, all: number): number {
  return same >= all ? 100 : Math.min(99.99, Math.floor((same * 10_000) / all) / 100);
}
