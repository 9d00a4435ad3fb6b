import type { Box } from "../protocol/markup.ts";
import { areaOf, grow, overlapOf, unite } from "./boxes.ts";
import type { Size } from "./image.ts";
import { differs, type Mask } from "./pixels.ts";

export const MOST_REGIONS = 20;
const CELL = 4;
/** Differences this near each other, in pixels, are one region. */
const FIRST_REACH = 16;

/** Says at once how many pixels differ in any box, to the nearest few pixels. */
export class Tally {
  private readonly stride: number;
  /** The count above and to the left of each cell's corner. */
  private readonly sums: Uint32Array;

  /** What only one of the pictures covers, all of which counts as differing. */
  readonly unshared: Box[];

  constructor(
    private readonly mask: Mask,
    sizes: Size[],
  ) {
    this.unshared = sizes
      .flatMap(({ width, height }) => [
        { x: 0, y: mask.height, width, height: height - mask.height },
        { x: mask.width, y: 0, width: width - mask.width, height: mask.height },
      ])
      .filter((box) => areaOf(box) > 0);
    const { width, height, marks } = mask;
    const stride = Math.ceil(width / CELL) + 1;
    const sums = new Uint32Array(stride * (Math.ceil(height / CELL) + 1));
    for (const y of mask.rows) {
      const row = (Math.floor(y / CELL) + 1) * stride + 1;
      for (let x = 0; x < width; x++) if (differs(marks[y * width + x])) (sums[row + Math.floor(x / CELL)] as number)++;
    }
    for (let at = stride; at < sums.length; at++) {
      if (at % stride === 0) continue;
      sums[at] = (sums[at] ?? 0) + (sums[at - 1] ?? 0) + (sums[at - stride] ?? 0) - (sums[at - stride - 1] ?? 0);
    }
    this.stride = stride;
    this.sums = sums;
  }

  largestFirst(boxes: Box[]): Box[] {
    return boxes.toSorted((a, b) => this.within(b) - this.within(a));
  }

  within(box: Box): number {
    const { x, y, width, height } = box;
    const unshared = this.unshared.reduce((total, part) => total + overlapOf(part, box), 0);
    const across = (at: number): number => Math.min(Math.max(at, 0), this.mask.width) / CELL;
    const down = (at: number): number => Math.min(Math.max(at, 0), this.mask.height) / CELL;
    const [left, right] = [Math.floor(across(x)), Math.ceil(across(x + width))];
    const [top, bottom] = [Math.floor(down(y)), Math.ceil(down(y + height))];
    const sum = (column: number, row: number): number => this.sums[row * this.stride + column] ?? 0;
    if (x >= this.mask.width || y >= this.mask.height) return unshared;
    return unshared + sum(right, bottom) - sum(left, bottom) - sum(right, top) + sum(left, top);
  }
}

/** Boxes that do not overlap and that hold every differing pixel. If there are too many, nearer ones are joined. */
export function findRegions({ width, marks, rows }: Mask): Box[] {
  let boxes: Box[] = [];
  const columns = Math.ceil(width / FIRST_REACH);
  for (const band of Map.groupBy(rows, (y) => Math.floor(y / FIRST_REACH)).values()) {
    const cells: (Box | undefined)[] = new Array(columns);
    for (const y of band) {
      for (let column = 0; column < columns; column++) {
        let first = column * FIRST_REACH;
        let last = Math.min(width, first + FIRST_REACH) - 1;
        while (first <= last && !differs(marks[y * width + first])) first++;
        if (first > last) continue;
        while (!differs(marks[y * width + last])) last--;
        const [run, cell] = [{ x: first, y, width: last - first + 1, height: 1 }, cells[column]];
        cells[column] = cell ? unite(cell, run) : run;
      }
    }
    for (const cell of cells) if (cell) boxes.push(cell);
  }
  for (let reach = FIRST_REACH; reach === FIRST_REACH || boxes.length > MOST_REGIONS; reach *= 1.5)
    boxes = join(boxes, reach);
  return boxes;
}

/** Sweeps down the image, so each box meets only the few that are still open beside it. */
function join(boxes: Box[], reach: number): Box[] {
  const closed: Box[] = [];
  let open: Box[] = [];
  for (const box of boxes.toSorted((a, b) => a.y - b.y)) {
    let joined = box;
    const near = grow(box, reach);
    open = open.filter((other) => {
      if (overlapOf(other, near) > 0) joined = unite(joined, other);
      else if (other.y + other.height < near.y) closed.push(other);
      else return true;
      return false;
    });
    open.push(joined);
  }
  const all = closed.concat(open);
  return all.length < boxes.length ? join(all, reach) : all;
}
