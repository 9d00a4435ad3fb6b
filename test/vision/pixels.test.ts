import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { PNG } from "pngjs";
import { overlapOf } from "../../src/vision/boxes.ts";
import { checkPng } from "../../src/vision/image.ts";
import { pairTrees } from "../../src/vision/pairing.ts";
import { comparePixels, percentOf } from "../../src/vision/pixels.ts";
import { decode, encode } from "../../src/vision/png.ts";
import { findRegions, MOST_REGIONS, Tally } from "../../src/vision/regions.ts";
import { writePng } from "../support/pixels.ts";

const SEEDED = { seed: 4, numRuns: 60 };
const [WIDTH, HEIGHT] = [11, 9];
const greyAt = (x, y) => (x * 23 + y * 7) % 256;
const KINDS = {
  grey: [{ depth: 8, colourType: 0 }, (v) => [v]],
  "grey with alpha": [{ depth: 8, colourType: 4 }, (v) => [v, 255]],
  palette: [
    { depth: 8, colourType: 3, palette: Array.from({ length: 768 }, (_, at) => 255 - Math.floor(at / 3)) },
    (v) => [255 - v],
  ],
  "16-bit": [{ depth: 16, colourType: 2 }, (v) => Array(6).fill(v)],
};
/** Each pass's first column and row, and its steps across and down. */
const ADAM7 = ["0088", "4088", "0448", "2044", "0224", "1022", "0112"];

function rowsOf(bytesOf, passes) {
  const bytes = [];
  for (const [left, top, across, down] of passes.map((pass) => [...pass].map(Number))) {
    for (let y = top; y < HEIGHT; y += down) {
      bytes.push(0);
      for (let x = left; x < WIDTH; x += across) bytes.push(...bytesOf(greyAt(x, y)));
    }
  }
  return Buffer.from(bytes);
}

const read = (png) => decode([checkPng(png, "it")], "it");
const plainGrey = (rows, interlaced = false) =>
  writePng({ width: WIDTH, height: HEIGHT, ...KINDS.grey[0], interlaced }, rows);

test.each(
  Object.keys(KINDS).flatMap((kind) => [
    [kind, false],
    [kind, true],
  ]),
)("a %s PNG is read, interlaced: %p", (kind, interlaced) => {
  const [header, bytesOf] = KINDS[kind];
  const png = writePng(
    { width: WIDTH, height: HEIGHT, ...header, interlaced },
    rowsOf(bytesOf, interlaced ? ADAM7 : ["0011"]),
  );
  const expected = Array.from({ length: WIDTH * HEIGHT }, (_, at) => [
    ...Array(3).fill(greyAt(at % WIDTH, Math.floor(at / WIDTH))),
    255,
  ]);
  expect([...read(Buffer.concat([png, Buffer.from("\n")])).data]).toEqual(expected.flat());
});

test("a PNG that is cut anywhere, or whose data is too short or far too long, is refused", () => {
  const rows = rowsOf((v) => [v], ["0011"]);
  const png = plainGrey(rows);
  const bad = [...png.keys()].map((length) => png.subarray(0, length));
  for (const each of [...bad, plainGrey(rows.subarray(0, 50)), plainGrey(Buffer.alloc(1e6), true)])
    expect(() => read(each)).toThrow(expect.objectContaining({ code: "bad_image" }));
});

const white = (width, height) => ({ width, height, data: new Uint8Array(width * height * 4).fill(255) });

test("a transparent baseline counts as white", () => {
  expect(comparePixels(white(4, 4), read(encode({ width: 4, height: 4, data: new Uint8Array(64) }))).differing).toBe(0);
});

test("every differing pixel is counted, scores below 100, and lies in exactly one region", () => {
  const points = fc.uniqueArray(fc.nat(400 * 300 - 1), { minLength: 1, maxLength: 80 });
  const property = fc.property(points, (changed) => {
    const other = white(400, 300);
    for (const at of changed) other.data[at * 4] = 254;
    const mask = comparePixels(white(400, 300), other);
    const regions = findRegions(mask);
    expect(new Tally(mask, []).within({ x: 0, y: 0, width: 400, height: 300 })).toBe(changed.length);
    expect(percentOf(mask.compared - mask.differing, mask.compared)).toBeLessThan(100);
    expect(regions.length).toBeLessThanOrEqual(MOST_REGIONS);
    for (const at of changed) {
      const pixel = { x: at % 400, y: Math.floor(at / 400), width: 1, height: 1 };
      expect(regions.filter((region) => overlapOf(region, pixel) > 0)).toHaveLength(1);
    }
  });
  fc.assert(property, SEEDED);
});

test("a tree is paired with itself node for node, however alike its nodes are", () => {
  const step = fc.record({ up: fc.nat(3), tag: fc.constantFrom("div", "p", "#text"), text: fc.constantFrom("a", "b") });
  const property = fc.property(fc.array(step, { maxLength: 900, size: "max" }), (steps) => {
    const nodes = [{ parent: -1, tag: "html" }];
    const open = [0];
    for (const { up, tag, text } of steps) {
      open.length = Math.max(1, open.length - up);
      nodes.push({ parent: open.at(-1), tag, text: tag === "#text" ? text : undefined, box: [0, 0, 9, 9] });
      if (tag !== "#text") open.push(nodes.length - 1);
    }
    expect([...pairTrees(nodes, nodes).forth]).toEqual([...nodes.keys()]);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ["RGB", 2, 21],
  ["RGBA", 6, 28],
])("the quick reading of %s agrees with pngjs", (_, colourType, length) => {
  const row = fc.oneof(fc.uint8Array({ minLength: length, maxLength: length }), fc.constant(new Uint8Array(length)));
  const property = fc.property(fc.array(row, { minLength: 1 }), (rows) => {
    const png = writePng(
      { width: 7, height: rows.length, depth: 8, colourType },
      Buffer.from(rows.flatMap((each) => [2, ...each])),
    );
    expect([...decode([png]).data]).toEqual([...PNG.sync.read(png).data]);
  });
  fc.assert(property, SEEDED);
});
