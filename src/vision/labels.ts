// Numbered boxes are drawn on the picture, so the page is never touched.

import type { Box } from "../protocol/markup.ts";
import { areaOf, intersect, overlapOf } from "./boxes.ts";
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
  for (const label of labels) drawNumber(image, label, labels, 2 * line);
}

function drawNumber(image: Bitmap, { number, box }: Label, labels: Label[], dot: number): void {
  const digits = [...String(number)].map((digit) => DIGITS[Number(digit)] as string);
  const width = (digits.length * (COLUMNS + 1) + 1) * dot;
  const height = (ROWS + 2) * dot;
  // Beside the box, but never on another control, whose number it would seem to be.
  const isFree = (spot: Box): boolean =>
    overlapOf(spot, { x: 0, y: 0, width: image.width, height: image.height }) === areaOf(spot) &&
    labels.every((other) => overlapOf(other.box, spot) === 0 || overlapOf(other.box, box) === areaOf(box));
  const inside = { x: Math.max(0, Math.min(box.x, image.width - width)), y: Math.max(0, box.y), width, height };
  const beside = [{ y: box.y - height }, { x: box.x - width }, { x: box.x + box.width }];
  const { x, y } = beside.map((place) => ({ ...inside, ...place })).find(isFree) ?? inside;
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
