// Readies a document for a picture, measures it, and puts it back as it was.

import type { Box, Handle } from "../protocol/markup.ts";
import { count } from "../protocol/wording.ts";
import { pathInRoot } from "./checks/selector.ts";
import { contains, focusedElement, isInViewport, parentOf, queryAll, shortSelector } from "./core/dom.ts";
import { boxOf } from "./core/inspect.ts";
import { nextFrame } from "./core/motion.ts";
import { elementOf } from "./core/state.ts";
import { yieldToPage } from "./core/tasks.ts";

const LOADING_MS = 2000;
const FRAMES_MS = 500;
const SCRIPTED_LAZY = "[data-src], [data-srcset], [data-bg], [data-lazy-src], img:not([src], [srcset])";
/** A scroller that covers this share of the viewport holds the page's content. */
const SHELL_SHARE = 0.3;

const undos: (() => void)[] = [];
/** What has outlasted one wait is not waited for again. */
const overdue = new WeakSet<object>();

let restores = 0;

export function restore(): void {
  restores++;
  for (const undo of undos.splice(0).reverse()) undo();
}

function hideCaret(): void {
  const focused = focusedElement();
  if (!focused?.matches(":read-write")) return;
  // An animation sets a style without touching the DOM.
  const hiding = focused.animate({ caretColor: ["transparent", "transparent"] }, { fill: "both" });
  undos.push(() => hiding.cancel());
}

/** Hides the caret, and waits for fonts and for the images in view. */
export async function comeToRest(isWhole: boolean): Promise<{ hasWaited: boolean; stillLoading: string[] }> {
  hideCaret();
  // `autofocus` waits for the first frame, which may be the picture's own.
  addEventListener("focus", hideCaret, true);
  undos.push(() => removeEventListener("focus", hideCaret, true));
  const images = [...document.images].filter((image) => !image.complete && image.checkVisibility());
  // Layout is what starts a font loading.
  document.documentElement?.getBoundingClientRect();
  const fonts = [...document.fonts].filter(({ status }) => status === "loading");
  const wanted = images.filter((image) => isWhole || isInViewport(image));
  const awaited = [...fonts, ...wanted].filter((each) => !overdue.has(each));
  if (awaited.length > 0) {
    const loads = awaited.map((each) => (each instanceof FontFace ? each.loaded : each.decode()));
    await Promise.race([Promise.allSettled(loads), pause(LOADING_MS)]);
  }
  const lateFonts = fonts.filter(({ status }) => status === "loading");
  const lateImages = wanted.filter(({ complete }) => !complete);
  for (const late of [...lateFonts, ...lateImages]) overdue.add(late);
  const stillLoading = [
    ...(lateFonts.length > 0 ? [count(lateFonts.length, "font")] : []),
    ...(lateImages.length > 0 ? [count(lateImages.length, "image")] : []),
  ];
  return { hasWaited: awaited.length > 0, stillLoading };
}

/**
 * Starts what loads, renders or fades in only when scrolled to, within `scope`, and ends at the top of the page.
 * Returns the elements that have hidden themselves again.
 */
export async function wakeLazyContent(scope: Element = document.documentElement): Promise<string[]> {
  const all = [scope, ...queryAll("*", scope)];
  renderSkipped(all.filter((each) => getComputedStyle(each).contentVisibility === "auto"));
  for (const image of all.filter((each) => each instanceof HTMLImageElement)) {
    if (image.complete || image.loading !== "lazy") continue;
    const written = image.getAttribute("loading") ?? "";
    image.loading = "eager";
    undos.push(() => image.setAttribute("loading", written));
  }
  const waiting = all.filter(
    (each) => !overdue.has(each) && each.checkVisibility() && (each.matches(SCRIPTED_LAZY) || isFadedOut(each)),
  );
  // Pages wait until a good part of an element is in view, so each is brought past the middle.
  const step = innerHeight / 2;
  const stops = Map.groupBy(waiting, (each) => Math.floor((each.getBoundingClientRect().top + scrollY) / step));
  const round = restores;
  const fadingIn: Element[] = [];
  for (const [stop, here] of stops) {
    const faded = here.filter(isFadedOut);
    scroll(window, scrollX, stop * step);
    await followScroll();
    // The command ran out of time, and the page has been put back.
    if (restores !== round) return [];
    fadingIn.push(...faded.filter((each) => !endsTransparent(each)));
  }
  // Fixed and sticky bars belong at the top.
  if (scroll(window, 0, 0)) await followScroll();
  const hiddenAgain = fadingIn.filter(endsTransparent);
  for (const each of waiting)
    if (!hiddenAgain.includes(each) && (!(each instanceof HTMLImageElement) || each.complete)) overdue.add(each);
  return hiddenAgain.map(shortSelector);
}

