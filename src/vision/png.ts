import { inflateSync } from "node:zlib";
import { PNG } from "pngjs";
import { messageOf } from "../protocol/errors.ts";
import { type Bitmap, badImage, chunksOf, type Strips, sizeOf } from "./image.ts";

const [DEPTH_BYTE, COLOUR_TYPE_BYTE, INTERLACE_BYTE] = [24, 25, 28];
const [RGB, RGBA] = [2, 6];
/** By colour type. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4];
const UP = 2;
/** Four channels of 16 bits. */
const MOST_BYTES_A_PIXEL = 8;
/** Decoding leaves spent copies behind. Past this many pixels they are freed at once. */
const COLLECT_AFTER_PIXELS = 4_000_000;

/** `name` is what an error calls it. */
export function decode(strips: Strips, name = "the picture"): Bitmap {
  const [only] = strips;
  if (only && strips.length === 1) return decodeStrip(only, name);
  const { width, height } = sizeOf(strips);
  const data = new Uint8Array(width * height * 4);
  let offset = 0;
  for (const strip of strips) {
    const part = decodeStrip(strip, name).data;
    data.set(part, offset);
    offset += part.length;
  }
  return { width, height, data };
}

function decodeStrip(png: Uint8Array, name: string): Bitmap {
  try {
    const image = decodeCapture(png, inflateRows(png)) ?? decodeAny(png);
    if (image.width * image.height > COLLECT_AFTER_PIXELS) Bun.gc(true);
    return image;
  } catch (error) {
    throw badImage(name, `is a damaged PNG (${messageOf(error)})`);
  }
}

/** pngjs would fill missing rows with stale memory, and inflate an interlaced image without a limit. */
function inflateRows(png: Uint8Array): Buffer {
  const { width, height } = sizeOf([png]);
  const bits = (CHANNELS[png[COLOUR_TYPE_BYTE] as number] ?? 0) * Math.min(png[DEPTH_BYTE] as number, 16);
  const least = height * (1 + Math.ceil((width * bits) / 8));
  const compressed = Buffer.concat([...chunksOf(png)].filter(({ type }) => type === "IDAT").map(({ body }) => body));
  const maxOutputLength = (width + 1) * (height + 1) * MOST_BYTES_A_PIXEL;
  const rows = inflateSync(compressed, { chunkSize: Math.max(64, least + 1), maxOutputLength });
  if (rows.length < least) throw new Error("rows are missing");
  return rows;
}

/** Chrome's fast encoder and `encode` write 8 bits with the "up" filter alone, which this reads several times as fast as pngjs. */
function decodeCapture(png: Uint8Array, rows: Buffer): Bitmap | undefined {
  const hasAlpha = png[COLOUR_TYPE_BYTE] === RGBA;
  const isOpaque = png[COLOUR_TYPE_BYTE] === RGB && !chunksOf(png).some(({ type }) => type === "tRNS");
  if (png[DEPTH_BYTE] !== 8 || png[INTERLACE_BYTE] || !(hasAlpha || isOpaque)) return undefined;
  const { width, height } = sizeOf([png]);
  const channels = hasAlpha ? 4 : 3;
  const stride = width * channels + 1;
  for (let y = 0; y < height; y++) if (rows[y * stride] !== UP) return undefined;
  const words = new Int32Array(width * height).fill(hasAlpha ? 0 : 0xff000000, 0, width);
  const unchanged = Buffer.alloc(stride - 1);
  for (let y = 0; y < height; y++) {
    const row = y * width;
    if (y > 0) words.copyWithin(row, row - width, row);
    if (unchanged.compare(rows, y * stride + 1, (y + 1) * stride) === 0) continue;
    for (let at = row, from = y * stride + 1; at < row + width; at++, from += channels) {
      const colour = (rows[from] as number) | ((rows[from + 1] as number) << 8) | ((rows[from + 2] as number) << 16);
      const step = hasAlpha ? colour | ((rows[from + 3] as number) << 24) : colour;
      const above = words[at] as number;
      // Adds the channels at once, with no carry between them.
      words[at] = ((above & 0x7f7f7f7f) + (step & 0x7f7f7f7f)) ^ ((above ^ step) & 0x80808080);
    }
  }
  return { width, height, data: new Uint8Array(words.buffer) };
}

function decodeAny(png: Uint8Array): Bitmap {
  const { width, height, data } = PNG.sync.read(Buffer.from(png.buffer, png.byteOffset, png.byteLength));
  // Pixels are also read as 32-bit words, which must be aligned.
  return { width, height, data: data.byteOffset % 4 === 0 ? data : new Uint8Array(data) };
}

export function encode({ width, height, data }: Bitmap): Uint8Array {
  const image = { width, height, data: Buffer.from(data.buffer, data.byteOffset, data.byteLength) } as PNG;
  // The "up" filter alone, as trying all five takes several times as long.
  return PNG.sync.write(image, { filterType: UP, deflateLevel: 1, deflateStrategy: 0 });
}
