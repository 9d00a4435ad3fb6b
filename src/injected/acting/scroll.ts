import { closest, isInViewport, queryAll } from "../core/dom.ts";
import { refuse } from "../core/state.ts";
import { describe } from "../view/tokens.ts";

export type Direction = "up" | "down" | "left" | "right";

export interface Scrolled {
  /** The token of the element that scrolled. Nothing for the page itself. */
  scroller?: string;
  pixels: number;
  /** How far along it now is, from 0 to 100. */
  percent: number;
}

/** A default step keeps a little of the last screen in view. */
const SHARE_OF_A_SCREEN = 0.9;
const ENDS = { up: "top", down: "bottom", left: "left edge", right: "right edge" };

/** Scrolls `target` or what holds it; with none, the page, or else its largest scrolling part. */
export function scrollOnce(direction: Direction, pixels?: number, target?: Element): Scrolled {
  const isVertical = direction === "up" || direction === "down";
  const range = (element: Element): number =>
    isVertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  const position = (element: Element): number => (isVertical ? element.scrollTop : element.scrollLeft);
  const overflow = (element: Element): string => getComputedStyle(element)[isVertical ? "overflowY" : "overflowX"];
  const page = document.scrollingElement ?? document.documentElement;
  const canScroll = (element: Element): boolean =>
    element !== page && range(element) > 1 && /auto|scroll/.test(overflow(element));
  const isPageFree = range(page) > 1 && ![page, document.body].some((element) => overflow(element) === "hidden");

  const scroller = target
    ? (closest(target, canScroll) ?? page)
    : isPageFree
      ? page
      : (largest(queryAll("*").filter(canScroll)) ?? page);
  const name = scroller === page ? "the page" : describe(scroller);
  if (range(scroller) <= 1)
    refuse("no_effect", `${name} does not scroll that way. For a map or a canvas, use \`oriel mouse wheel\`.`);

  const from = position(scroller);
  const step = pixels ?? (isVertical ? scroller.clientHeight : scroller.clientWidth) * SHARE_OF_A_SCREEN;
  scroller.scrollBy({
    [isVertical ? "top" : "left"]: direction === "up" || direction === "left" ? -step : step,
    behavior: "instant",
  });
  const to = position(scroller);
  if (to === from) refuse("no_effect", `${name} is already at its ${ENDS[direction]}.`);
  return {
    scroller: scroller === page ? undefined : describe(scroller),
    pixels: Math.round(Math.abs(to - from)),
    percent: Math.round((100 * Math.abs(to)) / range(scroller)),
  };
}

function largest(elements: Element[]): Element | undefined {
  const area = ({ clientWidth, clientHeight }: Element): number => clientWidth * clientHeight;
  return elements.filter(isInViewport).sort((a, b) => area(b) - area(a))[0];
}
