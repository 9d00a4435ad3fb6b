import { z } from "zod";
import type { Box } from "../protocol/markup.ts";

// What the daemon and a viewer say to each other. A binary message to the viewer is a frame, as a JPEG.

export interface Choice {
  label: string;
  group: string;
  isDisabled: boolean;
}

/** Something that a browser would draw outside the page, and a screencast therefore lacks. */
export type Prompt =
  | { kind: "alert" | "confirm"; source: string; text: string }
  | { kind: "text"; source: string; text: string; value: string }
  | { kind: "login"; source: string; text: string }
  | { kind: "files"; source: string; multiple: boolean; accept: string }
  | { kind: "select"; box: Box; choices: Choice[]; selected: number }
  | { kind: "picker"; box: Box; attributes: Record<string, string> };

/** What the agent waits for: Done, or a line of text. */
export interface PersonRequest {
  kind: "handoff" | "ask";
  text: string;
}

export interface WindowState {
  title: string;
  url: string;
  isLoading: boolean;
  /** Why there is no page to see. */
  failure?: string;
  isPopup: boolean;
  /** The person opened this tab, so there is no agent to hand it back to. */
  isPersonal: boolean;
  /** The tab has a real window, and the viewer only carries the request. */
  isNoteOnly: boolean;
  zoom: number;
  request?: PersonRequest;
  prompt?: Prompt & { id: number };
}

export type ToViewer =
  | { type: "state"; state: WindowState }
  | { type: "keys"; keys: Record<string, string> }
  | { type: "cursor"; cursor: string; tooltip: string }
  /** The part of the page that is in view, as shares of its height. */
  | { type: "scroll"; start: number; size: number }
  | { type: "copy" | "bar" | "notice"; text: string }
  /** The tab has gone back to the agent. */
  | { type: "released"; staysOpen: boolean };

const LONGEST_SIDE = 8192;
const side = z.number().int().min(1).max(LONGEST_SIDE);
const pointer = { x: z.number(), y: z.number(), modifiers: z.number().int() };
const file = z.object({ name: z.string(), base64: z.string() });

export const fromViewer = z.discriminatedUnion("type", [
  z.object({ type: z.literal("size"), width: side, height: side, pixelRatio: z.number().min(0.25).max(8) }),
  z.object({ type: z.literal("drawn") }),
  z.object({
    type: z.enum(["mousePressed", "mouseReleased", "mouseMoved"]),
    ...pointer,
    button: z.enum(["none", "left", "middle", "right", "back", "forward"]),
    buttons: z.number().int(),
    clickCount: z.number().int(),
  }),
  z.object({ type: z.literal("mouseWheel"), ...pointer, deltaX: z.number(), deltaY: z.number() }),
  z.object({
    type: z.enum(["keyDown", "rawKeyDown", "keyUp"]),
    key: z.string(),
    code: z.string(),
    windowsVirtualKeyCode: z.number().int(),
    location: z.number().int(),
    autoRepeat: z.boolean(),
    modifiers: z.number().int(),
    text: z.string().optional(),
    commands: z.array(z.string()).optional(),
  }),
  z.object({ type: z.enum(["compose", "insert", "paste"]), text: z.string() }),
  z.object({ type: z.literal("scrollTo"), share: z.number() }),
  z.object({ type: z.literal("command"), line: z.string() }),
  z.object({ type: z.literal("done"), answer: z.string() }),
  z.object({
    type: z.literal("answer"),
    id: z.number(),
    value: z.union([z.null(), z.string(), z.array(file), z.object({ username: z.string(), password: z.string() })]),
  }),
  z.object({ type: z.literal("closing") }),
]);

export type FromViewer = z.infer<typeof fromViewer>;
export type Size = Extract<FromViewer, { type: "size" }>;
export type ChosenFile = z.infer<typeof file>;
/** Null is "no", or Cancel. */
export type Answer = Extract<FromViewer, { type: "answer" }>["value"];
export type PersonInput = Exclude<
  FromViewer,
  { type: "size" | "drawn" | "scrollTo" | "command" | "done" | "answer" | "closing" }
>;
