// Lists what differs between two pages' trees, with inherited and derived differences traced to their roots.

import type { Box } from "../protocol/markup.ts";
import { clip, quote } from "../protocol/wording.ts";
import { grow, unite } from "./boxes.ts";
import { looksSame, type StylePair, sourceOf } from "./echoes.ts";
import { Movement } from "./movement.ts";
import { fileNameOf, type Pairing } from "./pairing.ts";
import { PROPERTIES, type Property, SIDES } from "./properties.ts";
import { nameOf } from "./selectors.ts";
import { type Change, toChanges } from "./shorthands.ts";
import type { Side } from "./side.ts";

export interface Finding extends Change {
  /** Its place in our tree. */
  node: number;
  /** Where it shows, on either page. */
  box: Box;
  movesBoxes: boolean;
  /** It pushes what follows. */
  shifts: boolean;
  /** Nothing shows that it matters, so it is told only when nothing else explains the difference. */
  doubtful?: boolean;
  /** The styles that it stands for. */
  covers?: string[];
}

const BY_NAME = new Map(PROPERTIES.map((property) => [property.name, property]));
/** How far a shadow, an outline or a list's marker is taken to reach. */
const SPILL = 32;
const LONGEST_TEXT = 2000;
const REPLACED = /^(?:img|canvas|video|iframe|svg|input|select|textarea|object|embed)$/;
const MARKS_OF_A_BOX = ["background-color", "background-image", "box-shadow"].concat(
  SIDES.flatMap((side) => [`border-${side}-width`, `padding-${side}`, `margin-${side}`]),
);

export class Findings {
  private readonly movement: Movement;
  /** For each of our nodes, the styles whose differences start there, and whether any text shows them. */
  private readonly roots = new Map<number, Map<string, boolean>>();

  constructor(
    private readonly ours: Side,
    private readonly theirs: Side,
    private readonly pairing: Pairing,
  ) {
    this.movement = new Movement(ours, theirs, pairing);
  }

  list(): Finding[] {
    const { ours, theirs } = this;
    const paired = [...ours.nodes.keys()].filter((node) => this.partner(node) >= 0);
    for (const node of paired) if (ours.isInScope(node) || ours.isAroundScope(node)) this.compareStyles(node);
    const shown = paired.filter((node) => ours.isInScope(node) && ours.box(node) && theirs.box(this.partner(node)));
    const found = [
      ...[...this.roots].flatMap(([node, names]) => this.styleFindings(node, names)),
      ...shown.flatMap((node) => this.contentFindings(node)),
      ...this.presenceFindings(ours, this.pairing.forth),
      ...this.presenceFindings(theirs, this.pairing.back),
    ];
    const laidOutAnew = new Set(found.filter(({ covers }) => covers?.some(isLayout)).map(({ node }) => node));
    const isExplained = (node: number): boolean =>
      node >= 0 && (laidOutAnew.has(node) || isExplained(ours.node(node).parent));
    const resized = shown.filter((node) => REPLACED.test(ours.node(node).tag) && this.movement.isResized(node));
    const isCertain = !found.some(({ shifts, doubtful }) => shifts && !doubtful);
    const first = shown.find((node) => this.movement.isDisplaced(node));
    return [
      ...found,
      ...resized.filter((node) => !isExplained(node)).map((node) => this.boxFinding(node, "size", !isCertain)),
      ...(first === undefined ? [] : [this.boxFinding(first, "offset", true)]),
    ];
  }

  private partner(node: number): number {
    return this.pairing.forth[node] ?? -1;
  }

  private stylesOf(node: number): StylePair {
    return {
      ours: (name) => this.ours.style(node, name),
      theirs: (name) => this.theirs.style(this.partner(node), name),
    };
  }

  /** Its nearest ancestor whose counterpart is around its own. */
  private pairedParent(node: number): number {
    let outer = this.ours.node(node).parent;
    while (outer >= 0 && !this.theirs.holds(this.partner(outer), this.partner(node)))
      outer = this.ours.node(outer).parent;
    return outer;
  }

