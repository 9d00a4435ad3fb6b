// Writes differences as a person would: `padding` for four sides, hex for a colour.

import type { StylePair } from "./echoes.ts";
import { CORNERS, SIDES } from "./properties.ts";

export interface Change {
  property: string;
  actual: string;
  expected: string;
}

const FAMILIES: Record<string, string[]> = {
  margin: SIDES.map((side) => `margin-${side}`),
  padding: SIDES.map((side) => `padding-${side}`),
  gap: ["row-gap", "column-gap"],
  "border-radius": CORNERS.map((corner) => `border-${corner}-radius`),
  ...Object.fromEntries(
    ["width", "style", "color"].map((part) => [`border-${part}`, SIDES.map((side) => `border-${side}-${part}`)]),
  ),
};

/** The changes that the differing `names` amount to, each with the names that it covers. */
export function toChanges(names: string[], { ours, theirs }: StylePair): (Change & { covers: string[] })[] {
  const left = new Set(names);
  const changes: (Change & { covers: string[] })[] = [];
  const add = (property: string, parts: string[], write: (style: (name: string) => string) => string): void => {
    const covers = parts.filter((part) => left.delete(part));
    changes.push({ property, covers, actual: withHex(write(ours)), expected: withHex(write(theirs)) });
  };

  // A line that is there on one page only is one change, not three.
  const partsOf = (edge: string): string[] => [`${edge}-width`, `${edge}-style`, `${edge}-color`];
  const line = (edge: string) => (style: (name: string) => string) =>
    style(`${edge}-style`) === "none" ? "none" : partsOf(edge).map(style).join(" ");
  const appears = (edge: string): boolean =>
    partsOf(edge).some((part) => left.has(part)) && (line(edge)(ours) === "none") !== (line(edge)(theirs) === "none");
  const edges = SIDES.map((side) => `border-${side}`);
  const isEven = [ours, theirs].every((style) => new Set(edges.map((edge) => line(edge)(style))).size === 1);
  if (isEven && edges.some(appears)) add("border", edges.flatMap(partsOf), line("border-top"));
  for (const edge of [...edges, "outline"]) if (appears(edge)) add(edge, partsOf(edge), line(edge));

  for (const [shorthand, parts] of Object.entries(FAMILIES)) {
    const isSimple = parts.every((part) => !/(?:px|%) /.test(ours(part) + theirs(part)));
    if (isSimple && parts.filter((part) => left.has(part)).length > 1)
      add(shorthand, parts, (style) => shorten(parts.map(style)));
  }
  for (const name of left) add(name, [name], (style) => style(name));
  return changes;
}

function shorten(values: string[]): string {
  const kept = [...values];
  while (kept.length > 1 && kept.at(-1) === kept[Math.max(0, kept.length - 3)]) kept.pop();
  return kept.join(" ");
}

export function hexOf(channels: number[]): string {
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

function withHex(value: string): string {
  return value
    .replaceAll("rgba(0, 0, 0, 0)", "transparent")
    .replace(/rgb\((\d+), (\d+), (\d+)\)/g, (_, ...channels: string[]) => hexOf(channels.slice(0, 3).map(Number)));
}
