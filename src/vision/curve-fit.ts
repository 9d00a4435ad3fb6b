import { EASINGS, type Easing } from "./easings.ts";

// From the values that a script wrote to the speed, duration and easing behind them.

export interface Point {
  frame: number;
  time: number;
  /** When the frame before it was drawn. */
  since: number;
  value: number;
}

export interface Fit {
  from: number;
  to: number;
  /** In ms. Null if its start or its end was not seen. */
  duration: number | null;
  /** In units a second, on average. */
  speed: number;
  easing: string;
  /** "alternate" goes to and fro, and "normal" jumps back to its start. */
  loop?: "normal" | "alternate";
  /** How many moves like it were seen. */
  moves: number;
  startedAt: number;
  isMoving: boolean;
  /** The typical distance of a point from the curve, as a share of the way. */
  error: number;
}

/** What lies before or after a move. "unseen" is the edge of the recording. */
type Edge = "rest" | "jump" | "turn" | "unseen";

interface Move {
  points: Point[];
  from: number;
  start: Edge;
  end: Edge;
}

const LEAST_POINTS = 4;
const MOST_FITTED_POINTS = 80;
const LEAST_REST_FRAMES = 4;
const NO_ERROR = 0.002;
const WORST_ERROR = 0.025;
const WORST_STEADY_ERROR = 0.02;

/** `before` is the value before the first point, and `frames` the length of the recording. Nothing if it is no motion. */
export function fitCurve(all: Point[], frames: number, before?: number): Fit | undefined {
  const points = all.filter(
    ({ value }, index) => Math.abs(value - (all[index - 1]?.value ?? before ?? Number.MAX_VALUE)) > 1e-4,
  );
  const moves = splitMoves(points, frames, before);
  const candidates = moves.filter((move) => move.points.length >= LEAST_POINTS);
  const isWhole = ({ start, end }: Move): boolean => start !== "unseen" && end !== "unseen";
  const [move] = candidates.toSorted(
    (a, b) => Number(isWhole(b)) - Number(isWhole(a)) || b.points.length - a.points.length,
  );
  if (!move) return undefined;

  const { from } = move;
  const [first, last] = endsOf(move.points);
  const line = fitLine(isWhole(move) ? move.points.slice(1, -1) : move.points);
  const curve = isWhole(move)
    ? fitEasing(move)
    : { easing: line.error < WORST_STEADY_ERROR ? "linear" : "unknown", error: line.error };
  const isMoving = moves.at(-1)?.end === "unseen";
  const edges = [move.start, move.end];
  const loop =
    !isMoving || edges.includes("rest")
      ? undefined
      : edges.includes("jump")
        ? "normal"
        : edges.includes("turn")
          ? "alternate"
          : undefined;
  const slope = curve.easing === "linear" ? line.slope : undefined;
  const period = loop && periodOf(moves, move, slope);
  const duration = period ? period / (loop === "alternate" ? 2 : 1) : "duration" in curve ? curve.duration : null;
  const way = loop && duration ? rangeOf(points) : Math.abs(last.value - (duration ? from : first.value));
  return {
    ...curve,
    from,
    to: last.value,
    duration,
    speed: Math.abs(slope ?? way / (duration ?? last.time - first.time)) * 1000,
    loop,
    moves: candidates.length,
    startedAt: first.time,
    isMoving,
  };
}

function endsOf(points: Point[]): [Point, Point] {
  return [points[0] as Point, points.at(-1) as Point];
}

export function rangeOf(points: Point[]): number {
  const values = points.map(({ value }) => value);
  return values.reduce((a, b) => Math.max(a, b), -Infinity) - values.reduce((a, b) => Math.min(a, b), Infinity);
}

function splitMoves(points: Point[], frames: number, before?: number): Move[] {
  const gaps = points
    .slice(1)
    .map(({ frame }, index) => frame - (points[index] as Point).frame)
    .sort((a, b) => a - b);
  const restFrames = Math.max(LEAST_REST_FRAMES, 3 * (gaps[gaps.length >> 1] ?? 0) + 1);
  const stepTo = (index: number): number =>
    (points[index]?.value ?? Number.NaN) - (points[index - 1]?.value ?? before ?? Number.NaN);
  const moves: Move[] = [];
  points.forEach((point, index) => {
    const move = moves.at(-1);
    const [earlier, step, next] = [stepTo(index - 1), stepTo(index), stepTo(index + 1)];
    const hasRested = point.frame - (points[index - 1]?.frame ?? 0) >= restFrames;
    const isAgainst = (other: number): boolean => step * other < 0 && Math.abs(step) > 3 * Math.abs(other);
    const isJump = hasRested ? isAgainst(next) : isAgainst(earlier) && !(step * next > 0);
    if (move && !hasRested && !isJump) {
      move.points.push(point);
      return;
    }
    const start = hasRested ? "rest" : move ? "jump" : "unseen";
    if (move) move.end = start;
    const from = hasRested && !isJump && !Number.isNaN(step) ? point.value - step : point.value;
    moves.push({ points: [point], from, start, end: "unseen" });
  });
  const final = moves.at(-1);
  if (final && frames - endsOf(final.points)[1].frame >= restFrames) final.end = "rest";
  return moves.flatMap(splitAtTurns);
}

