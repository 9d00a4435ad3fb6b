import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { PNG } from "pngjs";

/** A PNG file's size, and its colour at any point as "#rrggbb". */
export function readImage(...path) {
  const { width, height, data } = PNG.sync.read(readFileSync(resolve(...path)));
  const at = (x, y) => `#${data.toString("hex", (y * width + x) * 4, (y * width + x) * 4 + 3)}`;
  return { width, height, at };
}

export const SPINNER_AND_CARET = `<style>@keyframes spin { to { rotate: 360deg } }</style>
  <div id="spinner" style="width:40px;height:40px;border-top:8px solid red;animation:spin 0.7s linear infinite"></div>
  <input autofocus value="typing">`;

/** A PNG of any kind, from its header's fields and its filtered rows. */
export function writePng({ width, height, depth, colourType, interlaced = false, palette = undefined }, rows) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, ...parts) => {
    const body = Buffer.concat([Buffer.from(type), ...parts]);
    return Buffer.concat([word(body.length - 4), body, word(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", word(width), word(height), Buffer.from([depth, colourType, 0, 0, Number(interlaced)])),
    ...(palette ? [chunk("PLTE", Buffer.from(palette))] : []),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND"),
  ]);
}
