import { rootsUnder, shortSelector, uniqueSelector } from "../core/dom.ts";
import { memoize } from "../core/memo.ts";

const MOST_STEPS = 3;

const knownIn = memoize((scope: Document) => ({ roots: rootsUnder(scope), counts: new Map<string, number>() }));

/** A selector that finds this element alone: by ids and classes, as its author knows it, or else by position. */
export function selectorOf(element: Element): string {
  const { roots, counts } = knownIn(document);
  const steps: string[] = [];
  // A tag such as `o:p` is no selector.
  for (
    let step: Element | null = element;
    step && !step.localName.includes(":") && steps.length < MOST_STEPS;
    step = step.parentElement
  ) {
    steps.unshift(shortSelector(step));
    const selector = steps.join(" > ");
    if (!counts.has(selector))
      counts.set(
        selector,
        roots.reduce((sum, root) => sum + root.querySelectorAll(selector).length, 0),
      );
    if (counts.get(selector) === 1) return selector;
  }
  return uniqueSelector(element);
}

/** A selector for this element alone, in a style sheet of its own root. */
export function pathInRoot(element: Element): string {
  const { parentElement, parentNode } = element;
  if (!parentNode || parentNode === document) return ":root";
  const position = Array.prototype.indexOf.call(parentNode.children, element) + 1;
  return `${parentElement ? pathInRoot(parentElement) : ":host"} > :nth-child(${position})`;
}
