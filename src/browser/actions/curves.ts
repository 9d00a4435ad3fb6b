import type { Point } from "../../protocol/markup.ts";

/** A small seeded generator of numbers from 0 up to 1. */
function randomFrom(seed: number): () => number {
  let draws = 0;
  return () => Bun.hash.xxHash32(String(draws++), seed >>> 0) / 2 ** 32;
}

/** `steps` points in a straight line, of which the last is `to`. */
export function straightPath(from: Point, to: Point, steps: number): Point[] {
  return Array.from({ length: steps }, (_, index) => {
    const left = 1 - (index + 1) / steps;
    return { x: to.x + (from.x - to.x) * left, y: to.y + (from.y - to.y) * left };
  });
}

/** A path as a hand makes it: bowed to one side, and slow at both ends. One seed always gives one path. */
export function humanPath(from: Point, to: Point, steps: number, seed: number): Point[] {
  const random = randomFrom(seed);
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bow = (0.08 + random() * 0.17) * (random() < 0.5 ? -1 : 1);
  const wobble = (random() - 0.5) * 0.08;
  return Array.from({ length: steps }, (_, index) => {
    if (index === steps - 1) return to;
    const time = (index + 1) / steps;
    const along = time * time * (3 - 2 * time);
    const aside = bow * Math.sin(Math.PI * along) + wobble * Math.sin(2 * Math.PI * along);
    return { x: Math.max(0, from.x + dx * along - dy * aside), y: Math.max(0, from.y + dy * along + dx * aside) };
  });
}
