// What can be known of a PNG without decoding it.

import { OrielError } from "../protocol/errors.ts";
import { count } from "../protocol/wording.ts";

export const MOST_PIXELS = 160_000_000;
export const LONGEST_SIDE = 250_000;

export interface Size {
  width: number;
  height: number;
}

/** Four bytes a pixel. */
export interface Bitmap extends Size {
  data: Uint8Array;
}

/** PNGs of one width that make a picture, from the top down. */
export type Strips = Uint8Array[];

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const CHUNK_FRAME = 12;

function viewOf({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

export function sizeOf(strips: Strips): Size {
  const pngs = strips.map(viewOf);
  return { width: pngs[0]?.readUInt32BE(16) ?? 0, height: pngs.reduce((sum, png) => sum + png.readUInt32BE(20), 0) };
}

export function sizeText({ width, height }: Size): string {
  return `${width}×${height}`;
}

export function haveSameBytes(a: Strips, b: Strips): boolean {
  return a.length === b.length && a.every((strip, index) => viewOf(strip).equals(b[index] as Uint8Array));
}

export function badImage(name: string, fault: string): OrielError {
  return new OrielError("bad_image", `${name} ${fault}. \`oriel screenshot FILE.png\` makes a baseline.`);
}

export function* chunksOf(bytes: Uint8Array): Generator<{ type: string; body: Buffer; end: number }> {
  const png = viewOf(bytes);
  for (let start = SIGNATURE.length; start + CHUNK_FRAME <= png.length; ) {
    const end = start + CHUNK_FRAME + png.readUInt32BE(start);
    if (end > png.length) return;
    yield { type: png.toString("latin1", start + 4, start + 8), body: png.subarray(start + 8, end - 4), end };
    start = end;
  }
}

/** Refuses a file that is not a whole PNG within the limits. Returns the PNG without anything that trails it. */
export function checkPng(bytes: Uint8Array, name: string): Uint8Array {
  if (bytes.length === 0) throw badImage(name, "is empty");
  if (!viewOf(bytes).subarray(0, SIGNATURE.length).equals(SIGNATURE)) throw badImage(name, notPng(viewOf(bytes)));
  let isFirst = true;
  for (const { type, body, end } of chunksOf(bytes)) {
    if (isFirst !== (type === "IHDR") || (isFirst && body.length !== 13)) throw badImage(name, "is a damaged PNG");
    if (isFirst) checkSize(sizeOf([bytes]), name);
    if (type === "IEND") return bytes.subarray(0, end);
    isFirst = false;
  }
  throw badImage(name, `is cut short: the PNG does not end within its ${count(bytes.length, "byte")}`);
}

function notPng(file: Buffer): string {
  const start = file.toString("latin1", 0, 40);
  if (start.startsWith("\xff\xd8")) return "is a JPEG, not a PNG";
  if (start.startsWith("version https://git-lfs")) return "is a Git LFS pointer, not a PNG. Run `git lfs pull`";
  return start.startsWith("\x89PNG") ? "is a PNG that was cut, or damaged by a change of line ends" : "is not a PNG";
}

function checkSize(size: Size, name: string): void {
  const { width, height } = size;
  if (width === 0 || height === 0) throw badImage(name, "has no pixels");
  if (width * height <= MOST_PIXELS && Math.max(width, height) <= LONGEST_SIDE) return;
  throw new OrielError(
    "too_large",
    `${name} is ${sizeText(size)}. An image may have ${count(MOST_PIXELS, "pixel")}, and ${count(LONGEST_SIDE, "pixel")} a side. Compare a part of the page with -s TARGET.`,
  );
}
