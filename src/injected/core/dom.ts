import { imageOf } from "./image-maps.ts";
import { memoize } from "./memo.ts";
import { state } from "./state.ts";

// The tree as it is rendered: through shadow roots, open and closed, and their slots.

export const isElement = (node: Node): node is Element => node.nodeType === 1;
export const isText = (node: Node): node is Text => node.nodeType === 3;

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? state.closedRoots.get(element);
}

export function forEachChild(element: Element, visit: (child: Node) => void): void {
  const assigned = element.localName === "slot" ? (element as HTMLSlotElement).assignedNodes() : undefined;
  if (assigned?.length) {
    for (const child of assigned) visit(child);
    return;
  }
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

export function parentOf(element: Element): Element | undefined {
  const parent = element.assignedSlot ?? slotInClosedRoot(element) ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : undefined;
}

function slotInClosedRoot(element: Element): HTMLSlotElement | undefined {
  const root = element.parentElement && state.closedRoots.get(element.parentElement);
  return root ? [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(element)) : undefined;
}

/** As `element.closest`, and on through the hosts of shadow roots. */
export function closestMatch(element: Element, selector: string): Element | undefined {
  const match = element.closest(selector);
  if (match) return match;
  const { host } = element.getRootNode() as Partial<ShadowRoot>;
  return host && element.isConnected && isElement(host) ? closestMatch(host, selector) : undefined;
}

/** The element itself, or its nearest ancestor, that passes the test. */
export function closest(start: Element | undefined, test: (element: Element) => boolean): Element | undefined {
  let element = start;
  while (element && !test(element)) element = parentOf(element);
  return element;
}

export function contains(ancestor: Element, element: Element | undefined): boolean {
  return closest(element, (candidate) => candidate === ancestor) !== undefined;
}

/** Leaves out common tags that can have no shadow root. A selector passes over them far sooner than a script. */
export const POSSIBLE_HOST = ":not(a, td, tr, th, li, dt, dd, b, i, em, strong, code, br, img, path, g, option)";

/** `scope`, and every shadow root under it. */
export function rootsUnder(scope: Document | Element | ShadowRoot): ParentNode[] {
  const roots: ParentNode[] = [scope];
  const ownShadow = scope instanceof Element && shadowOf(scope);
  if (ownShadow) roots.push(ownShadow);
  for (const root of roots) {
    const elements = root.querySelectorAll(POSSIBLE_HOST);
    for (let index = 0; index < elements.length; index++) {
      const shadow = shadowOf(elements[index] as Element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

export function queryAll(selector: string, scope: Document | Element = document): Element[] {
  return rootsUnder(scope).flatMap((root) => [...root.querySelectorAll(selector)]);
}

export function focusedElement(): Element | undefined {
  let focused = document.activeElement ?? undefined;
  for (let inner = focused; inner; inner = shadowOf(inner)?.activeElement ?? undefined) focused = inner;
  return focused;
}

export function elementAt(x: number, y: number): Element | undefined {
  let hit = document.elementFromPoint(x, y) ?? undefined;
  for (let root = hit && shadowOf(hit); root; ) {
    // Over slotted text, the topmost element is the host. What holds the slot comes next.
    const inner = root.elementsFromPoint(x, y).find((each) => each !== hit);
    if (!inner || inner.getRootNode() !== root) break;
    hit = inner;
    root = shadowOf(inner);
  }
  return hit;
}

/** Whether it is laid out and not hidden by `visibility`. It may still be empty or transparent. */
export function isRendered(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  if (element instanceof HTMLAreaElement)
    return imageOf(element)?.checkVisibility({ visibilityProperty: true }) === true;
  const { display, visibility } = getComputedStyle(element);
  const parent = parentOf(element);
  return display === "contents" && visibility === "visible" && parent !== undefined && isRendered(parent);
}

/** The boxes that an element paints: its own, or else those of its content. */
export function boxesOf(element: Element): DOMRect[] {
  const hasArea = ({ width, height }: DOMRect): boolean => width > 0 && height > 0;
  const own = [...element.getClientRects()].filter(hasArea);
  if (own.length > 0) return own;
  if (element instanceof SVGGeometryElement) {
    // A level or upright line is all stroke, which its box leaves out.
    const { x, y, width, height } = element.getBoundingClientRect();
    return width + height > 0 ? [new DOMRect(x - 1, y - 1, width + 2, height + 2)] : [];
  }
  const { overflowX, overflowY } = getComputedStyle(element);
  if (overflowX !== "visible" && overflowY !== "visible") return [];
  const range = document.createRange();
  range.selectNodeContents(shadowOf(element) ?? element);
  return [...range.getClientRects()].filter(hasArea);
}

export function isInViewport(element: Element): boolean {
  const { top, bottom, left, right } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight && right > 0 && left < innerWidth;
}

/** "div#consent", "a.cta": short, for people, and not always unique. */
export function shortSelector(element: Element): string {
  const id = element.getAttribute("id");
  const firstClass = element.classList[0];
  const suffix = id ? `#${CSS.escape(id)}` : firstClass ? `.${CSS.escape(firstClass)}` : "";
  return element.localName + (suffix.length <= 40 ? suffix : "");
}

/** A selector that finds this element alone. Spaces cross shadow boundaries, as they do in targets. */
export function uniqueSelector(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const host = root instanceof ShadowRoot ? `${uniqueSelector(root.host)} ` : "";
  const id = element.getAttribute("id");
  if (id && root.querySelectorAll(`#${CSS.escape(id)}`).length === 1) return `${host}#${CSS.escape(id)}`;
  const parent = element.parentElement;
  if (element === document.body || element === document.documentElement) return element.localName;
  const step = `${CSS.escape(element.localName)}:nth-child(${childPositions(parent ?? root).get(element)})`;
  return parent ? `${uniqueSelector(parent)} > ${step}` : host + step;
}

/** Counts a parent's children once for all of them, as a table may have thousands. */
const childPositions = memoize((parent: ParentNode) => {
  const positions = new Map<Element, number>();
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
    positions.set(child, positions.size + 1);
  }
  return positions;
});

const FAR_OUT_PX = 500;

/** Placed where no scrolling reaches, as a closed submenu or a trap for robots may be. */
export function isOffPage(element: Element): boolean {
  let { right, bottom } = element.getBoundingClientRect();
  for (let outer = parentOf(element); outer && Math.min(right, bottom) < -FAR_OUT_PX; outer = parentOf(outer)) {
    right += outer.scrollWidth - outer.clientWidth;
    bottom += outer.scrollTop;
  }
  return Math.min(right, bottom) < -FAR_OUT_PX;
}
