import type { Handle } from "../../protocol/markup.ts";
import { allAnimations } from "./animations.ts";
import { contains } from "./dom.ts";
import { elementOf } from "./state.ts";
import { runsScripts, yieldToPage } from "./tasks.ts";

const SHOWS_OR_HIDES =
  /^(?:opacity|visibility|display|transform|translate|scale|height|maxHeight|width|left|right|top|bottom|gridTemplateRows)$/;
const LONGEST_AWAITED_MS = 600;

let runningBefore = new WeakSet<Animation>();

export function noteRunningAnimations(): void {
  runningBefore = new WeakSet(allAnimations());
}

/**
 * Waits for short animations that an action started and that show or hide something, such as a menu that
 * fades out. A ripple on the target itself is not one. Returns whether there were any.
 */
export async function awaitTransitions(targetHandle?: Handle): Promise<boolean> {
  await yieldToPage();
  // A view transition changes the page only once it has a picture of the old one.
  await document.activeViewTransition?.updateCallbackDone.catch(() => {});
  const target = targetHandle && elementOf(targetHandle);
  const started = allAnimations().filter((animation) => {
    const { effect, playState, timeline } = animation;
    if (runningBefore.has(animation) || playState !== "running" || timeline !== document.timeline) return false;
    if (!(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement) return false;
    if (
      !(effect.target.textContent.trim() || effect.target.matches("slot, :has(slot)")) ||
      effect.target.localName === "label" ||
      effect.target.closest("legend, button")
    )
      return false;
    if (target && contains(target, effect.target)) return false;
    const { endTime = 0, localTime } = effect.getComputedTiming();
    if (Number(endTime) - Number(localTime) > LONGEST_AWAITED_MS) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => SHOWS_OR_HIDES.test(key)));
  });
  if (started.length === 0) return false;
  for (const animation of started) runningBefore.add(animation);
  await Promise.allSettled(started.map(({ finished }) => finished));
  // The page hears of the end in this frame, after the promise.
  await nextFrame();
  return true;
}

export function nextFrame(): Promise<void> {
  return new Promise((resolve) => (runsScripts() ? requestAnimationFrame(() => resolve()) : resolve()));
}
