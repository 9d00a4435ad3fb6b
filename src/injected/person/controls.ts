import { setValue } from "../core/fields.ts";
import { describe } from "../view/tokens.ts";
import { type Ears, subjectOf } from "./listen.ts";
import { tell } from "./messages.ts";

// A select's list, and an input's picker or suggestions, are windows of their own, which a screencast leaves out.

const SUGGESTING_TYPES = ["text", "search", "url", "tel", "email"];
const PICKER_TYPES = ["color", "date", "datetime-local", "month", "week", "time"];
const PICKER_ATTRIBUTES = ["min", "max", "step"];
/** The width of the icon at the end of a field, in ems. The rest of the field is for typing. */
const ICON_EMS = 1.7;

let openControl: HTMLSelectElement | HTMLInputElement | undefined;
let offered: HTMLOptionElement[] = [];

export function watchControls({ late }: Ears): void {
  late("mousedown", (event) => {
    const subject = subjectOf(event);
    if (event.isTrusted && event.button === 0 && isDropDown(subject)) replace(event, subject);
  });
  late("click", (event) => {
    const subject = subjectOf(event);
    if ((hasPicker(subject) || hasSuggestions(subject)) && (subject.type === "color" || isOnIcon(event, subject)))
      replace(event, subject);
  });
  late("keydown", (event) => {
    const subject = subjectOf(event);
    const opens = event.key === " " || event.key === "F4" || (event.altKey && /^Arrow(?:Up|Down)$/.test(event.key));
    if (!event.isTrusted) return;
    const isOpened =
      (isDropDown(subject) && (opens || event.key === "Enter")) ||
      (hasPicker(subject) && opens) ||
      (hasSuggestions(subject) && event.key === "ArrowDown");
    if (isOpened) replace(event, subject);
  });
}

function isDropDown(element: Element | undefined): element is HTMLSelectElement {
  if (!(element instanceof HTMLSelectElement) || element.multiple || element.size > 1) return false;
  // A select that the page has restyled draws its list in the page.
  return !element.matches(":disabled") && getComputedStyle(element, "::picker(select)").appearance !== "base-select";
}

function isOpenInput(element: Element | undefined): element is HTMLInputElement {
  return element instanceof HTMLInputElement && !element.readOnly && !element.matches(":disabled");
}

function hasPicker(element: Element | undefined): element is HTMLInputElement {
  return isOpenInput(element) && PICKER_TYPES.includes(element.type);
}

function hasSuggestions(element: Element | undefined): element is HTMLInputElement {
  return isOpenInput(element) && SUGGESTING_TYPES.includes(element.type) && suggestionsFor(element).length > 0;
}

/** The options of its datalist that hold what has been typed. */
function suggestionsFor({ list, value: typed }: HTMLInputElement): HTMLOptionElement[] {
  return [...(list?.options ?? [])].filter(
    ({ value, label, disabled }) => !disabled && `${value}\n${label}`.toLowerCase().includes(typed.toLowerCase()),
  );
}

function isOnIcon({ clientX, detail }: MouseEvent, input: HTMLInputElement): boolean {
  const { left, right } = input.getBoundingClientRect();
  const { direction, fontSize, paddingInlineEnd, borderInlineEndWidth } = getComputedStyle(input);
  const fromEnd = direction === "rtl" ? clientX - left : right - clientX;
  const reach =
    Number.parseFloat(fontSize) * ICON_EMS +
    Number.parseFloat(paddingInlineEnd) +
    Number.parseFloat(borderInlineEndWidth);
  return detail > 0 && fromEnd >= 0 && fromEnd <= reach;
}

function replace(event: Event, control: HTMLSelectElement | HTMLInputElement): void {
  if (event.defaultPrevented || !navigator.userActivation.isActive) return;
  event.preventDefault();
  control.focus();
  openControl = control;
  if (control instanceof HTMLInputElement && PICKER_TYPES.includes(control.type)) {
    const limits = PICKER_ATTRIBUTES.filter((name) => control.hasAttribute(name));
    const attributes = Object.fromEntries(limits.map((name) => [name, control.getAttribute(name) ?? ""]));
    const { type, value } = control;
    tell({ type: "control", prompt: { kind: "picker", attributes: { type, value, ...attributes } } });
    return;
  }
  const isSelect = control instanceof HTMLSelectElement;
  offered = isSelect
    ? [...control.options].filter((option) => getComputedStyle(option).display !== "none")
    : suggestionsFor(control);
  // A click on the arrow leaves the field with no caret to type at.
  if (!isSelect && event instanceof MouseEvent) control.select();
  const choices = offered.map((option) => ({
    label: isSelect ? option.label : [...new Set([option.value, option.label])].join(" ").trim(),
    group: option.closest("optgroup")?.label ?? "",
    isDisabled: option.matches(":disabled"),
  }));
  const selected = isSelect ? offered.findIndex((option) => option.selected) : 0;
  tell({ type: "control", prompt: { kind: "select", choices, selected } });
}

export function describeOpenControl(): string {
  return describe(openControl as Element);
}

/** `answer` is a picker's value, or the number of a choice. */
export function choose(answer: string): void {
  const option = offered[Number(answer)];
  if (openControl instanceof HTMLInputElement) {
    const value = PICKER_TYPES.includes(openControl.type) ? answer : option?.value;
    if (value !== undefined && openControl.value !== value) setValue(openControl, value);
    return;
  }
  if (!openControl || !option || option.selected) return;
  // Not by value, which two options may share.
  option.selected = true;
  for (const type of ["input", "change"]) openControl.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}
