// The motion that a document declares, as numbers.

import { foldAlike, type Motion, round } from "../protocol/motion.ts";
import { animationRoots, PSEUDO_ELEMENTS, replayEnded, targetOf } from "./checks/replay.ts";
import { selectorOf } from "./checks/selector.ts";
import { contains, queryAll, shortSelector } from "./core/dom.ts";

export { finishRecording, startRecording } from "./checks/record.ts";

type Facts = Omit<Motion, "selector" | "count">;
type Found = Motion & { shortSelector: string };

const MOVES =
  /^(?:transform: .*(?:translate|matrix)|translate|left|right|top|bottom|margin|inset|offset-distance|background-position)/;
/** Commas that are not inside `cubic-bezier(…)`. */
const LIST_COMMA = /, (?![^(]*\))/;
const MARQUEE_LEAST_DELAY_MS = 60;
const AT_ONCE = { delay: 0, iterations: 1, direction: "normal", keyframes: [], pxPerSecond: null };

export function declaredMotion(scope?: Element): Motion[] {
  const isInScope = (element: Element | null): element is Element =>
    element !== null && (!scope || contains(scope, element));
  const held = globalThis.orielPinned?.() ?? [];
  const live = [...new Set([...animationRoots().flatMap((root) => root.getAnimations()), ...held])];
  const ended = replayEnded(held);
  try {
    const played = [...live, ...ended].flatMap((animation) => {
      const target = targetOf(animation);
      if (!isInScope(target)) return [];
      const facts = factsOf(animation, target);
      const { pseudoElement } = animation.effect as KeyframeEffect;
      return [found(target, pseudoElement ?? "", ended.includes(animation) ? { ...facts, state: "finished" } : facts)];
    });
    const elements = scope ? [scope, ...queryAll("*", scope)] : queryAll("*");
    return foldAlike([...played, ...elements.flatMap(marqueeOf), ...elements.flatMap(transitionsOf)]);
  } finally {
    for (const animation of ended) animation.cancel();
  }
}

function found(element: Element, pseudo: string, facts: Facts): Found {
  return { selector: selectorOf(element) + pseudo, shortSelector: shortSelector(element) + pseudo, count: 1, ...facts };
}

function factsOf(animation: Animation, target: Element): Facts {
  const effect = animation.effect as KeyframeEffect;
  const { delay = 0, duration, iterations = 1, direction = "normal", easing = "linear" } = effect.getComputedTiming();
  const frames = effect.getKeyframes();
  const stepEasings = [...new Set(frames.slice(0, -1).map((frame) => frame.easing))];
  const keyframes = frames.map(({ offset: _, computedOffset, easing: own, composite: __, ...styles }) => ({
    offset: round(computedOffset, 4),
    ...Object.fromEntries(Object.entries(styles).map(([key, value]) => [toCssName(key), String(value)])),
    ...(stepEasings.length > 1 && { easing: own }),
  }));
  // One that follows the scroll position has no times.
  const ms =
    typeof duration === "number" && Number.isFinite(duration) ? duration / Math.abs(animation.playbackRate || 1) : null;
  const moves = keyframes.some((frame) => Object.entries(frame).some(([key, value]) => MOVES.test(`${key}: ${value}`)));
  const distance = moves && ms ? distanceOf(animation, target, frames) : 0;
  const isStill = animation.playState === "paused" || animation.playbackRate === 0;
  return {
    kind:
      animation instanceof CSSAnimation
        ? "animation"
        : animation instanceof CSSTransition
          ? "transition"
          : "web-animation",
    name: nameOf(animation, keyframes),
    state: animation.playState === "finished" ? "finished" : isStill ? "paused" : "running",
    duration: ms && round(ms),
    delay: typeof delay === "number" ? round(delay) : 0,
    easing: easing === "linear" ? stepEasings.join(", ") || easing : easing,
    iterations: Number.isFinite(iterations) ? iterations : "infinite",
    direction,
    keyframes,
    pxPerSecond: ms && distance >= 1 ? round((distance / ms) * 1000) : null,
  };
}

