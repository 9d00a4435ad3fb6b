import { oneLine } from "../../protocol/wording.ts";
import { contentOf } from "../view/content.ts";
import { isControl, OPAQUE_TAGS } from "../view/roles.ts";
import { rowAround } from "../view/tokens.ts";
import { forEachChild, parentOf } from "./dom.ts";

// Twins, such as the "Add" buttons of a list, are told apart by the text of the row or card that each is in.

const SELF_CONTAINED = 'article, fieldset, form, section, nav, header, footer, aside, dialog, [role="dialog"]';

/** For each twin, the largest part of the page that is about it alone. */
export function itemsOf(twins: Element[]): Element[] {
  const twinsUnder = countUnder(twins);
  const isOwn = (part: Element | undefined): part is Element =>
    part !== undefined && part !== document.body && twinsUnder.get(part) === 1;

  return twins.map((twin) => {
    const row = rowAround(twin);
    if (isOwn(row)) return row;
    let item = twin;
    // It stops at one card, so that a sold-out neighbour's name is not taken for this one's.
    for (let outer = parentOf(item); isOwn(outer) && !isWholeItem(item); outer = parentOf(item)) item = outer;
    return item;
  });
}

/** For each of these elements and each of their ancestors, how many of them it is or holds. */
export function countUnder(elements: Element[]): Map<Element, number> {
  const counts = new Map<Element, number>();
  for (const element of elements) {
    for (let each: Element | undefined = element; each; each = parentOf(each))
      counts.set(each, (counts.get(each) ?? 0) + 1);
  }
  return counts;
}

function isWholeItem(part: Element): boolean {
  if (textsIn(part, isControl).length === 0) return false;
  const isAlike = (other: Element | null): boolean =>
    other?.localName === part.localName && other.className === part.className;
  return part.matches(SELF_CONTAINED) || isAlike(part.previousElementSibling) || isAlike(part.nextElementSibling);
}

/** The pieces of text that can name an item: its headings, then each run of text. */
export function textsIn(item: Element, isLeftOut = (_: Element): boolean => false): string[] {
  const headings: string[] = [];
  const runs: string[] = [];
  const read = (node: Node): void => {
    if (node instanceof Text) runs.push(oneLine(node.data));
    if (!(node instanceof Element) || OPAQUE_TAGS.has(node.localName) || isLeftOut(node)) return;
    if (node.matches("h1, h2, h3, h4, h5, h6, legend, th")) headings.push(contentOf(node).text);
    if (node.localName !== "textarea") forEachChild(node, read);
  };
  read(item);
  return [...headings, ...runs].filter(Boolean);
}
