// A style often differs only because another does: a length in em, a border in currentColor. These are not causes.

import { fileNameOf } from "./pairing.ts";

/** One node's style on each page. */
export interface StylePair {
  ours(name: string): string;
  theirs(name: string): string;
}

const LENGTH = /-?\d*\.?\d+(?:e-?\d+)?(?=px)/g;
const BLOCKIFIED = /^(?:inline|table-)/;

/** Whether two values paint the same, given the rest of the style. */
export function looksSame(name: string, { ours, theirs }: StylePair): boolean {
  const [a, b] = [ours(name), theirs(name)];
  if (a === b) return true;
  const onBoth = (other: string, value: string): boolean => ours(other) === value && theirs(other) === value;
  const side = /^(border-\w+)-(?:color|style)$/.exec(name)?.[1];
  if (side) return onBoth(`${side}-width`, "0px");
  if (name.startsWith("outline-")) return onBoth("outline-style", "none");
  if (name.startsWith("text-decoration-")) return onBoth("text-decoration-line", "none");
  if (/^background-(?:size|position|repeat)$/.test(name)) return onBoth("background-image", "none");
  if (/^(?:top|right|bottom|left)$/.test(name)) return onBoth("position", "static");
  return plain(a) === plain(b);
}

function plain(value: string): string {
  return value.replace(/url\("(.*?)"\)/g, (_, url: string) => fileNameOf(url)).replace(/^start$/, "left");
}

/** Whether every length in `a` is the one in `b` times `ratio`, or else the same. */
function isScaled(a: string, b: string, ratio: number): boolean {
  if (ratio === 1 || a.replace(LENGTH, "") !== b.replace(LENGTH, "")) return false;
  const theirs = b.match(LENGTH) ?? [];
  return (a.match(LENGTH) ?? []).every(
    (length, nth) => length === theirs[nth] || Math.abs(Number(length) - Number(theirs[nth]) * ratio) < 0.02,
  );
}

function fontRatio({ ours, theirs }: StylePair): number {
  return Number.parseFloat(ours("font-size")) / Number.parseFloat(theirs("font-size")) || 1;
}

/** The property that a difference in `name` follows from, and whose it is. Nothing if it stands by itself. */
export function sourceOf(
  name: string,
  own: StylePair,
  parent: StylePair,
  root: StylePair,
): [whose: "own" | "parent" | "root", name: string] | undefined {
  const [a, b] = [own.ours(name), own.theirs(name)];
  const differs = (pair: StylePair, other: string): boolean => pair.ours(other) !== pair.theirs(other);
  if (name === "font-size" && isScaled(a, b, fontRatio(parent))) return ["parent", name];
  // Chrome's default size for the family "monospace" is 13px, not 16px.
  const [ourShrink = 1, theirShrink = 1] = [own.ours, own.theirs].map((style) =>
    style("font-family") === "monospace" ? 13 / 16 : 1,
  );
  if (name === "font-size" && isScaled(a, b, ourShrink / theirShrink)) return ["own", "font-family"];
  if (name !== "font-size" && isScaled(a, b, fontRatio(own))) return ["own", "font-size"];
  if (own !== root && isScaled(a, b, fontRatio(root))) return ["root", "font-size"];
  if (name !== "color" && a.replaceAll(own.ours("color"), "") === b.replaceAll(own.theirs("color"), ""))
    return ["own", "color"];
  // `bolder`, as on <b>.
  if (name === "font-weight" && differs(parent, name) && a > parent.ours(name) && b > parent.theirs(name))
    return ["parent", name];
  if (name === "text-align" && differs(parent, name) && [a, b].includes("center")) {
    // A header cell is centred only until an ancestor sets an alignment.
    if (a === parent.ours(name) || b === parent.theirs(name)) return ["parent", name];
  }
  const isForcedBlock = name === "display" && BLOCKIFIED.test(a) !== BLOCKIFIED.test(b);
  const isItemMinimum = name.startsWith("min-") && [a, b].every((value) => value === "auto" || value === "0px");
  if ((isForcedBlock || isItemMinimum) && [parent.ours, parent.theirs].filter(laysOutItems).length === 1)
    return ["parent", "display"];
  const lifter = isForcedBlock && ["float", "position"].find((other) => differs(own, other));
  return lifter ? ["own", lifter] : undefined;
}

function laysOutItems(style: (name: string) => string): boolean {
  return /flex|grid/.test(style("display"));
}
