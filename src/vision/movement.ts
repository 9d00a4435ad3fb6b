import type { Box } from "../protocol/markup.ts";
import type { Pairing } from "./pairing.ts";
import type { Side } from "./side.ts";

/** Layout works in 64ths of a pixel. */
const LEAST_MOVE = 0.01;
const STILL: Box = { x: 0, y: 0, width: 0, height: 0 };

/** How the boxes of our tree lie against their counterparts. Nodes are named by their place in ours. */
export class Movement {
  constructor(
    private readonly ours: Side,
    private readonly theirs: Side,
    private readonly pairing: Pairing,
  ) {}

  isResized(index: number): boolean {
    const { width, height } = this.delta(index) ?? STILL;
    return Math.abs(width) > LEAST_MOVE || Math.abs(height) > LEAST_MOVE;
  }

  /** It has moved otherwise than what comes before it, so it was not simply carried along. */
  isDisplaced(index: number): boolean {
    return this.apart(index, this.before(index));
  }

  /** What comes after it has moved otherwise than what comes before it. */
  shiftsWhatFollows(index: number): boolean {
    return this.apart(this.before(index), this.after(index));
  }

  /** Whether anything in or beside it lies differently, other than by a shift of the whole. */
  isDisturbed(index: number): boolean {
    if (this.isResized(index) || this.isDisplaced(index) || this.shiftsWhatFollows(index)) return true;
    const { parent } = this.ours.node(index);
    if (this.apart(index, parent) || this.isResized(parent)) return true;
    for (let inner = index + 1; this.ours.holds(index, inner); inner++)
      if (this.isResized(inner) || this.apart(index, inner)) return true;
    return false;
  }

  private delta(index: number): Box | undefined {
    const [a, b] = [this.ours.box(index), this.theirs.box(this.pairing.forth[index] ?? -1)];
    if (index < 0) return STILL;
    if (!a || !b || a.width + a.height + b.width + b.height === 0) return undefined;
    return { x: a.x - b.x, y: a.y - b.y, width: a.width - b.width, height: a.height - b.height };
  }

  private apart(one: number, other: number): boolean {
    const [a, b] = [this.delta(one), this.delta(other)];
    return !!a && !!b && (Math.abs(a.x - b.x) > LEAST_MOVE || Math.abs(a.y - b.y) > LEAST_MOVE);
  }

  /** The nearest paired node that ends before it, or -1. */
  private before(index: number): number {
    let at = index - 1;
    while (at >= 0 && (this.ours.holds(at, index) || this.ours.isPseudo(at) || !this.delta(at))) at--;
    return at;
  }

  private after(index: number): number {
    let at = this.ours.ends[index] as number;
    while (at < this.ours.nodes.length && !this.delta(at)) at++;
    return at;
  }
}
