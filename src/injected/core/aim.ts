import type { Point } from "../../protocol/markup.ts";
import { quote } from "../../protocol/wording.ts";
import { isClickable } from "../view/clickables.ts";
import { contentOf } from "../view/content.ts";
import { isControl } from "../view/roles.ts";
import { isDisabled } from "../view/states.ts";
import { describe } from "../view/tokens.ts";
import { allAnimations } from "./animations.ts";
import { boxesOf, closest, contains, elementAt, isOffPage, parentOf, queryAll, shortSelector } from "./dom.ts";
import { facesOf, isOperatedByLabel, isVisible } from "./labels.ts";
import { refuse } from "./state.ts";

export interface Aim extends Point {
  scrolled: boolean;
}

/** Where in a box to try, as shares of its size: the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
] as const;
const FINE_GRID = 32;
/** For a shape that fills little of its box, such as a ring, a curve or an area of an image map. */
const FINE_SPOTS = Array.from({ length: FINE_GRID ** 2 }, (_, index): [number, number] => [
  ((index % FINE_GRID) + 0.5) / FINE_GRID,
  (Math.floor(index / FINE_GRID) + 0.5) / FINE_GRID,
]).sort(([a, b], [c, d]) => Math.hypot(a - 0.5, b - 0.5) - Math.hypot(c - 0.5, d - 0.5));
/** A sticky header may cover the target at one position and not at another. */
const ALIGNMENTS = ["center", "end", "start"] as const;
const MOST_OFFERED = 6;
const TOOLTIP = '[role="tooltip"], [popover="hint"]';
const OFF_THE_PAGE = { x: -1, y: -1 };
const MOVES = /^(?:transform|translate|scale|left|right|top|bottom|width|height|margin.*|maxHeight)$/;

export function requireVisible(element: Element): void {
  if (!facesOf(element).some(isVisible))
    refuse("hidden", `${describe(element)} is not visible. Open or hover over what reveals it first.`, "long");
}

export function requireEnabled(element: Element): void {
  const control =
    element instanceof HTMLLabelElement ? (element.control ?? element) : (element.closest("button") ?? element);
  if (isDisabled(control)) refuse("disabled", `${describe(element)} is disabled. Do what enables it first.`, "long");
}

/** Finds a point in the viewport where the pointer would reach the element, scrolling if it must. */
export function aim(element: Element, force: boolean): Aim {
  remedy = undefined;
  requireVisible(element);
  if (!force) requireStill(element);
  const faces = facesOf(element).filter(isVisible);
  const inPlace = findSpot(element, faces);
  if (inPlace) return { ...inPlace, scrolled: false };

  const face = faces.at(-1) as Element;
  const undoScrolling = rememberScrolling(face);
  let blocked: Point | undefined;
  for (const block of ALIGNMENTS) {
    scrollTargetOf(face).scrollIntoView({ block, inline: "center", behavior: "instant" });
    const spot = findSpot(element, faces);
    if (spot) return { ...spot, scrolled: true };
    const middle = spotsIn(face).next().value;
    if (middle && force) return { ...middle, scrolled: true };
    if (middle && !blocked) blocked = middle;
    if (middle && !isPinned(elementAt(middle.x, middle.y))) break;
  }
  scrollTargetOf(face).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const blocker = blocked && elementAt(blocked.x, blocked.y);
  undoScrolling();
  if (blocker) return refuseCovered(element, blocker);
  remedy = () => aimAtHolder(face);
  return refuse("hidden", `${describe(element)} is outside the viewport, and scrolling does not reach it.`, "long");
}

/** Where the pointer could go to clear the last refusal. */
let remedy: (() => Point | undefined) | undefined;

export function takeRemedy(): Point | undefined {
  const point = remedy?.();
  remedy = undefined;
  return point;
}

/** Submenus and row actions wait far off the page, until the pointer is over what holds them. */
function aimAtHolder(face: Element): Point | undefined {
  const holder = closest(parentOf(face), (each) => each === document.body || !isOffPage(each));
  if (!holder || holder === document.body || !isOffPage(face)) return undefined;
  holder.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return findSpot(holder, [holder]);
}

function scrollTargetOf(face: Element): Element {
  return face.getClientRects().length > 0 ? face : (face.firstElementChild ?? parentOf(face) ?? face);
}

function isPinned(element: Element | undefined): boolean {
  return closest(element, (each) => /fixed|sticky/.test(getComputedStyle(each).position)) !== undefined;
}

function rememberScrolling(element: Element): () => void {
  const positions: [Element, ScrollToOptions][] = [];
  for (let each = parentOf(element); each; each = parentOf(each)) {
    positions.push([each, { left: each.scrollLeft, top: each.scrollTop, behavior: "instant" }]);
  }
  return () => {
    for (const [scroller, position] of positions) scroller.scrollTo(position);
  };
}

