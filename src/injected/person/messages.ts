import type { Prompt } from "../../window/messages.ts";
import { send } from "../core/state.ts";

type Unplaced<Each> = Each extends { box: unknown } ? Omit<Each, "box"> : never;

/** Something for the viewer to draw. */
export type Wish = { type: "control"; prompt: Unplaced<Prompt> } | { type: "permission"; name: string };

export type PersonMessage =
  | Wish
  | { type: "secret"; value: string; isFinished: boolean }
  | { type: "title"; title: string }
  | { type: "cursor"; cursor: string; tooltip: string }
  | { type: "copy"; text: string }
  | { type: "scroll"; start: number; size: number }
  /** Text went into a field that a closed shadow root hides. */
  | { type: "unseen" }
  | { type: "key"; chord: string };

export function tell(message: PersonMessage): void {
  send("person", { message });
}

/** The events by which the hooks in the page's own world talk to the script in ours. */
export const HOOK_EVENTS = {
  copied: "oriel-copied",
  asked: "oriel-permission",
  answered: "oriel-permitted",
  left: "oriel-left",
};
