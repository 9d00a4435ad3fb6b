// Loaded while a workflow is being recorded. It names elements, and tells the daemon what a person does.

import { closest, focusedElement } from "./core/dom.ts";
import { readField } from "./core/fields.ts";
import { codeBoxesAround } from "./core/secrets.ts";
import { send } from "./core/state.ts";
import { type Durable, durable, secretNameOf } from "./record/durable.ts";
import { isClickable } from "./view/clickables.ts";
import { isControl, isEditingHost, isFormField, roleOf } from "./view/roles.ts";

export { durable };

/** One thing that a person did, as the command that does it. */
export interface Gesture {
  command: "click" | "dblclick" | "fill" | "select" | "check" | "uncheck" | "upload" | "press";
  input: Record<string, unknown>;
  element?: Durable;
}

export function focusedSecretName(): string | undefined {
  const focused = focusedElement();
  return focused && focused !== document.body ? secretNameOf(focused) : undefined;
}

let watching: AbortController | undefined;

function tell(command: Gesture["command"], element: Durable | undefined, input: Gesture["input"] = {}): void {
  send("gesture", { command, element, input } satisfies Gesture);
}

function targetOf(event: Event): Element | undefined {
  return event.composedPath().find((node) => node instanceof Element);
}

/** Its `input` event says more than the click does. */
function reportsItself(element: Element): boolean {
  const control = element instanceof HTMLLabelElement ? element.control : element;
  return (
    control?.matches("select, select *, input:is([type=checkbox], [type=radio], [type=file], [type=range])") === true
  );
}

let lastPressed: Durable | undefined;

/** The element is named on the press, before the page can react. */
function onPress(event: PointerEvent): void {
  const hit = targetOf(event);
  const control = closest(hit, (each) => isControl(each) || each.matches("label, summary") || isClickable(each));
  const element = control ?? hit;
  lastPressed = undefined;
  if (!element || reportsItself(element) || element.matches("html, body")) return;
  const named = durable(element);
  const button = ["left", "middle", "right"][event.button];
  const click = (): void => {
    lastPressed = named;
    tell("click", named, button === "left" ? {} : { button });
  };
  if (control) click();
  else ifClickHasEffect(click);
}

/** A click on plain text counts only if the page changes or leaves because of it. */
function ifClickHasEffect(onEffect: () => void): void {
  const over = new AbortController();
  const settle = (): void => {
    over.abort();
    onEffect();
  };
  const observer = new MutationObserver(settle);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  over.signal.addEventListener("abort", () => observer.disconnect());
  const { signal } = over;
  navigation.addEventListener("navigate", settle, { signal });
  for (const type of ["click", "pointercancel", "contextmenu"])
    addEventListener(type, () => setTimeout(() => over.abort()), { capture: true, signal });
}

function onInput(event: Event): void {
  const field = closest(targetOf(event), (each) => isFormField(each) || isEditingHost(each));
  if (!field) return;
  if (field instanceof HTMLSelectElement) {
    tell("select", durable(field), { values: [...field.selectedOptions].map(({ label }) => label) });
  } else if (field instanceof HTMLInputElement && /^(checkbox|radio)$/.test(field.type)) {
    tell(field.checked ? "check" : "uncheck", durable(field));
  } else if (field instanceof HTMLInputElement && field.files) {
    tell("upload", durable(field), { files: [...field.files].map(({ name }) => name) });
  } else {
    const [firstBox] = codeBoxesAround(field);
    tell("fill", durable(firstBox ?? field), { text: readField(firstBox ?? field, firstBox !== undefined) });
  }
}

/** Keys that edit a field show in its value. The others are recorded as they are. */
function onKey(event: KeyboardEvent): void {
  const focused = targetOf(event);
  const { key } = event;
  if (!focused || event.isComposing || /^(Tab|Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Unidentified)$/.test(key))
    return;
  const isField =
    focused.matches("select, textarea, input:not([type=submit], [type=button])") || isEditingHost(focused);
  const picksOption = /^Arrow(Up|Down)$/.test(key) && /^(combobox|searchbox)$/.test(roleOf(focused) ?? "");
  if (isField && key !== "Enter" && key !== "Escape" && !picksOption) return;
  if (focused instanceof HTMLSelectElement) return;
  const held = { Control: event.ctrlKey, Alt: event.altKey, Meta: event.metaKey, Shift: event.shiftKey };
  const chord = [
    ...Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : [])),
    key === " " ? "Space" : key,
  ];
  tell("press", focused.matches("html, body") ? undefined : durable(focused), { key: chord.join("+") });
}

export function watch(): void {
  stopWatching();
  watching = new AbortController();
  const options = { capture: true, signal: watching.signal };
  const on = <Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void): void =>
    addEventListener(type, (event) => event.isTrusted && listener(event as never), options);
  on("pointerdown", onPress);
  on("dblclick", () => lastPressed && tell("dblclick", lastPressed));
  on("input", onInput);
  on("keydown", onKey);
}

export function stopWatching(): void {
  watching?.abort();
}