  private compareStyles(node: number): void {
    const { ours, theirs } = this;
    const [a, b] = [ours.styles(node), theirs.styles(this.partner(node))];
    if (!a || !b) return;
    const displayed = [ours.box(node), theirs.box(this.partner(node))].filter(Boolean).length;
    if (displayed === 1 && !looksSame("display", this.stylesOf(node))) this.addRoot(node, "display", true);
    if (displayed < 2) return;
    const hasText = Boolean(ours.node(node).text) || ours.style(node, "display") === "list-item";
    const isResized = ours.isPseudo(node) && this.movement.isResized(node);
    for (const [column, { name, inherited, resolved }] of PROPERTIES.entries()) {
      if (a[column] === b[column] || (ours.isText(node) && !inherited)) continue;
      // A pseudo-element has no typed values, so these follow the size of its element, or of its text.
      if (resolved && ours.isPseudo(node) && (isResized || this.hasOtherFont(node))) continue;
      if (!looksSame(name, this.stylesOf(node))) this.trace(node, name, hasText);
    }
  }

  private hasOtherFont(node: number): boolean {
    const styles = this.stylesOf(node);
    return PROPERTIES.some(
      ({ name, inherited, layout, resolved }) => inherited && layout && !resolved && !looksSame(name, styles),
    );
  }

  /** Follows a difference up through inheritance and relative values to where it starts. */
  private trace(node: number, name: string, isShown: boolean): void {
    const parent = this.pairedParent(node);
    const [own, outer] = [this.stylesOf(node), this.stylesOf(parent)];
    const isHandedDown = own.ours(name) === outer.ours(name) && own.theirs(name) === outer.theirs(name);
    // `inherit` can also be asked for.
    const inherits = BY_NAME.get(name)?.inherited || (this.ours.isPseudo(node) && !isLayout(name));
    const root = node === 0 ? own : this.stylesOf(0);
    const source = isHandedDown && inherits ? (["parent", name] as const) : sourceOf(name, own, outer, root);
    if (!source) this.addRoot(node, name, isShown);
    else this.trace({ own: node, parent, root: 0 }[source[0]], source[1], isShown || source[1] !== name);
  }

  private addRoot(node: number, name: string, isShown: boolean): void {
    const names = this.roots.get(node) ?? new Map<string, boolean>();
    this.roots.set(node, names.set(name, isShown || names.get(name) === true));
  }

  private styleFindings(node: number, names: Map<string, boolean>): Finding[] {
    const { ours, movement } = this;
    const isDisturbed =
      [...names.keys()].some(isLayout) && (movement.isDisturbed(node) || !ours.children[node]?.length);
    return toChanges([...names.keys()], this.stylesOf(node)).flatMap((change) => {
      const traits = change.covers.map((name) => BY_NAME.get(name) as Property);
      const isShown = change.covers.some((name) => names.get(name));
      if (!isShown && traits.every(({ text }) => text)) return [];
      const moves = traits.some(({ layout }) => layout);
      const isHidden = !ours.box(node) || !this.theirs.box(this.partner(node));
      const box = this.boxAround(node);
      return {
        ...change,
        node: ours.owner(node),
        box: traits.some(({ spills }) => spills) || ours.isPseudo(node) ? grow(box, SPILL) : box,
        movesBoxes: moves,
        shifts: moves && (movement.shiftsWhatFollows(node) || movement.isResized(ours.node(node).parent)),
        doubtful: ours.isAroundScope(node)
          ? moves && !isShown
          : !isHidden &&
            !isShown &&
            !isDisturbed &&
            traits.every(({ layout }) => layout) &&
            !change.property.startsWith("border"),
      };
    });
  }

  private contentFindings(node: number): Finding[] {
    const [a, b] = [this.ours.node(node), this.theirs.node(this.partner(node))];
    const isOtherFile = a.src && b.src && fileNameOf(a.src) !== fileNameOf(b.src);
    if (!isOtherFile && (a.text ?? "") === (b.text ?? "")) return [];
    const property = isOtherFile
      ? "src"
      : this.ours.isPseudo(node)
        ? "content"
        : this.ours.isText(node)
          ? "text"
          : "value";
    const [actual, expected] = [a, b].map(({ src, text }) => clip(src ?? text ?? "", LONGEST_TEXT)) as [string, string];
    return [{ ...this.placed(node), property, actual, expected }];
  }

