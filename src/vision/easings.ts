/** From the share of the time that has passed to the share of the way. */
export type Easing = (time: number) => number;

const BEZIER_STEPS = 256;
const BACK = 1.70158;

function cubicBezier(x1: number, y1: number, x2: number, y2: number): Easing {
  const along = (first: number, second: number, s: number): number =>
    3 * s * (1 - s) * ((1 - s) * first + s * second) + s ** 3;
  const table = Array.from({ length: BEZIER_STEPS + 1 }, (_, step) => {
    let s = 0.5;
    for (let reach = 0.25; reach > 1e-7; reach /= 2) s += along(x1, x2, s) < step / BEZIER_STEPS ? reach : -reach;
    return along(y1, y2, s);
  });
  return (time) => {
    const step = Math.min(Math.floor(time * BEZIER_STEPS), BEZIER_STEPS - 1);
    const [from = 0, to = 1] = [table[step], table[step + 1]];
    return from + (to - from) * (time * BEZIER_STEPS - step);
  };
}

const EASES_IN: Record<string, Easing> = {
  Sine: (t) => 1 - Math.cos((t * Math.PI) / 2),
  Quad: (t) => t ** 2,
  Cubic: (t) => t ** 3,
  Quart: (t) => t ** 4,
  Quint: (t) => t ** 5,
  Expo: (t) => (t === 0 ? 0 : 2 ** (10 * t - 10)),
  Circ: (t) => 1 - Math.sqrt(1 - t * t),
  Back: (t) => (BACK + 1) * t ** 3 - BACK * t * t,
};

/** The curves of CSS, and the ones that animation libraries share, by their usual names. */
export const EASINGS: Record<string, Easing> = {
  linear: (t) => t,
  ease: cubicBezier(0.25, 0.1, 0.25, 1),
  "ease-in": cubicBezier(0.42, 0, 1, 1),
  "ease-out": cubicBezier(0, 0, 0.58, 1),
  "ease-in-out": cubicBezier(0.42, 0, 0.58, 1),
  "cubic-bezier(0.4, 0, 0.2, 1)": cubicBezier(0.4, 0, 0.2, 1),
  ...Object.fromEntries(
    Object.entries(EASES_IN).flatMap(([name, ease]): [string, Easing][] => [
      [`easeIn${name}`, ease],
      [`easeOut${name}`, (t) => 1 - ease(1 - t)],
      [`easeInOut${name}`, (t) => (t < 0.5 ? ease(2 * t) / 2 : 1 - ease(2 - 2 * t) / 2)],
    ]),
  ),
};
