// Reads a document's boxes and styles, from which the causes of a visual difference are worked out.

import type { Box } from "../protocol/markup.ts";
import { MASK, oneLine } from "../protocol/wording.ts";
import { PROPERTIES, type Tree, type TreeNode } from "../vision/properties.ts";
import { forEachChild } from "./core/dom.ts";
import { isSecretField } from "./core/secrets.ts";

export { uniqueSelector } from "./core/dom.ts";

const UNSEEN = new Set("head script style template noscript link meta title option optgroup defs wbr".split(" "));
const MOST_NODES = 150_000;
/** Styles are read for what is in the picture, and for this many elements that are nearest to it. */
const MOST_STYLED_OUTSIDE = 1000;
const MOST_STYLED = 30_000;

/** With `deep`, it also reads text and styles. */
export function readTree(area: Box, deep: boolean, scope?: Element): Tree {
  const nodes: TreeNode[] = [];
  const elements = new Map<number, Element>();
  const range = document.createRange();
  const place = ({ x, y, width, height }: DOMRect): TreeNode["box"] => [x - area.x, y - area.y, width, height];
  let scopeIndex = 0;

  const visit = (element: Element, parent: number, nth: number): void => {
    const isUnderHidden = parent >= 0 && !nodes[parent]?.box;
    const display = isUnderHidden || element.checkVisibility() ? "" : getComputedStyle(element).display;
    // What is not shown is still listed, so that a selector is known not to match it.
    const isShown = !isUnderHidden && (display === "" || display === "contents");
    const index = nodes.length;
    const id = element.getAttribute("id");
    elements.set(index, element);
    if (element === scope) scopeIndex = index;
    nodes.push({
      parent,
      nth,
      tag: CSS.escape(element.localName),
      id: id ? CSS.escape(id) : undefined,
      classes: element.classList.length > 0 ? Array.from(element.classList, CSS.escape) : undefined,
      crosses: element.parentElement !== (elements.get(parent) ?? null) || undefined,
      box: isShown ? place(element.getBoundingClientRect()) : undefined,
      text: deep ? shownValue(element) : undefined,
      src: element instanceof HTMLImageElement ? element.currentSrc.slice(0, 2000) : undefined,
    });
    if (element instanceof HTMLTextAreaElement) return;
    let position = 0;
    forEachChild(element, (child) => {
      if (child instanceof Element) {
        position++;
        if (!UNSEEN.has(child.localName) && nodes.length < MOST_NODES) visit(child, index, position);
      } else if (deep && isShown && child instanceof Text && !(child.previousSibling instanceof Text)) {
        const text = oneLine(child.wholeText);
        if (!text) return;
        range.selectNode(child);
        for (let next = child.nextSibling; next instanceof Text; next = next.nextSibling) range.setEndAfter(next);
        const box = range.getBoundingClientRect();
        if (box.height > 0) nodes.push({ parent: index, tag: "#text", text, box: place(box) });
      }
    });
  };
  if (document.documentElement) visit(document.documentElement, -1, 1);
  const tree = { nodes, styles: [], scope: scopeIndex };
  return deep ? withStyles(tree, elements, area) : tree;
}

function shownValue(element: Element): string | undefined {
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return undefined;
  if (/checkbox|radio/.test(element.type)) return element.matches(":checked") ? "checked" : "unchecked";
  return element.value && isSecretField(element) ? MASK : element.value || element.placeholder;
}

/** Adds styles, and the pseudo-elements that they bring. */
function withStyles({ nodes, scope }: Tree, elements: Map<number, Element>, area: Box): Tree {
  const chosen = nearest(
    nodes,
    [...elements.keys()].filter((index) => index === 0 || nodes[nodes[index]?.parent ?? 0]?.box),
    area,
  );
  const rows = new Map<string, number>();
  const intern = (values: string[]): number => {
    const key = values.join("\0");
    if (!rows.has(key)) rows.set(key, rows.size);
    return rows.get(key) as number;
  };
  const listed: TreeNode[] = [];
  const places: number[] = [];
  for (const [index, node] of nodes.entries()) {
    places.push(listed.length);
    listed.push({ ...node, parent: places[node.parent] ?? -1 });
    const element = elements.get(index);
    if (!element || !chosen.has(index)) continue;
    const parent = listed.length - 1;
    (listed[parent] as TreeNode).style = intern(valuesOf(getComputedStyle(element), element.computedStyleMap()));
    for (const tag of node.box ? ["::before", "::after"] : []) {
      const style = getComputedStyle(element, tag);
      if (style.content === "none" || style.content === "normal" || style.display === "none") continue;
      listed.push({ parent, tag, text: style.content, box: node.box, style: intern(valuesOf(style)) });
    }
  }
  return { nodes: listed, styles: [...rows.keys()].map((key) => key.split("\0")), scope: places[scope] ?? 0 };
}

/** The elements whose styles are worth reading, with their ancestors. */
function nearest(nodes: TreeNode[], candidates: number[], { height }: Box): Set<number> {
  const distances = nodes.map(() => 0);
  for (const [index, { box, parent }] of nodes.entries())
    distances[index] = box ? Math.max(0, box[1] - height, -box[1] - box[3]) : (distances[parent] ?? 0);
  const inside = candidates.filter((index) => distances[index] === 0).length;
  const sorted = candidates.sort((a, b) => (distances[a] ?? 0) - (distances[b] ?? 0));
  const chosen = new Set(sorted.slice(0, Math.min(MOST_STYLED, inside + MOST_STYLED_OUTSIDE)));
  for (const index of chosen) chosen.add(nodes[index]?.parent ?? -1);
  return chosen;
}

/** Typed values keep `auto` and percentages, so they change only when the style does. */
function valuesOf(style: CSSStyleDeclaration, typed?: StylePropertyMapReadOnly): string[] {
  return PROPERTIES.map(({ name, resolved }) =>
    resolved && typed ? String(typed.get(name)) : style.getPropertyValue(name),
  );
}