  private boxFinding(node: number, property: "size" | "offset", doubtful: boolean): Finding {
    const write = ({ x, y, width, height }: Box): string =>
      (property === "size" ? [width, height] : [x, y])
        .map((n) => Number(n.toFixed(2)))
        .join(property === "size" ? "×" : ",");
    const [actual, expected] = [this.ours.box(node), this.theirs.box(this.partner(node))] as [Box, Box];
    return { ...this.placed(node), property, actual: write(actual), expected: write(expected), doubtful };
  }

  private placed(node: number): Pick<Finding, "node" | "box" | "movesBoxes" | "shifts"> {
    return {
      movesBoxes: this.movement.isResized(node),
      node: this.ours.owner(node),
      box: this.boxAround(node),
      shifts: this.movement.shiftsWhatFollows(node),
    };
  }

  private boxAround(node: number): Box {
    const boxes = [this.ours.extent(node), this.theirs.extent(this.partner(node))].filter((box) => box !== undefined);
    const box = boxes.length > 0 ? boxes.reduce(unite) : { x: 0, y: 0, width: 0, height: 0 };
    // The root's and the body's backgrounds fill the canvas.
    return /^(?:html|body)$/.test(this.ours.node(node).tag) ? grow(box, 10_000) : box;
  }

  /** What only `side` has: the top of each such subtree, and any wrapper that paints or takes room. */
  private presenceFindings(side: Side, partners: Int32Array): Finding[] {
    const found: Finding[] = [];
    for (let node = 0; node < side.nodes.length; node++) {
      const { parent, tag, text } = side.node(node);
      if (partners[node] !== -1 || !side.isInScope(node) || !side.styles(node)) continue;
      const isWrapper = partners.subarray(node, side.ends[node]).some((partner) => partner >= 0);
      const marks = isWrapper ? marksOf(side, node) : "";
      const box = side.extent(node);
      if (!box || (isWrapper && !marks)) continue;
      let holder = parent;
      while (holder > 0 && partners[holder] === -1) holder = side.node(holder).parent;
      const words = side.isPseudo(node) ? text : side.words(node);
      const what = [tag !== "#text" && nameOf(side.node(node)), words && quote(words, 60), marks]
        .filter(Boolean)
        .join(" ");
      const isOurs = side === this.ours;
      const outer = isOurs ? holder : (partners[holder] as number);
      found.push({
        node: isOurs ? side.owner(node) : outer,
        property: "presence",
        actual: isOurs ? what : "absent",
        expected: isOurs ? "absent" : what,
        box,
        movesBoxes: this.movement.isDisturbed(outer),
        shifts: this.movement.isResized(outer),
      });
      if (!isWrapper) node = (side.ends[node] as number) - 1;
    }
    // What `display: none` hides on the other page is told as that.
    return found.filter(({ node }) => !this.isHiddenOnOnePage(node));
  }

  private isHiddenOnOnePage(node: number): boolean {
    if (node < 0) return false;
    if (this.partner(node) < 0) return this.isHiddenOnOnePage(this.ours.node(node).parent);
    return !this.ours.box(node) || !this.theirs.box(this.partner(node));
  }
}

function isLayout(name: string): boolean {
  return BY_NAME.get(name)?.layout === true;
}

/** The styles by which a wrapper shows, as "{ padding: 16px }", or nothing. */
function marksOf(side: Side, node: number): string {
  const style = (name: string): string => side.style(node, name);
  const names = MARKS_OF_A_BOX.filter((name) => !/^(?:0px|none|rgba\(0, 0, 0, 0\))$/.test(style(name)));
  const written = toChanges(names, { ours: style, theirs: style }).map(
    ({ property, actual }) => `${property}: ${actual}`,
  );
  return written.length > 0 ? `{ ${written.join("; ")} }` : "";
}
