import { inflateSync } from "node:zlib";
import { PNG } from "pngjs";
import { messageOf } from "../protocol/errors.ts";
import { type Bitmap, badImage, chunksOf, type Strips, sizeOf } from "./image.ts";

const [DEPTH_BYTE, COLOUR_TYPE_BYTE, INTERLACE_BYTE] = [24, 25, 28];
const RGB = 2;
const UP = 2;
/** Four channels of 16 bits. */
const MOST_BYTES_A_PIXEL = 8;
/** Decoding leaves three spent copies behind. Past this many pixels they are freed at once. */
const COLLECT_AFTER_PIXELS = 4_000_000;

/** `name` is for a file. Without one, the strips are Chrome's own. */
export function decode(strips: Strips, name?: string): Bitmap {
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

function decodeStrip(png: Uint8Array, name?: string): Bitmap {
  return (name === undefined && decodeCapture(png)) || decodeAny(png, name ?? "the picture");
}

/** Chrome's fast encoder writes 8-bit RGB with the "up" filter alone, which this reads several times as fast as pngjs. */
function decodeCapture(png: Uint8Array): Bitmap | undefined {
  if (png[DEPTH_BYTE] !== 8 || png[COLOUR_TYPE_BYTE] !== RGB || png[INTERLACE_BYTE]) return undefined;
  const { width, height } = sizeOf([png]);
  const stride = width * 3 + 1;
  const rows = inflateSync(compressedRows(png), { chunkSize: Math.max(64, stride * height + 1) });
  const words = new Uint32Array(width * height);
  const unchanged = Buffer.alloc(stride - 1);
  for (let y = 0; y < height; y++) {
    if (rows[y * stride] !== UP) return undefined;
    const row = y * width;
    if (y === 0) words.fill(0xff000000, 0, width);
    else words.copyWithin(row, row - width, row);
    if (unchanged.compare(rows, y * stride + 1, (y + 1) * stride) === 0) continue;
    for (let at = row, from = y * stride + 1; at < row + width; at++, from += 3) {
      const step = (rows[from] as number) | ((rows[from + 1] as number) << 8) | ((rows[from + 2] as number) << 16);
      const above = words[at] as number;
      // Adds the three channels at once, with no carry between them.
      words[at] = ((above & 0x7f7f7f) + (step & 0x7f7f7f)) ^ ((above ^ step) & 0xff808080);
    }
  }
  return { width, height, data: new Uint8Array(words.buffer) };
}

function compressedRows(png: Uint8Array): Buffer {
  return Buffer.concat([...chunksOf(png)].filter(({ type }) => type === "IDAT").map(({ body }) => body));
}

function decodeAny(png: Uint8Array, name: string): Bitmap {
  try {
    if (png[INTERLACE_BYTE]) refuseSurplusData(png);
    const { width, height, data } = PNG.sync.read(Buffer.from(png.buffer, png.byteOffset, png.byteLength));
    if (width * height > COLLECT_AFTER_PIXELS) Bun.gc(true);
    // Pixels are also read as 32-bit words, which must be aligned.
    return { width, height, data: data.byteOffset % 4 === 0 ? data : new Uint8Array(data) };
  } catch (error) {
    throw badImage(name, `is a damaged PNG (${messageOf(error)})`);
  }
}

/** pngjs inflates an interlaced image without a limit. */
function refuseSurplusData(png: Uint8Array): void {
  const { width, height } = sizeOf([png]);
  inflateSync(compressedRows(png), { maxOutputLength: (width + 1) * (height + 1) * MOST_BYTES_A_PIXEL });
}

export function encode({ width, height, data }: Bitmap): Uint8Array {
  const image = { width, height, data: Buffer.from(data.buffer, data.byteOffset, data.byteLength) } as PNG;
  // The "up" filter alone, as trying all five takes several times as long.
  return PNG.sync.write(image, { filterType: UP, deflateLevel: 1, deflateStrategy: 0 });
}