function toCssName(key: string): string {
  return key.startsWith("--") ? key : key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

function nameOf(animation: Animation, keyframes: object[]): string {
  if (animation instanceof CSSAnimation) return animation.animationName;
  if (animation instanceof CSSTransition) return animation.transitionProperty;
  const properties = new Set(keyframes.flatMap(Object.keys)).difference(new Set(["offset", "easing"]));
  return animation.id || [...properties].join(", ");
}

/**
 * How far one round moves its element. Layout is asked, as keyframes may hold percentages and variables.
 * The animation is back in its place before the page can run or paint.
 */
function distanceOf(animation: Animation, target: Element, frames: ComputedKeyframe[]): number {
  const effect = animation.effect as KeyframeEffect;
  const { currentTime } = animation;
  const { delay = 0, duration } = effect.getComputedTiming();
  const offsets = frames.flatMap(({ computedOffset }) => [computedOffset, 1 - computedOffset]);
  const places = [...new Set([0, 1, ...offsets])]
    .sort((a, b) => a - b)
    .map((offset) => {
      // A negative delay starts it partway, so a later round is measured.
      const start =
        delay < 0 && effect.getTiming().iterations === Infinity ? (delay % Number(duration)) + Number(duration) : delay;
      animation.currentTime = start + Math.min(Math.max(offset, 1e-5), 1 - 1e-5) * Number(duration);
      return placeOf(target, effect.pseudoElement);
    });
  animation.currentTime = currentTime;
  return places.reduce((sum, [x, y], index) => {
    const [lastX, lastY] = places[index - 1] ?? [x, y];
    return sum + Math.hypot(x - lastX, y - lastY);
  }, 0);
}

function placeOf(element: Element, pseudo: string | null): [number, number] {
  const style = getComputedStyle(element, pseudo);
  const px = (value: string): number => (value.endsWith("px") ? Number.parseFloat(value) : 0);
  const [x, y] = [px(style.backgroundPositionX), px(style.backgroundPositionY)];
  if (pseudo) {
    const { e, f } = new DOMMatrix(style.transform);
    return [x + e + px(style.left) + px(style.marginLeft), y + f + px(style.top) + px(style.marginTop)];
  }
  const { left, top, width, height } = element.getBoundingClientRect();
  return [x + left + width / 2, y + top + height / 2];
}

function marqueeOf(element: Element): Found[] {
  if (!(element instanceof HTMLMarqueeElement) || !element.checkVisibility()) return [];
  const { scrollAmount, scrollDelay, trueSpeed, loop, direction, behavior } = element;
  const facts: Facts = {
    ...AT_ONCE,
    kind: "marquee",
    name: direction || "left",
    state: "running",
    duration: null,
    easing: "linear",
    iterations: loop > 0 ? loop : "infinite",
    direction: behavior === "alternate" ? behavior : "normal",
    pxPerSecond: round((scrollAmount * 1000) / Math.max(scrollDelay, trueSpeed ? 1 : MARQUEE_LEAST_DELAY_MS)),
  };
  return [found(element, "", facts)];
}

/** Properties that share their timing are one entry. */
function transitionsOf(element: Element): Found[] {
  return PSEUDO_ELEMENTS.flatMap((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (style.transitionDuration === "0s" || (pseudo && style.content === "none")) return [];
    const nth = (list: string, index: number): string =>
      list.split(LIST_COMMA).at(index % list.split(LIST_COMMA).length) as string;
    const declared = style.transitionProperty.split(", ").map((property, index) => ({
      property,
      duration: round(Number.parseFloat(nth(style.transitionDuration, index)) * 1000),
      delay: round(Number.parseFloat(nth(style.transitionDelay, index)) * 1000),
      easing: nth(style.transitionTimingFunction, index),
    }));
    const moving = declared.filter(({ property, duration }) => duration > 0 && property !== "none");
    return [...Map.groupBy(moving, ({ duration, delay, easing }) => `${duration} ${delay} ${easing}`).values()].map(
      (alike) => {
        const { property: _, ...timing } = alike[0] as (typeof alike)[number];
        const name = alike.map(({ property }) => property).join(", ");
        return found(element, pseudo, { ...AT_ONCE, kind: "transition", name, state: "declared", ...timing });
      },
    );
  });
}