/** Chrome paints nothing of an element with `content-visibility: auto` that is far from the viewport. */
function renderSkipped(elements: Element[]): void {
  for (const [root, own] of Map.groupBy(elements, (each) => each.getRootNode() as Document | ShadowRoot)) {
    const sheet = new CSSStyleSheet();
    // "auto" also contains the element's layout and paint.
    sheet.replaceSync(`${own.map(pathInRoot)} { content-visibility: visible !important; contain: content }`);
    root.adoptedStyleSheets.push(sheet);
    undos.push(() => {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet);
    });
  }
}

/** It has room in the flow of the page, but is transparent. */
function isFadedOut(element: Element): boolean {
  const { opacity, position } = getComputedStyle(element);
  return opacity === "0" && position !== "absolute" && position !== "fixed";
}

function endsTransparent(element: Element): boolean {
  const ends = element.getAnimations().map(({ effect }) => (effect as KeyframeEffect).getKeyframes().at(-1)?.opacity);
  return Number(ends.findLast((end) => end !== undefined) ?? getComputedStyle(element).opacity) === 0;
}

export function fitsViewport(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width <= innerWidth && height <= innerHeight;
}

/**
 * Scrolls `element`, or the part `inner` of a frame's content, into view. It goes to the middle, clear of sticky bars.
 * Returns the scroller that is too small to show all of it, if any.
 */
export async function reveal(element: Element, inWindow: boolean, inner?: Box): Promise<string | undefined> {
  let hasMoved = false;
  let clipper: string | undefined;
  const isCovered = barOver(element) !== undefined;
  const center = (scroller: Element | Window, port: Box): void => {
    const own = boxOf(element);
    const box = inner ? { ...inner, x: own.x + inner.x, y: own.y + inner.y } : own;
    const [left, top] = positionOf(scroller);
    const dx = toCenter(box.x - port.x, box.width, port.width, false);
    const dy = toCenter(box.y - port.y, box.height, port.height, isCovered);
    hasMoved = scroll(scroller, left + dx, top + dy) || hasMoved;
    if (box.width > port.width + 1 || box.height > port.height + 1)
      clipper ??= scroller instanceof Element ? shortSelector(scroller) : "its frame";
  };
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    if (!scrollsInside(outer)) continue;
    const { x, y } = boxOf(outer);
    center(outer, {
      x: x + outer.clientLeft,
      y: y + outer.clientTop,
      width: outer.clientWidth,
      height: outer.clientHeight,
    });
  }
  if (inWindow) center(window, { x: 0, y: 0, width: innerWidth, height: innerHeight });
  if (hasMoved && window === top) await followScroll();
  return clipper;
}

/** A fixed or sticky element that lies over the top or the bottom of this one. */
export function barOver(element: Element): string | undefined {
  const { left, width, top, bottom } = element.getBoundingClientRect();
  const root = element.getRootNode() as Document | ShadowRoot;
  for (const y of [top + 1, bottom - 1]) {
    const stack = root.elementsFromPoint(left + width / 2, y);
    // What is under the element, or all of it if the element cannot be hit, is no cover.
    for (const over of stack.slice(0, Math.max(0, stack.indexOf(element))))
      if (/fixed|sticky/.test(getComputedStyle(over).position) && !contains(element, over)) return shortSelector(over);
  }
  return undefined;
}

