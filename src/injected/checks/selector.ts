import { queryAll, shortSelector, uniqueSelector } from "../core/dom.ts";
import { memoize } from "../core/memo.ts";

const countsIn = memoize((_: Document) => new Map<string, number>());

/** The short selector where that finds this element alone, and else the long one. */
export function selectorOf(element: Element): string {
  const short = shortSelector(element);
  const counts = countsIn(document);
  // A tag such as `o:p` is no selector.
  if (!counts.has(short)) counts.set(short, element.localName.includes(":") ? 0 : queryAll(short).length);
  return counts.get(short) === 1 ? short : uniqueSelector(element);
}