function* spotsIn(face: Element): Generator<Point, undefined> {
  for (const box of boxesOf(face).slice(0, 4)) {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    if (!isShaped(face)) {
      for (const [across, down] of SPOTS) yield { x: left + width * across, y: top + height * down };
      continue;
    }
    // Whole pixels, as a mouse event has them: the best spot may be at a shape's very edge.
    for (const [across, down] of FINE_SPOTS)
      yield { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
  }
}

function isShaped(face: Element): boolean {
  if (face instanceof SVGElement) return face.ownerSVGElement !== null;
  return face.localName === "area" || getComputedStyle(face).clipPath.startsWith("polygon");
}

/** Prefers a spot that is not on another control inside the element, such as a row's own Delete button. */
function findSpot(element: Element, faces: Element[]): Point | undefined {
  let onInnerControl: Point | undefined;
  for (const face of faces) {
    for (const spot of spotsIn(face)) {
      const hit = elementAt(spot.x, spot.y);
      if (!reaches(hit, element)) continue;
      const nearest = closest(hit, (each) => each === face || isControl(each));
      if (nearest === face || nearest === element || !contains(face, nearest)) return spot;
      if (face === element) onInnerControl ??= spot;
    }
  }
  return onInnerControl;
}

/** Whether input at `hit` counts as input to the element. */
export function reaches(hit: Element | undefined, element: Element): boolean {
  if (!hit) return false;
  if (facesOf(element).some((face) => contains(face, hit))) return true;
  if (hit.closest("label")?.control === element) return true;
  if (isOperatedByLabel(element)) return isDecorationOf(element, hit);
  // An icon that lets the pointer through to its button.
  return contains(hit, element) && isControl(hit) && getComputedStyle(element).pointerEvents === "none";
}

const LARGEST_DECORATION_PX = 80;

/** A styled box that is drawn over its checkbox, with a listener somewhere to pass the click on. */
function isDecorationOf(input: Element, hit: Element): boolean {
  const { width, height } = hit.getBoundingClientRect();
  const wrapper = input.parentElement;
  return (
    wrapper !== null && Math.max(width, height) <= LARGEST_DECORATION_PX && contains(wrapper, hit) && !isControl(hit)
  );
}

/** A target that is sliding into place would be gone from under the pointer. */
function requireStill(element: Element): void {
  const isMoving = allAnimations().some(({ effect, playState, timeline }) => {
    if (playState !== "running" || timeline !== document.timeline || !(effect instanceof KeyframeEffect)) return false;
    if (!effect.target || effect.pseudoElement || !contains(effect.target, element)) return false;
    const { endTime = 0, localTime } = effect.getComputedTiming();
    return (
      Number(endTime) - Number(localTime) < 1000 &&
      effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => MOVES.test(key)))
    );
  });
  if (isMoving) refuse("timeout", `${describe(element)} kept moving. Add --force to aim at it anyway.`, "long");
}

function refuseCovered(element: Element, hit: Element): never {
  // A tooltip goes when the pointer leaves what it explains, where the last action left it.
  if (closest(hit, (each) => each.matches(TOOLTIP))) remedy = () => OFF_THE_PAGE;
  if (contains(hit, element)) {
    const cause = closest(element, (each) => each.hasAttribute("inert"))
      ? "it is inert"
      : "it is clipped, or has pointer-events: none";
    const modal = document.querySelector('dialog:modal, [aria-modal="true"]');
    if (!modal || contains(modal, element))
      refuse("covered", `${describe(element)} does not take the pointer: ${cause}.`, "long");
    return refuseCovered(element, modal);
  }
  const layer = closest(hit, (each) => contains(parentOf(each) ?? each, element) || isOwnLayer(each)) ?? hit;
  const { text } = contentOf(layer);
  const isOffer = (each: Element): boolean => isVisible(each) && (isControl(each) || isClickable(each));
  const offered = queryAll("*", layer).slice(0, 500).filter(isOffer).slice(0, MOST_OFFERED);
  const blocker = `${shortSelector(layer)}${text && ` ${quote(text, 80)}`}`;
  const advice =
    offered.length > 0
      ? `It offers ${offered.map(describe).join(" ")}.`
      : `That is ${describe(layer)}. Dismiss it first, perhaps with \`oriel press Escape\`.`;
  const isLeaving = layer.getAnimations({ subtree: true }).some(({ playState }) => playState === "running");
  return refuse(
    "covered",
    `${describe(element)} is under ${blocker}\n${advice}`,
    offered.length > 0 && !isLeaving ? "brief" : "long",
  );
}

function isOwnLayer(element: Element): boolean {
  return getComputedStyle(element).position === "fixed" && contentOf(element).hasControls;
}

/** Turns a point in a frame's viewport into one in this document's, scrolling if it is not in view. */
export function aimThroughFrame(frame: Element, inner: Point, force: boolean): Aim {
  const project = (): Point => {
    const origin = frameOrigin(frame);
    return { x: origin.x + inner.x * origin.scale, y: origin.y + inner.y * origin.scale };
  };
  let point = project();
  if (elementAt(point.x, point.y) === frame) return { ...point, scrolled: false };
  frame.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  point = project();
  if (point.y < 0 || point.y >= innerHeight) scrollBy({ top: point.y - innerHeight / 2, behavior: "instant" });
  point = project();
  const hit = elementAt(point.x, point.y);
  if (!hit) refuse("hidden", `the target's frame, ${describe(frame)}, cannot be scrolled into view.`, "long");
  if (hit !== frame && !force) refuseCovered(frame, hit);
  return { ...point, scrolled: true };
}

/** Where a frame's content begins in this document's viewport. */
export function frameOrigin(frame: Element): Point & { scale: number } {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = box.width / ((frame as HTMLElement).offsetWidth || 1);
  return {
    x: box.left + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    y: box.top + (frame.clientTop + Number.parseFloat(paddingTop)) * scale,
    scale,
  };
}