function toCenter(start: number, length: number, room: number, evenIfInside: boolean): number {
  if (!evenIfInside && start >= 0 && start + length <= room) return 0;
  return Math.round(start - Math.max(0, (room - length) / 2));
}

function scrollsInside(element: Element): boolean {
  const { scrollHeight, clientHeight, scrollWidth, clientWidth } = element;
  const root = document.documentElement;
  if (element === root || (scrollHeight <= clientHeight && scrollWidth <= clientWidth)) return false;
  // The body hands its overflow to the window, unless the root has its own.
  if (element === document.body && getComputedStyle(root).overflow === "visible") return false;
  return /auto|scroll|hidden/.test(getComputedStyle(element).overflow);
}

function positionOf(scroller: Element | Window): [left: number, top: number] {
  return scroller instanceof Element ? [scroller.scrollLeft, scroller.scrollTop] : [scrollX, scrollY];
}

/** Returns whether it moved. */
function scroll(scroller: Element | Window, left: number, top: number): boolean {
  const [leftBefore, topBefore] = positionOf(scroller);
  if (left === leftBefore && top === topBefore) return false;
  scroller.scrollTo({ left, top, behavior: "instant" });
  undos.push(() => scroller.scrollTo({ left: leftBefore, top: topBefore, behavior: "instant" }));
  return true;
}

/** Observers hear of a scroll after the next frame has been drawn. */
export async function followScroll(): Promise<void> {
  // A cross-site frame that is out of view draws none.
  await Promise.race([nextFrame().then(nextFrame), pause(FRAMES_MS)]);
  await yieldToPage();
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

export interface Measures {
  /** In the page's coordinates. */
  viewport: Box;
  page: Box;
  pixelRatio: number;
  /** A phone shrinks a page that is wider than its screen. */
  zoom: number;
}

export function measure(): Measures {
  const {
    scrollWidth = 0,
    scrollHeight = 0,
    clientWidth = 0,
  } = document.scrollingElement ?? document.documentElement ?? {};
  // A right-to-left page overflows to the left, where `scrollX` is negative.
  const isLeftward =
    scrollWidth > clientWidth && getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  return {
    viewport: {
      x: scrollX + (isLeftward ? scrollWidth - clientWidth : 0),
      y: scrollY,
      width: innerWidth,
      height: innerHeight,
    },
    page: { x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) },
    pixelRatio: devicePixelRatio,
    zoom: visualViewport?.scale ?? 1,
  };
}

/** The large scroller of an app shell, and how much of its content is out of sight. */
export function innerScroller(): { selector: string; hidden: number } | undefined {
  const shell = queryAll("*").find(
    (element) =>
      element.scrollHeight > element.clientHeight + 1 &&
      element.clientWidth * element.clientHeight > innerWidth * innerHeight * SHELL_SHARE &&
      /auto|scroll/.test(getComputedStyle(element).overflowY) &&
      scrollsInside(element) &&
      isInViewport(element) &&
      element.checkVisibility({ visibilityProperty: true }),
  );
  return shell && { selector: shortSelector(shell), hidden: shell.scrollHeight - shell.clientHeight };
}

/** The box of each element, or null for one that has gone or that a scroller hides. */
export function visibleBoxes(handles: Handle[]): (Box | null)[] {
  return handles.map((handle) => {
    const element = elementOf(handle);
    if (!element?.isConnected) return null;
    const box = boxOf(element);
    if (getComputedStyle(element).position === "fixed") return box;
    for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
      if (!scrollsInside(outer)) continue;
      const { left, right, top, bottom } = outer.getBoundingClientRect();
      if (box.x >= right || box.x + box.width <= left || box.y >= bottom || box.y + box.height <= top) return null;
    }
    return box;
  });
}