/** A way back of less than half the range is an overshoot or a bounce, and part of the same move. */
function splitAtTurns(whole: Move): Move[] {
  const { points } = whole;
  const reach = rangeOf(points) / 2;
  const turns: number[] = [];
  let [low, high, heading] = [0, 0, 0];
  const at = (index: number): number => (points[index] as Point).value;
  for (let index = 0; index < points.length; index++) {
    if (at(index) > at(high)) high = index;
    if (at(index) < at(low)) low = index;
    const turned =
      heading <= 0 && at(index) - at(low) > reach ? 1 : heading >= 0 && at(high) - at(index) > reach ? -1 : 0;
    if (turned === 0) continue;
    const extreme = turned > 0 ? low : high;
    if (heading !== 0 || (whole.start === "unseen" && extreme > 0)) turns.push(extreme);
    [low, high, heading] = [index, index, turned];
  }
  return [0, ...turns].map((start, index) => ({
    points: points.slice(start, (turns[index] ?? points.length) + 1),
    from: index === 0 ? whole.from : at(start),
    start: index === 0 ? whole.start : "turn",
    end: index === turns.length ? whole.end : "turn",
  }));
}

/** The time from one round to the next, by when each passes the same value in the same direction. */
function periodOf(moves: Move[], like: Move, slope?: number): number | undefined {
  const [first, last] = endsOf(like.points);
  const level = (first.value + last.value) / 2;
  const heading = Math.sign(last.value - first.value);
  const passes = moves.flatMap(({ points }) => {
    const index = points.findIndex(({ value }) => (value - level) * heading >= 0);
    const [a, b] = [points[index - 1], points[index]];
    return a && b ? [a.time + ((b.time - a.time) * (level - a.value)) / (b.value - a.value)] : [];
  });
  if (passes.length > 1) return ((passes.at(-1) as number) - (passes[0] as number)) / (passes.length - 1);
  // A marquee that was seen to jump back once: the jump is the length of its round.
  const index = moves.findIndex(({ start }) => start === "jump");
  const [a, b] = [moves[index - 1]?.points.at(-1), moves[index]?.points[0]];
  return a && b && slope ? b.time - a.time + (a.value - b.value) / slope : undefined;
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function fitLine(points: Point[]): { slope: number; error: number } {
  const [time, value] = [mean(points.map((point) => point.time)), mean(points.map((point) => point.value))];
  const slope =
    mean(points.map((point) => (point.time - time) * (point.value - value))) /
    mean(points.map((point) => (point.time - time) ** 2));
  const misses = points.map((point) => (point.value - value - slope * (point.time - time)) ** 2);
  return { slope, error: Math.sqrt(mean(misses)) / rangeOf(points) };
}

function fitEasing({ points: all, from, start }: Move): { easing: string; duration: number; error: number } {
  const [first, last] = endsOf(all);
  const every = Math.ceil(all.length / MOST_FITTED_POINTS);
  // Half of one curve can be the whole of another. That nothing had moved a moment earlier tells them apart.
  const still = {
    ...first,
    time: Math.min(first.since, first.time - (last.time - first.time) / all.length),
    value: from,
  };
  const points = [...(start === "rest" ? [still] : []), ...all.filter((_, index) => index % every === 0)].map(
    (point) => ({ ...point, value: (point.value - from) / (last.value - from) }),
  );
  const straight = fitTimes(points, (time) => time, first.time, last.time);
  if (straight.error < NO_ERROR) return { easing: "linear", ...straight };
  const fits = Object.entries(EASINGS).map(([easing, ease]) => ({
    easing,
    ...fitTimes(points, ease, first.time, last.time),
  }));
  // With noise, some curve always fits a little better than the straight line does.
  const cost = ({ easing, error }: { easing: string; error: number }): number =>
    easing === "linear" ? error / 1.5 : error;
  const best = fits.reduce((a, b) => (cost(b) < cost(a) ? b : a));
  return best.error < WORST_ERROR ? best : { easing: "unknown", duration: last.time - first.time, error: WORST_ERROR };
}

/** The start and end that bring a curve closest to the points, by trying ever smaller moves of each and of both. */
function fitTimes(
  points: Point[],
  ease: Easing,
  firstGuess: number,
  lastGuess: number,
): { duration: number; error: number } {
  const errorOf = (start: number, end: number): number => {
    let sum = 0;
    for (const { time, value } of points)
      sum += (ease(Math.min(1, Math.max(0, (time - start) / (end - start)))) - value) ** 2;
    return end > start ? Math.sqrt(sum / points.length) : Infinity;
  };
  let best = { start: firstGuess, end: lastGuess, error: errorOf(firstGuess, lastGuess) };
  for (let reach = (lastGuess - firstGuess) / 16, round = 0; reach > 0.05 && round < 100; round++) {
    const was = best;
    for (const early of [-reach, 0, reach])
      for (const late of [-reach, 0, reach]) {
        const error = errorOf(was.start + early, was.end + late);
        if (error < best.error) best = { start: was.start + early, end: was.end + late, error };
      }
    if (best === was) reach /= 2;
  }
  return { duration: best.end - best.start, error: best.error };
}
