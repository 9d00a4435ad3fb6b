import { readFileSync } from "node:fs";
import { resolve } from "node:path";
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
