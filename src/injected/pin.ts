// Holds a document's animations still, and lets them go on from where they were.

import { animationRoots, replayEnded, targetOf } from "./checks/replay.ts";
import { nextFrame } from "./core/motion.ts";

/** At "rest", what ends has ended, what loops is at its start, and what is still already stays so. */
export type Moment = "rest" | { ms: number } | { percent: number };

type Moving = Animation | SVGSVGElement;

interface Pin {
  holders: Set<string>;
  moment: Moment;
  undo(): void;
}

const SMIL = "animate, animateTransform, animateMotion, set";
const LONG_AFTER_MS = 3_600_000;
const PHASE_EVENTS = [
  "animationstart",
  "animationiteration",
  "animationend",
  "animationcancel",
  "transitionstart",
  "transitionend",
];

const pins = new Map<Moving, Pin>();
/** The holders that pin whatever starts, until they let go. */
const watchers = new Set<string>();
/** Animations whose jumps in time the page must not hear of. */
const muted = new Map<Element | null, Set<Animation>>();
/** Animations that had ended, and run again only to be pinned. */
const replayed = new WeakSet<Animation>();

declare global {
  /** For other page scripts, which are bundled apart: a page does not list an animation that is pinned past its end. */
  var orielPinned: (() => Animation[]) | undefined;
}

const pinnedAnimations = (): Animation[] => [...pins.keys()].filter((moving) => moving instanceof Animation);
globalThis.orielPinned = pinnedAnimations;

/** Returns how many animations `holder` now holds. */
export function pin(holder: string, moment: Moment): number {
  const roots = animationRoots();
  if (moment !== "rest") for (const animation of replayEnded(pinnedAnimations())) replayed.add(animation);
  const live = roots.flatMap((root) => root.getAnimations());
  const drawings = roots.flatMap((root) => [...root.querySelectorAll<SVGElement>(SMIL)].flatMap(outermostSvg));
  for (const moving of new Set([...pins.keys(), ...live, ...drawings])) hold(moving, holder, moment);
  return [...pins.values()].filter(({ holders }) => holders.has(holder)).length;
}

/**
 * Before each frame, brings to rest what has started since the last, until `holder` lets go. The 1×1 viewport of a
 * capture past the viewport sets off transitions, and restarts the animations of whatever a media query hides.
 */
export function keepAtRest(holder: string): void {
  const roots = animationRoots();
  const catchUp = (): void => {
    if (!watchers.has(holder)) return;
    for (const animation of roots.flatMap((root) => root.getAnimations())) {
      if (!pins.has(animation)) succeed(animation);
      hold(animation, holder, "rest");
    }
    requestAnimationFrame(catchUp);
  };
  watchers.add(holder);
  requestAnimationFrame(catchUp);
}

function hold(moving: Moving, holder: string, moment: Moment): void {
  const known = pins.get(moving);
  if (!known && !needsPin(moving, moment)) return;
  const held = known ?? { holders: new Set(), moment, undo: stop(moving) };
  held.holders.add(holder);
  pins.set(moving, held);
  if (known && moment === "rest") return;
  held.moment = moment;
  moveTo(moving, moment);
}

/** Gives an animation that was restarted the pin of the one that it replaces. */
function succeed(heir: Animation): void {
  if (!(heir instanceof CSSAnimation)) return;
  const pseudoOf = ({ effect }: Animation): string | null => (effect as KeyframeEffect).pseudoElement;
  for (const old of muted.get(targetOf(heir)) ?? []) {
    const held = pins.get(old);
    const isSame = nameOf(old) === heir.animationName && pseudoOf(old) === pseudoOf(heir);
    if (!held || !isSame || old.playState !== "idle") continue;
    pins.delete(old);
    held.undo();
    if (replayed.has(old)) replayed.add(heir);
    for (const holder of held.holders) hold(heir, holder, held.moment);
  }
}

function nameOf(animation: Animation): string | undefined {
  return (animation as CSSAnimation).animationName ?? (animation as CSSTransition).transitionProperty;
}

