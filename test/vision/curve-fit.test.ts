import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fitCurve } from "../../src/vision/curve-fit.ts";
import { EASINGS } from "../../src/vision/easings.ts";

/** Samples as a busy page gives them: 60 a second, with every `dropEvery`th frame missed. */
function record(ms, dropEvery, valueAt) {
  const times = Array.from({ length: ms * 0.06 }, (_, index) => index / 0.06).filter(
    (_, index) => index % dropEvery !== 0,
  );
  return times.map((time, frame) => ({
    frame,
    time,
    since: times[frame - 1] ?? 0,
    value: Math.round(valueAt(time) * 64) / 64,
  }));
}

const off = (actual, expected) => Math.abs(actual / expected - 1);
const drops = fc.integer({ min: 3, max: 50 });
const way = fc.tuple(fc.integer({ min: 60, max: 900 }), fc.constantFrom(1, -1)).map(([size, sign]) => size * sign);
const options = { seed: 4, numRuns: 100 };

test("the CSS curves have their known values", () => {
  expect(EASINGS.ease(0.5)).toBeCloseTo(0.8024, 3);
  expect(EASINGS["ease-in"](0.5)).toBeCloseTo(0.3154, 3);
  expect(EASINGS.easeInOutCubic(0.25)).toBe(0.0625);
});

test("one move gives its easing and duration", () => {
  const move = fc.tuple(
    fc.constantFrom(...Object.keys(EASINGS)),
    fc.integer({ min: 250, max: 2000 }),
    fc.integer({ min: 200, max: 300 }),
  );
  const property = fc.property(move, way, drops, ([easing, duration, start], distance, dropEvery) => {
    const points = record(
      2600,
      dropEvery,
      (time) => 10 + distance * EASINGS[easing](Math.min(1, Math.max(0, (time - start) / duration))),
    );
    const fit = fitCurve(points, points.length, 10);
    expect(fit).toMatchObject({ easing, loop: undefined, isMoving: false });
    expect(off(fit.duration, duration)).toBeLessThan(0.02);
  });
  fc.assert(property, options);
});

test("a loop gives its speed and the length of a round, from wherever it is first seen", () => {
  const loop = fc.tuple(fc.constantFrom("normal", "alternate"), fc.integer({ min: 300, max: 900 }), fc.nat(2000));
  const property = fc.property(loop, way, drops, ([kind, duration, phase], distance, dropEvery) => {
    const share = (rounds) => (kind === "normal" ? rounds % 1 : 1 - Math.abs((rounds % 2) - 1));
    const points = record(3000, dropEvery, (time) => distance * share((time + phase) / duration));
    const fit = fitCurve(points, points.length);
    expect(fit).toMatchObject({ easing: "linear", loop: kind });
    expect(off(fit.duration, duration)).toBeLessThan(0.05);
    expect(off(fit.speed, (Math.abs(distance) / duration) * 1000)).toBeLessThan(0.02);
  });
  fc.assert(property, options);
});

test("a move whose end was not seen has a speed and no duration, and one jump is no motion", () => {
  const steady = record(2000, 7, (time) => Math.round(time * 0.03));
  const fit = fitCurve(steady, steady.length);
  expect(fit).toMatchObject({ duration: null, easing: "linear" });
  expect(off(fit.speed, 30)).toBeLessThan(0.02);
  const jump = record(2000, 7, (time) => (time > 900 ? 50 : 0));
  expect(fitCurve(jump, jump.length, 0)).toBeUndefined();
});
