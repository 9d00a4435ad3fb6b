// How a page takes a change of viewport.

import type { Point } from "../protocol/markup.ts";
import { nextFrame } from "./core/motion.ts";
import { yieldToPage } from "./core/tasks.ts";

export { measureOverflow } from "./checks/overflow.ts";

export function scrollPosition(): Point {
  return { x: scrollX, y: scrollY };
}

/** Resize listeners and observers run in the next frame, and frameworks render in the tasks after it. */
export async function followResize(): Promise<void> {
  await nextFrame();
  await yieldToPage();
}

export async function scrollBack({ x, y }: Point): Promise<void> {
  await followResize();
  scrollTo({ left: x, top: y, behavior: "instant" });
}
