import { count, quote } from "../../protocol/wording.ts";
import { isEditingHost, roleOf } from "../view/roles.ts";
import { isReadOnly } from "../view/states.ts";
import { describe } from "../view/tokens.ts";
import { contentValue } from "../view/values.ts";
import { requireEnabled, requireVisible } from "./aim.ts";
import { codeEditorOf, isKeySink } from "./code-editors.ts";
import { closest, contains, focusedElement, isRendered, queryAll } from "./dom.ts";
import { codeBoxesAround, isSecretField } from "./secrets.ts";
import { refuse } from "./state.ts";

/** Inputs that have no text to type into, with the format that each takes. */
const FORMATS: Record<string, string> = {
  date: "YYYY-MM-DD",
  time: "HH:MM or HH:MM:SS, with 24 hours",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  month: "YYYY-MM",
  week: "YYYY-Www",
  color: "#rrggbb",
  range: "a number",
};
const BETTER_COMMANDS: Record<string, string> = { checkbox: "check", radio: "check", file: "upload", select: "select" };
const BUTTON_TYPES = /^(?:button|submit|reset|image|hidden)$/;

export interface Field {
  token: string;
  /** How text gets in: inserted in a "plain" field or an "editor", typed into code "boxes", or "set" as a value. */
  entry: "plain" | "editor" | "boxes" | "set";
  value: string;
  isSecret: boolean;
}

export function takesText(element: Element): boolean {
  if (element instanceof HTMLInputElement)
    return !BUTTON_TYPES.test(element.type) && !(element.type in BETTER_COMMANDS);
  return element instanceof HTMLTextAreaElement || isEditingHost(element) || codeEditorOf(element) !== undefined;
}

/** The field that a target means: itself, its label's control, the editor around it, or the one field inside it. */
export function fieldOf(target: Element): Element {
  const element = target instanceof HTMLLabelElement ? (target.control ?? target) : target;
  const around = closest(element, takesText);
  if (around) return editorInPlaceOf(around) ?? around;
  const inside = fieldsIn(element);
  if (inside[0] && (inside.length === 1 || codeBoxesAround(inside[0]).length === inside.length)) return inside[0];
  return refuse("not_editable", `${describe(element)} takes no text. ${adviceFor(element)}`);
}

function adviceFor(element: Element): string {
  const better = BETTER_COMMANDS[element instanceof HTMLInputElement ? element.type : element.localName];
  if (better) return `Use \`oriel ${better}\`.`;
  if (roleOf(element) === "slider") return "Focus it, then `oriel press` Home, End or the arrow keys.";
  return "`oriel snapshot -i` lists the fields.";
}

function fieldsIn(element: Element): Element[] {
  return queryAll("input, textarea, [contenteditable], .native-edit-context", element).filter(
    (each) => takesText(each) && isRendered(each) && each.getAttribute("aria-hidden") !== "true",
  );
}

/** An editor hides the textarea that it was made from, which keeps the label, and stands right after it. */
function editorInPlaceOf(field: Element): Element | undefined {
  if (field.localName !== "textarea" || isRendered(field) || !field.nextElementSibling) return undefined;
  const editors = fieldsIn(field.nextElementSibling).filter((each) => isEditingHost(each) || codeEditorOf(each));
  return editors.length === 1 ? editors[0] : undefined;
}

