import { z } from "zod";
import { reportText } from "../browser/actions/action.ts";
import { useClipboard } from "../browser/actions/clipboard.ts";
import { actOnFocus, type KeyReport } from "../browser/actions/keys.ts";
import { enterText } from "../browser/actions/type.ts";
import type { Page } from "../browser/page.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { count, quote } from "../protocol/wording.ts";
import { describeElement } from "../view/refs.ts";

const key = positional(z.string().min(1), "A key such as Enter, ArrowDown or a, or a chord such as Control+a", {
  text: true,
});
const text = positional(z.string().min(1), "The text", { text: true });

function keyText(done: string, report: KeyReport): string {
  return reportText(
    `${done} on ${report.element ? describeElement({ ...report.element, state: "" }) : "the page"}`,
    report,
  );
}

function sendChord(page: Page, chord: string, how: "press" | "down" | "up"): Promise<KeyReport> {
  const { keyboard } = page.tab;
  const keys = keyboard.parse(chord);
  return actOnFocus(page, (action) => action.send(() => keyboard[how](keys)));
}

const press = defineCommand({
  name: "press",
  aliases: ["key"],
  summary: "Press a key or a chord on what has the focus",
  examples: ["press Enter", "press Control+a", "press Shift+Tab"],
  input: z.object({ key }),
  effect: "acts",
  run: ({ key }, { page }) => sendChord(page, key, "press"),
  text: (report, { key }) => keyText(`pressed ${key}`, report),
});

const keydown = defineCommand({
  name: "keydown",
  summary: "Hold a key down, also through later clicks",
  examples: ["keydown Shift"],
  input: z.object({ key }),
  effect: "acts",
  run: ({ key }, { page }) => sendChord(page, key, "down"),
  text: (report, { key }) => keyText(`holding ${key}`, report),
});

const keyup = defineCommand({
  name: "keyup",
  summary: "Release a key",
  examples: ["keyup Shift"],
  input: z.object({ key }),
  effect: "acts",
  run: ({ key }, { page }) => sendChord(page, key, "up"),
  text: (report, { key }) => keyText(`released ${key}`, report),
});

const keyboardType = defineCommand({
  name: "keyboard type",
  summary: "Type text where the focus is, key by key",
  examples: ["keyboard type 'ls -la'"],
  input: z.object({ text }),
  effect: "acts",
  run: ({ text }, { page }) => enterText(page, text, "keys"),
  text: (report) => keyText("typed", report),
});

const insertText = defineCommand({
  name: "keyboard inserttext",
  summary: "Insert text at the caret in one piece, with no key events",
  examples: ["keyboard inserttext こんにちは"],
  input: z.object({ text }),
  effect: "acts",
  run: ({ text }, { page }) => enterText(page, text, "insert"),
  text: (report) => keyText("inserted text", report),
});

const clipboardRead = defineCommand({
  name: "clipboard read",
  summary: "Print the text on the browser's clipboard",
  details: "Sessions that share a browser share its clipboard. A hidden browser's is not the desktop's.",
  examples: ["clipboard read"],
  input: z.object({}),
  effect: "reads",
  run: async (_, { page }) => ({ text: await useClipboard(page) }),
  text: ({ text }) => text || "(the clipboard has no text)",
});

const clipboardWrite = defineCommand({
  name: "clipboard write",
  summary: "Put text on the browser's clipboard",
  examples: ["clipboard write 'Hello there'"],
  input: z.object({ text }),
  effect: "acts",
  run: async ({ text }, { page }) => ({ text: await useClipboard(page, text) }),
  text: ({ text }) => `put ${count(text.length, "character")} on the clipboard`,
});

const clipboardCopy = defineCommand({
  name: "clipboard copy",
  summary: "Copy the selection",
  examples: ["clipboard copy"],
  input: z.object({}),
  effect: "acts",
  run: async (_, { page }) => ({
    ...(await sendChord(page, "ControlOrMeta+c", "press")),
    text: await useClipboard(page),
  }),
  text: (data) => reportText(`the clipboard holds ${quote(data.text, 500)}`, data),
});

const clipboardPaste = defineCommand({
  name: "clipboard paste",
  summary: "Paste where the focus is",
  examples: ["clipboard paste"],
  input: z.object({}),
  effect: "acts",
  run: (_, { page }) => sendChord(page, "ControlOrMeta+v", "press"),
  text: (report) => keyText("pasted", report),
});

export const keyCommands = [
  press,
  keydown,
  keyup,
  keyboardType,
  insertText,
  clipboardRead,
  clipboardWrite,
  clipboardCopy,
  clipboardPaste,
];
