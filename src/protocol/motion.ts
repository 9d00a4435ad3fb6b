// What `motion` reports, and what a page records for it.

export interface Motion {
  selector: string;
  /** How many elements move so. With more than one, the selector is the short one that they share. */
  count: number;
  kind: "animation" | "transition" | "web-animation" | "marquee" | "observed";
  /** The keyframes' name, a transition's property, or what was seen to change. */
  name: string;
  state: "running" | "paused" | "finished" | "declared";
  /** In ms. Null where it could not be seen. */
  duration: number | null;
  delay: number;
  easing: string;
  iterations: number | "infinite" | null;
  direction: string;
  keyframes: Record<string, string | number>[];
  /** Null for what stays in its place. */
  pxPerSecond: number | null;
  /** The address of the frame that it is in, unless that is the outermost. */
  frame?: string;
}

export const CHANNELS = ["x", "y", "width", "height", "opacity", "rotate", "scale", "scrollLeft", "scrollTop"] as const;
export type Channel = (typeof CHANNELS)[number];

/** An element as a script has just left it. */
export interface Sample {
  /** The number of the frame. */
  frame: number;
  /** The time as `requestAnimationFrame` tells it, then as `performance.now()` does. A script goes by one of them. */
  times: [number, number];
  /** When the frame before this one was drawn. */
  since: number;
  values: Record<Channel, number>;
}

export interface Recording {
  frames: number;
  tracks: { selector: string; shortSelector: string; before?: Sample["values"]; samples: Sample[] }[];
  /** Elements that moved too, past the number that is followed. */
  unfollowed: number;
}

export function round(value: number, digits = 1): number {
  return Number(value.toFixed(digits));
}

/** Folds the motions that differ only in their element, as those of a list's items do. */
export function foldAlike(found: (Motion & { shortSelector: string })[]): Motion[] {
  const groups = Map.groupBy(found, ({ selector: _, ...rest }) => JSON.stringify(rest));
  return [...groups.values()].flatMap((alike) =>
    alike.slice(0, 1).map(({ shortSelector, ...motion }) => ({
      ...motion,
      selector: alike.length > 1 ? shortSelector : motion.selector,
      count: alike.length,
    })),
  );
}
