// Numbered boxes are drawn on the picture, so the page is never touched.

import type { Box } from "../protocol/markup.ts";
import { intersect } from "./boxes.ts";
import type { Bitmap } from "./image.ts";

export interface Label {
  number: number;
  box: Box;
}

/** Each digit is five dots wide and seven high: a row is one base-32 character. */
const DIGITS = "ehjlphe 4c4444e eh1248v v2421he 26aiv22 vgu11he 68guhhe v124888 ehhehhe ehhf12c".split(" ");
const [COLUMNS, ROWS] = [5, 7];
const RED = [220, 0, 60, 255];
const WHITE = [255, 255, 255, 255];

export function drawLabels(image: Bitmap, labels: Label[], scale: number): void {
  const line = Math.max(1, Math.round(scale));
  for (const { box } of labels) {
    fill(image, { ...box, height: line }, RED);
    fill(image, { ...box, y: box.y + box.height - line, height: line }, RED);
    fill(image, { ...box, width: line }, RED);
    fill(image, { ...box, x: box.x + box.width - line, width: line }, RED);
  }
  for (const label of labels) drawNumber(image, label, 2 * line);
}

/** Above the box's corner where there is room, so that it hides none of the control. */
function drawNumber(image: Bitmap, { number, box }: Label, dot: number): void {
  const digits = [...String(number)].map((digit) => DIGITS[Number(digit)] as string);
  const width = (digits.length * (COLUMNS + 1) + 1) * dot;
  const height = (ROWS + 2) * dot;
  const x = Math.max(0, Math.min(box.x, image.width - width));
  const y = Math.max(0, box.y - height);
  fill(image, { x, y, width, height }, RED);
  for (const [place, rows] of digits.entries()) {
    for (let at = 0; at < ROWS * COLUMNS; at++) {
      const [row, column] = [Math.floor(at / COLUMNS), at % COLUMNS];
      if (!((Number.parseInt(rows.charAt(row), 32) >> (COLUMNS - 1 - column)) & 1)) continue;
      const left = x + (1 + place * (COLUMNS + 1) + column) * dot;
      fill(image, { x: left, y: y + (1 + row) * dot, width: dot, height: dot }, WHITE);
    }
  }
}

function fill(image: Bitmap, box: Box, colour: number[]): void {
  const { x, y, width, height } = intersect(box, { x: 0, y: 0, width: image.width, height: image.height });
  for (let row = y; row < y + height; row++) {
    for (let column = x; column < x + width; column++) image.data.set(colour, (row * image.width + column) * 4);
  }
}
