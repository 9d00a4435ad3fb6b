import type { Tab } from "../browser/tab.ts";
import type { Attendant } from "./attendant.ts";
import type { TabWindow } from "./window.ts";

// Which tabs a person has. It loads at every start, so it imports nothing of the window itself.

/** The window of each shown tab, and of each popup that a window has followed. */
export const windows = new Map<Tab, TabWindow>();

/** Each stays here past the end of its window, until the last of what the person typed is known. */
export const attendants = new Set<Attendant>();

const held = new Set<Tab>();

/** A person has the tab open in a window, or has been asked to. The agent's actions on it are refused. */
export function isHeld(tab: Tab): boolean {
  return held.has(tab);
}

export function setHeld(tab: Tab, isNowHeld: boolean): void {
  if (isNowHeld) held.add(tab);
  else held.delete(tab);
}

export function isAnyHeld(): boolean {
  return held.size > 0;
}
