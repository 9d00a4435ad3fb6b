import { CHANNELS, type Channel, type Motion, type Recording, round } from "../protocol/motion.ts";
import { type Fit, fitCurve, type Point, rangeOf } from "./curve-fit.ts";

type Track = Recording["tracks"][number];

/** A smaller change is rounding. */
const LEAST_RANGE: Partial<Record<Channel, number>> = { opacity: 0.02, scale: 0.01 };
const IN_PIXELS: Channel[] = ["x", "y", "width", "height", "scrollLeft", "scrollTop"];
/** Two measurements of one motion may be this far apart. */
const TOLERANCES = { duration: 0.05, pxPerSecond: 0.02 };
const SAME_START_MS = 40;
const COMPARED = [
  "duration",
  "delay",
  "easing",
  "iterations",
  "direction",
  "pxPerSecond",
  "keyframes",
  "count",
] as const;

/** What one element was seen to do: an entry for each thing that changed. */
export function motionsOfTrack(track: Track, frames: number): (Motion & { shortSelector: string })[] {
  const fits = new Map(CHANNELS.map((channel) => [channel, fitChannel(track, channel, frames)]));
  const [x, y] = [fits.get("x"), fits.get("y")];
  const isDiagonal =
    x &&
    y &&
    x.easing === y.easing &&
    x.loop === y.loop &&
    Math.abs(x.startedAt - y.startedAt) < SAME_START_MS &&
    isClose(x.duration, y.duration, TOLERANCES.duration);
  return [...fits].flatMap(([channel, fit]) => {
    if (!fit || (isDiagonal && channel === "y")) return [];
    const parts: [Channel, Fit][] =
      isDiagonal && channel === "x"
        ? [
            ["x", x],
            ["y", y],
          ]
        : [[channel, fit]];
    const valuesAt = (end: "from" | "to"): object =>
      Object.fromEntries(parts.map(([name, part]) => [name, round(part[end], IN_PIXELS.includes(name) ? 1 : 2)]));
    return {
      selector: track.selector,
      shortSelector: track.shortSelector,
      count: 1,
      kind: "observed",
      name: parts.map(([name]) => name).join(", "),
      state: fit.isMoving ? "running" : "finished",
      duration: fit.duration && round(fit.duration, 0),
      delay: 0,
      easing: fit.easing,
      iterations: fit.loop ? "infinite" : fit.isMoving ? null : fit.moves,
      direction: fit.loop ?? "normal",
      keyframes: [
        { offset: 0, ...valuesAt("from") },
        { offset: 1, ...valuesAt("to") },
      ],
      pxPerSecond: IN_PIXELS.includes(channel) ? round(Math.hypot(...parts.map(([, { speed }]) => speed))) : null,
    };
  });
}

/** The better fit of the two clocks that a script may go by. */
function fitChannel({ samples, before }: Track, channel: Channel, frames: number): Fit | undefined {
  const fits = ([0, 1] as const).flatMap((clock) => {
    const points: Point[] = samples.map(({ frame, times, since, values }) => ({
      since,
      frame,
      time: times[clock],
      value: values[channel],
    }));
    if (channel === "rotate") unwind(points, before?.rotate);
    return rangeOf(points) < (LEAST_RANGE[channel] ?? 1) ? [] : (fitCurve(points, frames, before?.[channel]) ?? []);
  });
  const [best] = fits.filter(({ speed }) => Number.isFinite(speed)).sort((a, b) => a.error - b.error);
  // A steady turn has no start or end, and a round of it is 360°.
  if (channel === "rotate" && best?.duration === null && best.easing === "linear" && best.isMoving)
    return {
      ...best,
      from: 0,
      to: 360 * Math.sign(best.to - best.from),
      duration: 360_000 / best.speed,
      loop: "normal",
    };
  return best;
}

/** A matrix knows an angle only up to whole turns. */
function unwind(points: Point[], first?: number): void {
  let last = first;
  for (const point of points) {
    point.value -= 360 * Math.round((point.value - (last ?? point.value)) / 360);
    last = point.value;
  }
}

function isClose(a: unknown, b: unknown, share: number): boolean {
  return typeof a === "number" && typeof b === "number" ? Math.abs(a - b) <= share * Math.max(a, b) : a === b;
}

export interface Difference {
  selector: string;
  name: string;
  /** A field of the motion, or "presence". */
  property: string;
  actual: unknown;
  expected: unknown;
}

/** Pairs the motions of two pages, though their markup and names may differ, and lists where `actual` departs. */
export function compareMotions(actual: Motion[], expected: Motion[]): Difference[] {
  const changed = ({ keyframes, name }: Motion): string =>
    [...new Set(keyframes.flatMap(Object.keys))].sort().join() || name;
  const keys: ((motion: Motion) => unknown[])[] = [
    (motion) => [motion.selector, motion.name],
    (motion) => [motion.name, ...COMPARED.map((field) => motion[field])],
    (motion) => [motion.selector, changed(motion)],
    (motion) => [motion.name],
    (motion) => [changed(motion)],
    (motion) => [motion.selector],
  ];
  const partners = new Map<Motion, Motion>();
  const unpaired = new Set(expected);
  for (const parts of keys) {
    const keyOf = (motion: Motion): string =>
      JSON.stringify([motion.state === "declared", motion.kind === "observed", parts(motion)]);
    const waiting = Map.groupBy(unpaired, keyOf);
    for (const motion of actual) {
      const partner = partners.has(motion) ? undefined : waiting.get(keyOf(motion))?.shift();
      if (partner && unpaired.delete(partner)) partners.set(motion, partner);
    }
  }
  const lone = ({ selector, name }: Motion, isHere: boolean): Difference => ({
    selector,
    name,
    property: "presence",
    actual: isHere,
    expected: !isHere,
  });
  return [
    ...actual.flatMap((motion) => {
      const partner = partners.get(motion);
      return partner ? differencesOf(motion, partner) : [lone(motion, true)];
    }),
    ...[...unpaired].map((motion) => lone(motion, false)),
  ];
}

function differencesOf(actual: Motion, expected: Motion): Difference[] {
  const differs = (field: (typeof COMPARED)[number] | "name"): boolean => {
    // A transition's name is its properties. Any other name is the author's choice.
    if (field === "name") return actual.kind === "transition" && actual.name !== expected.name;
    if (actual.kind !== "observed") return !Bun.deepEquals(actual[field], expected[field]);
    if (field === "keyframes") return headingOf(actual) !== headingOf(expected);
    return !isClose(
      actual[field],
      expected[field],
      field === "duration" || field === "pxPerSecond" ? TOLERANCES[field] : 0,
    );
  };
  const { selector, name } = actual;
  return (["name", ...COMPARED] as const)
    .filter(differs)
    .map((property) => ({ selector, name, property, actual: actual[property], expected: expected[property] }));
}

/** Where a recording began is chance, but which way the element goes is not. */
function headingOf({ keyframes: [from = {}, to = {}], direction }: Motion): string {
  return direction === "alternate"
    ? ""
    : Object.keys(from)
        .map((key) => Math.sign(Number(to[key]) - Number(from[key])))
        .join();
}
