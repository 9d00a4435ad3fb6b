import { inflateSync } from "node:zlib";
import { PNG } from "pngjs";
import { messageOf } from "../protocol/errors.ts";
import { type Bitmap, badImage, chunksOf, type Strips, sizeOf } from "./image.ts";

const INTERLACE_BYTE = 28;
/** Four channels of 16 bits. */
const MOST_BYTES_A_PIXEL = 8;
/** Decoding leaves three spent copies behind. Past this many pixels they are freed at once. */
const COLLECT_AFTER_PIXELS = 4_000_000;

export function decode(strips: Strips, name = "the picture"): Bitmap {
  const [only] = strips;
  if (only && strips.length === 1) return decodeOne(only, name);
  const { width, height } = sizeOf(strips);
  const data = new Uint8Array(width * height * 4);
  let offset = 0;
  for (const strip of strips) {
    const part = decodeOne(strip, name).data;
    data.set(part, offset);
    offset += part.length;
  }
  return { width, height, data };
}

function decodeOne(png: Uint8Array, name: string): Bitmap {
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
  const parts = [...chunksOf(png)].filter(({ type }) => type === "IDAT").map(({ body }) => body);
  inflateSync(Buffer.concat(parts), { maxOutputLength: (width + 1) * (height + 1) * MOST_BYTES_A_PIXEL });
}

export function encode({ width, height, data }: Bitmap): Uint8Array {
  const image = { width, height, data: Buffer.from(data.buffer, data.byteOffset, data.byteLength) } as PNG;
  // The "up" filter alone, as trying all five takes several times as long.
  return PNG.sync.write(image, { filterType: 2, deflateLevel: 1, deflateStrategy: 0 });
}
