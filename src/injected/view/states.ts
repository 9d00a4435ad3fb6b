import { count, MASK, quote } from "../../protocol/wording.ts";
import { closestMatch, focusedElement, isOffPage } from "../core/dom.ts";
import { memoize } from "../core/memo.ts";
import { isSecretField } from "../core/secrets.ts";
import { isFieldRole, isFormField } from "./roles.ts";
import { contentValue } from "./values.ts";

const LONGEST_VALUE = 500;
const MOST_OPTIONS = 12;
/** Inputs whose role does not say what they take. */
const TYPES_WORTH_NAMING = new Set(["date", "time", "datetime-local", "month", "week", "color", "file"]);

export function isDisabled(element: Element): boolean {
  return element.matches(":disabled") || closestMatch(element, '[aria-disabled="true"]') !== undefined;
}

/** Nothing for an element that cannot be checked. */
export function checkedStateOf(element: Element): boolean | "mixed" | undefined {
  if (element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio")) {
    return element.indeterminate && element.type === "checkbox" ? "mixed" : element.checked;
  }
  const checked = element.getAttribute("aria-checked");
  if (checked !== null) return checked === "mixed" ? checked : checked === "true";
  return /checkbox|radio$|switch/.test(element.getAttribute("role") ?? "") ? false : undefined;
}

export function isReadOnly(element: Element): boolean {
  return element.getAttribute("aria-readonly") === "true" || (isFormField(element) && element.hasAttribute("readonly"));
}

const focusIn = memoize((_: Document) => focusedElement());

/** What follows a control's name in the view, with a space before each part. */
export function stateOf(element: Element, role: string): string {
  // Most controls on a long page are bare links and buttons.
  const attributes = element.getAttributeNames();
  const hasAria = attributes.some((name) => name.startsWith("aria-"));
  const focused = element === focusIn(document) ? " focused" : "";
  const styled = attributes.includes("class") ? styledState(element, role) : "";
  if (role === "link" && !hasAria) return styled + focused;
  if (role === "button" && !hasAria && element.localName === "button")
    return isDisabled(element) ? " disabled" : styled + focused;
  if (role === "scrollable") return scrollState(element);
  const words = [
    element instanceof HTMLInputElement && TYPES_WORTH_NAMING.has(element.type) && `type=${element.type}`,
    valueState(element, role),
    { true: "checked", false: "", mixed: "mixed", undefined: "" }[`${checkedStateOf(element)}`],
    element.localName === "summary" &&
      !element.hasAttribute("aria-expanded") &&
      (element.parentElement?.hasAttribute("open") ? "expanded" : "collapsed"),
    ...(hasAria ? ariaStates(element) : []),
    isDisabled(element) && "disabled",
    isReadOnly(element) && "readonly",
    role === "textbox" && element.localName === "input" && isOffPage(element) && "off-page",
    (element.matches(":required") || element.getAttribute("aria-required") === "true") && "required",
    invalidState(element),
    element instanceof HTMLSelectElement && optionsState(element),
    role === "combobox" && element instanceof HTMLInputElement && element.list !== null && optionsState(element.list),
  ];
  return words.reduce<string>((state, word) => (word ? `${state} ${word}` : state), "") + styled + focused;
}

const STATE_CLASS = /(?:^|\s)(?:is-)?(active|selected|checked|current|disabled)(?:\s|$)/;
const DECLARES_STATE =
  "input, select, textarea, [aria-selected], [aria-checked], [aria-pressed], [aria-current], [aria-expanded], [aria-disabled], :disabled";

/** Many tabs, menus and toggles tell their state only by a class. */
function styledState(element: Element, role: string): string {
  const word = STATE_CLASS.exec(element.getAttribute("class") ?? "")?.[1];
  return word && !isFieldRole(role) && !element.matches(DECLARES_STATE) ? ` ${word}` : "";
}

function valueState(element: Element, role: string): string | undefined {
  const value = isFieldRole(role) || isFormField(element) ? contentValue(element, role) : undefined;
  if (!value) return undefined;
  if (isSecretField(element)) return `= ${MASK}`;
  if ((role === "spinbutton" || role === "slider") && /^-?[\d.]+$/.test(value)) return `= ${value}`;
  return `= ${quote(value, LONGEST_VALUE)}${value.length > LONGEST_VALUE ? ` (${count(value.length, "character")})` : ""}`;
}

function ariaStates(element: Element): (string | false)[] {
  const aria = (name: string): string | null => element.getAttribute(`aria-${name}`);
  const sort = aria("sort");
  return [
    aria("expanded") === "true" ? "expanded" : aria("expanded") === "false" && "collapsed",
    aria("pressed") === "true" ? "pressed" : aria("pressed") === "mixed" && "mixed",
    aria("selected") === "true" && "selected",
    (aria("current") || "false") !== "false" && "current",
    aria("busy") === "true" && "busy",
    (sort === "ascending" || sort === "descending") && `sorted ${sort}`,
  ];
}

function invalidState(element: Element): string | false {
  if (isFormField(element) && element.matches(":user-invalid")) {
    return isSecretField(element) ? "invalid" : `invalid=${quote(element.validationMessage, 120)}`;
  }
  return (element.getAttribute("aria-invalid") || "false") !== "false" && "invalid";
}

function optionsState({ options }: HTMLSelectElement | HTMLDataListElement): string {
  const shown = Array.from({ length: Math.min(options.length, MOST_OPTIONS) }, (_, index) =>
    quote(textOfOption(options[index] as HTMLOptionElement), 60),
  );
  const rest = options.length - shown.length;
  return `options: ${shown.join(" ") || "none"}${rest > 0 ? ` and ${count(rest, "more", "more")}` : ""}`;
}

/** A suggestion puts its value in the field, whatever its label says. */
function textOfOption(option: HTMLOptionElement): string {
  return option.parentElement instanceof HTMLDataListElement ? option.value : option.label;
}

function scrollState({ scrollTop, scrollHeight, clientHeight }: Element): string {
  return ` at ${Math.round((100 * Math.abs(scrollTop)) / Math.max(1, scrollHeight - clientHeight))}%`;
}
