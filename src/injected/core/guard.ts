import { reaches } from "./aim.ts";
import { elementAt } from "./dom.ts";
import { send } from "./state.ts";

// The page can change between aiming and the click. The guard tests the real event, and swallows a miss.

const GUARDED = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];

let armed: { target: Element | undefined; isHit?: boolean } | undefined;

function inspect(event: Event): void {
  if (!armed || !event.isTrusted || !(event instanceof MouseEvent)) return;
  if (armed.isHit === undefined) {
    armed.isHit = armed.target !== undefined && reaches(elementAt(event.clientX, event.clientY), armed.target);
    send("pressed", { isHit: armed.isHit });
  }
  if (armed.isHit) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function swallowEmptyKey(event: KeyboardEvent): void {
  if (event.isTrusted && event.key === "" && event.keyCode === 0) event.stopImmediatePropagation();
}

/** Called before the page's scripts run, so that these listeners come first. */
export function installGuard(): void {
  for (const type of GUARDED) addEventListener(type, inspect, { capture: true });
  addEventListener("keyup", swallowEmptyKey, { capture: true });
}

/** With no target, every press is a miss: the target is in a frame below this document. */
export function arm(target?: Element): void {
  // `document.open()` removes all listeners.
  installGuard();
  armed = { target };
}

export function disarm(): void {
  armed = undefined;
}
