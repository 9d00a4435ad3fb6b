// Runs in each document of a tab while a person holds it, and tells the daemon what a screencast cannot.

import { chordOf, isPlainKey } from "../window/chord.ts";
import { focusedElement, queryAll } from "./core/dom.ts";
import { offerPaste } from "./core/fields.ts";
import { codeBoxesAround, isSecretField } from "./core/secrets.ts";
import { watchControls } from "./person/controls.ts";
import { watchCursor } from "./person/cursor.ts";
import { type Ears, earsUntil, subjectOf } from "./person/listen.ts";
import { HOOK_EVENTS, tell } from "./person/messages.ts";

import { watchScrolling } from "./person/scrolling.ts";

export { choose, describeOpenControl } from "./person/controls.ts";
export { scrollToShare } from "./person/scrolling.ts";

let attending: AbortController | undefined;

export function attend(isStreamed: boolean): void {
  attending?.abort();
  attending = new AbortController();
  const { signal } = attending;
  const ears = earsUntil(signal);
  watchSecrets(ears);
  if (window === top) watchTitle(ears, signal);
  if (!isStreamed) return;
  if (window === top) watchScrolling(ears, signal);
  watchControls(ears);
  watchCursor(ears);
  watchCopying(ears);
  watchFreeKeys(ears);
  const ask = (event: Event): void => tell({ type: "permission", name: String((event as CustomEvent).detail) });
  addEventListener(HOOK_EVENTS.asked, ask, { signal });
  const copy = (event: Event): void => {
    if (navigator.userActivation.isActive) tell({ type: "copy", text: String((event as CustomEvent).detail) });
  };
  addEventListener(HOOK_EVENTS.copied, copy, { signal });
}

export function leave(): void {
  attending?.abort();
  dispatchEvent(new Event(HOOK_EVENTS.left));
}

export function resumeAfterPermission(name: string): void {
  dispatchEvent(new Event(`${HOOK_EVENTS.answered}-${name}`));
}

/** Whether the page took the paste itself. */
export function paste(text: string): boolean {
  const focused = focusedElement() ?? document.documentElement;
  if (isSecretField(focused)) tell({ type: "secret", value: text, isFinished: true });
  return offerPaste(focused, text);
}

/** For fields that were out of sight while the person typed in them. */
export function tellSecrets(): void {
  for (const field of queryAll("input").filter(isSecretField))
    tell({ type: "secret", value: (field as HTMLInputElement).value, isFinished: true });
}

export function seek(text: string, isBackwards: boolean): boolean {
  const searchable = window as unknown as { find(...args: [string, boolean, boolean, boolean]): boolean };
  const [matchesCase, wraps] = [text !== text.toLowerCase(), true];
  // A field that kept the focus would swallow the keys for the next match.
  (focusedElement() as HTMLElement | undefined)?.blur();
  return searchable.find(text, matchesCase, isBackwards, wraps);
}

/** What the ad blocker's general rules are looked up by. */
export function namesInPage(): { ids: string[]; classes: string[] } {
  const elements = [...document.querySelectorAll("[id], [class]")];
  return {
    ids: [...new Set(elements.flatMap((element) => element.getAttribute("id") ?? []))],
    classes: [...new Set(elements.flatMap(({ classList }) => [...classList]))],
  };
}

export function addStyles(styles: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  document.adoptedStyleSheets.push(sheet);
}

function watchSecrets({ early }: Ears): void {
  const unseen = new WeakSet<Element>();
  early("input", (event) => {
    const host = subjectOf(event);
    if (!host || host.matches("input, select, textarea, :read-write") || unseen.has(host)) return;
    unseen.add(host);
    tell({ type: "unseen" });
  });
  let last: { field: Element; value: string } | undefined;
  for (const type of ["input", "change"] as const) {
    early(type, (event) => {
      const field = subjectOf(event);
      if (!(field instanceof HTMLInputElement && isSecretField(field))) return;
      const boxes = codeBoxesAround(field);
      const value = boxes.length > 0 ? boxes.map((box) => box.value).join("") : field.value;
      const [first = field] = boxes;
      // A change event does not leave a shadow root, so typing in the next field finishes the last.
      if (last && last.field !== first) tell({ type: "secret", value: last.value, isFinished: true });
      last = { field: first, value };
      tell({ type: "secret", value, isFinished: type === "change" });
    });
  }
  // The page may read the field and empty it at this key, with no change event.
  early("keydown", (event) => {
    const field = subjectOf(event);
    if (event.key === "Enter" && field instanceof HTMLInputElement && isSecretField(field))
      tell({ type: "secret", value: field.value, isFinished: true });
  });
}

function watchTitle({ early }: Ears, signal: AbortSignal): void {
  let told: string | undefined;
  const check = (): void => {
    if (document.title !== told) tell({ type: "title", title: document.title });
    told = document.title;
  };
  const observer = new MutationObserver(check);
  const watch = (): void => {
    if (document.head) observer.observe(document.head, { subtree: true, childList: true, characterData: true });
    check();
  };
  watch();
  early("DOMContentLoaded", watch);
  signal.addEventListener("abort", () => observer.disconnect());
}

function watchCopying({ late }: Ears): void {
  for (const type of ["copy", "cut"] as const) {
    late(type, (event) => {
      const field = focusedElement();
      if (!event.isTrusted || (field instanceof HTMLInputElement && field.type === "password")) return;
      const text = event.defaultPrevented ? event.clipboardData?.getData("text/plain") : String(getSelection());
      if (text) tell({ type: "copy", text });
    });
  }
}

function watchFreeKeys({ late }: Ears): void {
  late("keydown", (event) => {
    const isFree = focusedElement()?.matches(":is(body, a, button, summary):read-only") ?? true;
    if (event.isTrusted && isFree && isPlainKey(event) && !event.defaultPrevented)
      tell({ type: "key", chord: chordOf(event) });
  });
}