/** Checks that a field can take the text, and focuses it. Its content is not touched. */
export function prepareField(target: Element, text: string, options: { force: boolean; appends: boolean }): Field {
  const field = fieldOf(target);
  const isSplitCode = countBoxes(field) > 0 && text.length > 1;
  if (!options.force) {
    if (!isRendered(field)) requireVisible(field);
    requireEnabled(field);
    if (!options.appends && field.localName === "textarea" && !codeEditorOf(field) && isKeySink(field))
      refuse("not_editable", `${describe(field)} only passes keys on, as in a terminal. Use \`oriel type\`.`, "brief");
    if (isSplitCode) requireRoom(field, text.length, countBoxes(field));
    else requireFit(field, text, options.appends);
  }
  focus(field);
  // Pages also lock and unlock fields when they get the focus.
  if (!options.force) requireEnabled(field);
  if (isReadOnly(field)) refuse("not_editable", `${describe(field)} is read-only. If it opens a picker, click it.`);
  requireFocus(field);

  const isNative = (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && !codeEditorOf(field);
  const isSet = field instanceof HTMLInputElement && field.type in FORMATS;
  const entry = isSplitCode ? "boxes" : isSet ? "set" : isNative ? "plain" : "editor";
  if (entry === "plain" && !options.appends) selectContent(field);
  return { token: describe(field), entry, value: readField(field, isSplitCode), isSecret: isSecretField(field) };
}

function requireFit(field: Element, text: string, appends: boolean): void {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  if (field.maxLength >= 0) requireRoom(field, text.length + (appends ? field.value.length : 0), field.maxLength);
  if (!(field instanceof HTMLInputElement) || appends) return;
  if (/[\r\n]/.test(text))
    refuse(
      "invalid_value",
      `${describe(field)} holds one line, and the text has a line break. To submit, use \`oriel press Enter\`.`,
    );
  if (!(field.type in FORMATS) && field.type !== "number") return;

  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = text;
  const isKept =
    field.type === "range"
      ? text !== "" && Number(trial.value) === Number(text)
      : field.type === "color"
        ? /^#[\da-f]{6}$/i.test(text)
        : trial.value !== "" || text === "";
  if (isKept) return;
  const limits =
    field.type === "range" ? ` from ${field.min || 0} to ${field.max || 100}, in steps of ${field.step || 1}` : "";
  const given = isSecretField(field) ? "that" : quote(text, 80);
  refuse("invalid_value", `${describe(field)} takes ${FORMATS[field.type] ?? "a number"}${limits}, not ${given}.`);
}

function requireRoom(field: Element, needed: number, room: number): void {
  if (needed > room)
    refuse("invalid_value", `${describe(field)} holds ${count(room, "character")} at most, not ${needed}.`);
}

export function focus(element: Element): void {
  (element as HTMLElement & { scrollIntoViewIfNeeded(): void }).scrollIntoViewIfNeeded();
  (element as HTMLElement).focus({ preventScroll: true });
}

/** Keys go to whatever has the focus, so typing without it would write somewhere else. */
export function requireFocus(element: Element): void {
  const focused = focusedElement();
  if (contains(element, focused)) return;
  const holder = focused && focused !== document.body ? `: ${describe(focused)} keeps it` : "";
  refuse(
    "covered",
    `${describe(element)} does not take the focus${holder}. If a dialog is open, close it first.`,
    "brief",
  );
}

export function readField(field: Element, isSplitCode: boolean): string {
  return isSplitCode
    ? boxesFrom(field).reduce((code, { value }) => code + value, "")
    : (contentValue(field, roleOf(field)) ?? "");
}

function boxesFrom(first: Element): HTMLInputElement[] {
  const boxes = codeBoxesAround(first);
  return boxes.slice(boxes.indexOf(first as HTMLInputElement));
}

export function countBoxes(first: Element): number {
  return boxesFrom(first).length;
}

/** Focuses one box of a split code, and returns what it holds. */
export function selectBox(first: Element, index: number): string | undefined {
  const box = boxesFrom(first)[index];
  box?.focus();
  box?.select();
  return box?.value;
}

/** Sets a date, colour or range as its picker would. Our world's setter bypasses React's, so React sees a change. */
export function setValue(field: Element, value: string): void {
  (field as HTMLInputElement).value = value;
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

export function selectContent(field: Element): void {
  (field as HTMLInputElement | HTMLTextAreaElement).select();
}

/**
 * In a block editor, "select all" takes the whole document if the block is already selected, or is empty.
 * This drops the selection, and returns whether there is anything to select.
 */
export function readyToSelectAll(editor: Element): boolean {
  if (!isEditingHost(editor)) return true;
  const selection = getSelection();
  if (selection && !selection.isCollapsed) selection.collapseToEnd();
  return readField(editor, false) !== "" || editor.querySelector("img, table, hr, iframe, video") !== null;
}

/** Editors take a paste whole, where typing would close brackets and indent. False if none handled it. */
export function offerPaste(field: Element, text: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return !field.dispatchEvent(
    new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

/** What an editor would put on the clipboard. Code editors render only the lines in view, but copy all that is selected. */
export function offerCopy(field: Element): string | undefined {
  const clipboardData = new DataTransfer();
  field.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  // An older editor puts it in its hidden input instead, for the browser to copy from there.
  return clipboardData.getData("text/plain") || (field as Partial<HTMLTextAreaElement>).value || undefined;
}

/** A secret that the page itself displays, such as a demo's password, need not be hidden in replies. */
export function pageDisplays(text: string): boolean {
  return (document.body?.innerText ?? "").toLowerCase().includes(text.toLowerCase());
}
