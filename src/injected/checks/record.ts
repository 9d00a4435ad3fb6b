// Records what scripts move. An element is measured right after a script writes to it, so a dropped frame costs no accuracy.

import type { Recording, Sample } from "../../protocol/motion.ts";
import { contains, parentOf, queryAll, shortSelector } from "../core/dom.ts";
import { animationRoots } from "./replay.ts";
import { selectorOf } from "./selector.ts";

const MOST_FOLLOWED = 100;
/** Elements that are measured beforehand, so that a move is known from its very start. */
const MOST_AT_REST = 3000;
/** An element that is written to once or twice is not in motion, and gives up its place. */
const LEAST_SAMPLES = 4;
const IDLE_FRAMES = 15;

const recordings = new Map<string, () => Recording>();

/** It stops by itself after `mostMs`, in case nobody comes for it. */
export function startRecording(id: string, mostMs: number, scope?: Element): void {
  const isInScope = (element: Element): boolean => !scope || contains(scope, element);
  const likely = [...new Set([...queryAll("[style]"), ...queryAll("*", scope)])]
    .filter(isInScope)
    .slice(0, MOST_AT_REST);
  const before = new Map([...(scope ? [scope] : []), ...likely].map((element) => [element, measure(element)]));
  const tracks = new Map<Element, Sample[]>();
  const unfollowed = new Set<Element>();
  const stopped = new AbortController();
  let frame = 0;
  let lastTicks = [0, 0];

  const sample = (elements: Element[]): void => {
    const times: Sample["times"] = [Number(document.timeline.currentTime), performance.now()];
    const since = lastTicks.find((time) => time < times[0] - 1) ?? 0;
    for (const element of new Set(elements)) {
      if (!element.isConnected || !isInScope(element)) continue;
      if (!tracks.has(element) && tracks.size < MOST_FOLLOWED) tracks.set(element, []);
      const samples = tracks.get(element);
      if (samples) samples.push({ frame, times, since, values: measure(element) });
      else unfollowed.add(element);
    }
  };
  const tick = (time: number): void => {
    frame++;
    lastTicks = [time, lastTicks[0] as number];
    for (const [element, samples] of tracks.size < MOST_FOLLOWED ? [] : tracks)
      if (samples.length < LEAST_SAMPLES && frame - (samples.at(-1)?.frame ?? 0) > IDLE_FRAMES) tracks.delete(element);
    if (!stopped.signal.aborted) requestAnimationFrame(tick);
  };
  const observer = new MutationObserver((records) => sample(records.map(({ target }) => target as Element)));
  const onScroll = ({ target }: Event): void =>
    sample([target instanceof Element ? target : (document.scrollingElement ?? document.documentElement)]);
  for (const root of animationRoots()) {
    observer.observe(root, { attributes: true, subtree: true });
    root.addEventListener("scroll", onScroll, { capture: true, signal: stopped.signal });
  }
  requestAnimationFrame(tick);

  const timer = setTimeout(finishRecording, mostMs, id);
  recordings.set(id, () => {
    clearTimeout(timer);
    observer.disconnect();
    stopped.abort();
    const moved = [...tracks].filter(([, samples]) => samples.length >= LEAST_SAMPLES);
    return {
      frames: frame,
      unfollowed: [...unfollowed].filter((element) => !tracks.has(element)).length,
      tracks: moved.map(([element, samples]) => ({
        selector: element.isConnected ? selectorOf(element) : shortSelector(element),
        shortSelector: shortSelector(element),
        before: before.get(element),
        samples,
      })),
    };
  });
}

/** Nothing if this document came after the start. */
export function finishRecording(id: string): Recording | undefined {
  const finish = recordings.get(id);
  recordings.delete(id);
  return finish?.();
}

/** Its place is that of its centre in its parent, so that a parent's move is not its own. */
function measure(element: Element): Sample["values"] {
  const style = getComputedStyle(element);
  const box = element.getBoundingClientRect();
  const parent = style.position === "fixed" ? undefined : parentOf(element);
  const origin = parent?.getBoundingClientRect() ?? (element === document.documentElement ? box : { x: 0, y: 0 });
  const inner = parent === document.scrollingElement ? undefined : parent;
  const { a, b } = new DOMMatrix(style.transform);
  const [width, height] = [Number.parseFloat(style.width) || 0, Number.parseFloat(style.height) || 0];
  return {
    x: box.x + (box.width - width) / 2 - origin.x + (inner?.scrollLeft ?? 0),
    y: box.y + (box.height - height) / 2 - origin.y + (inner?.scrollTop ?? 0),
    width,
    height,
    opacity: Number(style.opacity),
    rotate: (Math.atan2(b, a) * 180) / Math.PI + (Number.parseFloat(style.rotate) || 0),
    scale: Math.hypot(a, b) * (style.scale === "none" ? 1 : Number.parseFloat(style.scale)),
    scrollLeft: element.scrollLeft,
    scrollTop: element.scrollTop,
  };
}