/** Returns how many animations `holder` held. */
export function release(holder: string): number {
  const held = [...pins].filter(([, { holders }]) => holders.delete(holder));
  watchers.delete(holder);
  for (const [moving, { holders, undo }] of held) {
    if (holders.size > 0) continue;
    pins.delete(moving);
    undo();
  }
  return held.length;
}

function outermostSvg({ ownerSVGElement: svg }: SVGElement): SVGSVGElement[] {
  return svg?.ownerSVGElement ? outermostSvg(svg) : svg ? [svg] : [];
}

function needsPin(moving: Moving, moment: Moment): boolean {
  if (moving instanceof SVGSVGElement) return moment !== "rest" || !moving.animationsPaused();
  // One that follows the scroll position has no time to set.
  return moving.timeline instanceof DocumentTimeline && (moment !== "rest" || moving.playState === "running");
}

/** Stops it, and returns the way back. */
function stop(moving: Moving): () => void {
  if (moving instanceof SVGSVGElement) {
    const [time, wasPaused] = [moving.getCurrentTime(), moving.animationsPaused()];
    moving.pauseAnimations();
    return () => {
      moving.setCurrentTime(time);
      if (!wasPaused) moving.unpauseAnimations();
    };
  }
  // Not `pause()`, after which a CSS animation ignores `animation-play-state` for good.
  const { playbackRate, currentTime } = moving;
  moving.playbackRate = 0;
  mute(moving);
  return () => {
    // The page may have cancelled it since.
    if (moving.playState !== "idle") moving.currentTime = currentTime;
    moving.playbackRate = playbackRate;
    if (replayed.has(moving)) moving.cancel();
    void nextFrame().then(() => pins.has(moving) || unmute(moving));
  };
}

function moveTo(moving: Moving, moment: Moment): void {
  const { start, length, rest } = moving instanceof Animation ? spanOf(moving) : spanOfDrawing(moving);
  const ms = moment === "rest" ? rest : "ms" in moment ? moment.ms : start + (length * moment.percent) / 100;
  if (moving instanceof SVGSVGElement) moving.setCurrentTime(ms / 1000);
  else if (moving.playState !== "idle") moving.currentTime = ms;
}

/** In ms: the stretch that a percentage is of, and the time at rest. */
interface Span {
  start: number;
  length: number;
  rest: number;
}

function spanOf({ effect }: Animation): Span {
  const { delay = 0, duration, activeDuration, endTime } = effect?.getComputedTiming() ?? {};
  if (Number.isFinite(endTime)) return { start: delay, length: Number(activeDuration), rest: Number(endTime) };
  return { start: delay, length: Number.isFinite(duration) ? Number(duration) : 0, rest: 0 };
}

/** The animations of one drawing share a clock. */
function spanOfDrawing(svg: SVGSVGElement): Span {
  const parts = [...svg.querySelectorAll<SVGAnimationElement>(`:is(${SMIL})[dur]`)];
  const length = parts.reduce((longest, part) => Math.max(longest, secondsOf(part)), 0) * 1000;
  const loops = svg.querySelector("[repeatCount=indefinite], [repeatDur=indefinite]") !== null;
  return { start: 0, length, rest: loops ? 0 : LONG_AFTER_MS };
}

function secondsOf(part: SVGAnimationElement): number {
  try {
    return part.getSimpleDuration();
  } catch {
    // It throws for "indefinite".
    return 0;
  }
}

/** A page that heard "animationend" would move on, and remove its toast, say. */
function mute(animation: Animation): void {
  const target = targetOf(animation);
  muted.set(target, (muted.get(target) ?? new Set()).add(animation));
  const root = target?.getRootNode();
  for (const type of PHASE_EVENTS) (root === document ? window : root)?.addEventListener(type, swallow, true);
}

function unmute(animation: Animation): void {
  const others = muted.get(targetOf(animation));
  others?.delete(animation);
  if (others?.size === 0) muted.delete(targetOf(animation));
}

function swallow(event: Event): void {
  const name = event instanceof AnimationEvent ? event.animationName : (event as TransitionEvent).propertyName;
  for (const animation of muted.get(event.target as Element) ?? []) {
    const isReallyOver = !replayed.has(animation) && ["finished", "idle"].includes(animation.playState);
    if (nameOf(animation) === name && !isReallyOver) event.stopImmediatePropagation();
  }
}
