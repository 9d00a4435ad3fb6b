import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { comparePixels } from "../../src/vision/pixels.ts";
import { findShift, withoutShift } from "../../src/vision/shift.ts";
import { check } from "../support/property.ts";

const WIDTH = 4;
const BLANK = 0;
/** A picture with one row for each number, which is white for 0. */
const picture = (rows) => ({
  width: WIDTH,
  height: rows.length,
  data: new Uint8Array(rows.flatMap((row) => [row ? [row, 0, 0, 255] : WHITE, WHITE, WHITE, WHITE].flat())),
});
const WHITE = [255, 255, 255, 255];
const numbered = (from, length) => Array.from({ length }, (_, at) => from + at);

test("a gap that grows or shrinks is a shift from the first row below it, and leaves no difference", () => {
  const gap = fc.nat(12);
  check(
    fc.property(fc.nat(20), gap, gap, fc.integer({ min: 40, max: 90 }), (above, ourGap, theirGap, below) => {
      const [ours, theirs] = [ourGap, theirGap].map((rows) =>
        picture([...numbered(1, above), ...Array(rows).fill(BLANK), ...numbered(100, below)]),
      );
      const shift = findShift(ours, theirs, comparePixels(ours, theirs));
      expect(shift).toEqual(ourGap === theirGap ? undefined : { by: ourGap - theirGap, from: above + ourGap });
      if (shift) expect(withoutShift(shift, ours, theirs, [])[1].differing).toBe(0);
    }),
  );
});

test("rows that have only changed are no shift", () => {
  const [ours, theirs] = [picture(numbered(1, 60)), picture(numbered(100, 60))];
  expect(findShift(ours, theirs, comparePixels(ours, theirs))).toBeUndefined();
});
