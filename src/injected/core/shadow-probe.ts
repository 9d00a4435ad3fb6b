import { POSSIBLE_HOST, queryAll, shadowOf } from "./dom.ts";
import { state } from "./state.ts";

// Only the daemon can see a closed shadow root. A walk notes where one may hide, and the daemon asks Chrome.

const PLAIN_HOSTS = new Set(["div", "span", "section", "article", "aside", "main", "nav", "header", "footer", "p"]);

/** Each element that was asked about, with its height then. A root attached later changes the height. */
const probed = new WeakMap<Element, number>();
let suspects: Element[] = [];

/** For a custom element, or one that looks empty. */
export function noticeHost(element: Element, tag: string): void {
  const isSuspect = tag.includes("-") ? element.matches(":defined") : PLAIN_HOSTS.has(tag);
  if (!isSuspect || !(element instanceof HTMLElement)) return;
  const height = tag.includes("-") ? 1 : element.offsetHeight;
  if (height === 0 || probed.get(element) === height) return;
  probed.set(element, height);
  suspects.push(element);
}

/** Looks over the whole document, for work that reads no view. Returns whether there are suspects. */
export function noticeHosts(): boolean {
  for (const element of queryAll(POSSIBLE_HOST)) {
    const tag = element.localName;
    const isEmpty = !element.firstElementChild && !element.textContent.trim();
    if (!shadowOf(element) && (isEmpty || tag.includes("-"))) noticeHost(element, tag);
  }
  return hasSuspects();
}

export function hasSuspects(): boolean {
  return suspects.length > 0;
}

export function takeSuspects(): Element[] {
  const taken = suspects;
  suspects = [];
  return taken;
}

export function adoptClosedRoots(roots: ShadowRoot[]): void {
  for (const root of roots) state.closedRoots.set(root.host, root);
}
