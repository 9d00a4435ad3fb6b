import { count, oneLine, quote } from "../../protocol/wording.ts";
import { requireEnabled, requireVisible } from "../core/aim.ts";
import { closest, contains, isRendered, parentOf, queryAll } from "../core/dom.ts";
import { focus, takesText } from "../core/fields.ts";
import { isVisible } from "../core/labels.ts";
import { refuse } from "../core/state.ts";
import { contentOf } from "../view/content.ts";
import { nameOf } from "../view/names.ts";
import { roleOf } from "../view/roles.ts";
import { isDisabled, isReadOnly } from "../view/states.ts";
import { describe } from "../view/tokens.ts";
import { contentValue } from "../view/values.ts";

const MOST_LISTED = 30;
const OPTION = '[role="option"]';
const CHOOSERS = 'select, [role="combobox"], [role="listbox"], [aria-haspopup="listbox"]';

export interface Chooser {
  token: string;
  /** What to click to open it. */
  opener: string;
  kind: "select" | "listbox" | "combobox";
  /** It filters its options by what is typed. */
  isSearchable: boolean;
  typed: string;
}

/** The select, combobox or list box that a target is, labels or holds. */
export function inspectChooser(target: Element): Chooser {
  const element = target instanceof HTMLLabelElement ? (target.control ?? target) : target;
  const inside = queryAll(CHOOSERS, element).filter(isVisible);
  const chooser = closest(element, (each) => each.matches(CHOOSERS)) ?? (inside.length === 1 ? inside[0] : undefined);
  if (!chooser && takesText(element)) refuse("wrong_element", `${describe(element)} takes text. Use \`oriel fill\`.`);
  if (!chooser)
    refuse(
      "wrong_element",
      `${describe(target)} is not a select, combobox or list box. Click it, then click an option.`,
    );
  const kind = chooser instanceof HTMLSelectElement ? "select" : roleOf(chooser) === "listbox" ? "listbox" : "combobox";
  const isSearchable = takesText(chooser) && !isReadOnly(chooser);
  return {
    token: describe(chooser),
    // A transparent input only holds the focus for the box that is drawn around it.
    opener: describe(getComputedStyle(chooser).opacity === "0" ? (parentOf(chooser) ?? chooser) : chooser),
    kind,
    isSearchable,
    typed: isSearchable ? (contentValue(chooser, "combobox") ?? "") : "",
  };
}

function labelOf(option: Element): string {
  return option instanceof HTMLOptionElement ? oneLine(option.label) : nameOf(option, "option");
}

/** The label comes first, as that is what a snapshot shows; then the value; then the label in any case. */
function match(options: Element[], wanted: string): Element | undefined {
  const label = oneLine(wanted);
  const tests: ((option: Element) => boolean)[] = [
    (option) => labelOf(option) === label,
    (option) => (option instanceof HTMLOptionElement ? option.value : option.getAttribute("data-value")) === wanted,
    (option) => labelOf(option).toLowerCase() === label.toLowerCase(),
  ];
  for (const test of tests) {
    const matches = options.filter(test);
    if (matches.length > 0) return matches.find((option) => !isDisabled(option)) ?? matches[0];
  }
  return undefined;
}

function noSuchOption(chooser: Element, options: Element[], wanted: string): string {
  const labels = options.map(labelOf);
  const isNear = (label: string): number => Number(label.toLowerCase().includes(wanted.toLowerCase().slice(0, 3)));
  const listed =
    labels.length > MOST_LISTED ? labels.toSorted((a, b) => isNear(b) - isNear(a)).slice(0, MOST_LISTED) : labels;
  const rest = labels.length > listed.length ? ` and ${count(labels.length - listed.length, "more", "more")}` : "";
  const own = nameOf(chooser, "combobox");
  const name = own ? `${roleOf(chooser)} ${quote(own, 60)}` : `the ${roleOf(chooser)}`;
  return `${name} has no option ${quote(wanted, 80)}. It offers: ${listed.map((label) => quote(label, 60)).join(" ") || "none"}${rest}`;
}

/** Chooses in a native select, as its list would. Returns the values that it should now have. */
export function chooseNative(element: Element, wanted: string[], force: boolean): string[] {
  const select = element as HTMLSelectElement;
  if (!force) {
    requireVisible(select);
    requireEnabled(select);
  }
  if (wanted.length > 1 && !select.multiple)
    refuse("invalid_value", `${describe(select)} takes one option, not ${wanted.length}.`);
  const options = [...select.options];
  const chosen = wanted.map((text) => {
    // Options often arrive after the select does.
    const option = match(options, text) ?? refuse("invalid_value", noSuchOption(select, options, text), "brief");
    return option.matches(":disabled") && !force
      ? refuse("disabled", `the option ${quote(labelOf(option), 80)} is disabled.`)
      : option;
  });
  focus(select);
  for (const option of options) option.selected = chosen.includes(option);
  const values = selectedValues(select);
  select.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  select.dispatchEvent(new Event("change", { bubbles: true }));
  return values;
}

export function selectedValues(select: Element): string[] {
  return [...(select as HTMLSelectElement).selectedOptions].map(({ value }) => value);
}

function namedLists(chooser: Element): Element[] {
  const ids = `${chooser.getAttribute("aria-controls") ?? ""} ${chooser.getAttribute("aria-owns") ?? ""}`
    .split(" ")
    .filter(Boolean);
  return ids.flatMap((id) => (chooser.getRootNode() as Document).getElementById(id) ?? []);
}

/** The options that an ARIA widget is showing. */
function shownOptions(chooser: Element): Element[] {
  const named = namedLists(chooser);
  const lists = roleOf(chooser) === "listbox" ? [chooser] : named.length > 0 ? named : [document];
  return lists.flatMap((list) => optionsIn(list)).filter(isVisible);
}

/** A web component's list holds only a slot, and the options are its host's children. */
function optionsIn(list: Document | Element): Element[] {
  const slots = queryAll("slot", list) as HTMLSlotElement[];
  const slotted = slots.flatMap((slot) => slot.assignedElements({ flatten: true }));
  const found = [list, ...slotted].flatMap((part) => queryAll(OPTION, part));
  return [...new Set([...slotted.filter((each) => each.matches(OPTION)), ...found])];
}

export function isOpen(chooser: Element): boolean {
  const expanded = chooser.getAttribute("aria-expanded");
  if (expanded === null) return shownOptions(chooser).length > 0;
  // Some widgets go on saying that they are open once their list is hidden. A field may hide a list that is empty.
  const lists = takesText(chooser) ? [] : namedLists(chooser);
  return expanded === "true" && (lists.length === 0 || lists.some(isRendered));
}

export type Offer = { token: string; label: string; isSelected: boolean } | { missing: string };

export function findOption(chooser: Element, wanted: string): Offer {
  const options = shownOptions(chooser);
  const option = match(options, wanted);
  if (!option) return { missing: noSuchOption(chooser, options, wanted) };
  const isMultiple = closest(option, (each) => each.ariaMultiSelectable === "true") !== undefined;
  return {
    token: describe(option),
    label: labelOf(option),
    isSelected: isMultiple && option.getAttribute("aria-selected") === "true",
  };
}

const DEEPEST_WRAPPER = 3;

/** Whether an ARIA widget has taken an option: as its value, as a chip beside it, or by marking it. */
export function hasCommitted(chooser: Element, label: string): boolean {
  const shows = (text = ""): boolean => text !== "" && text.toLowerCase().includes(label.toLowerCase());
  const offered = shownOptions(chooser);
  const marked = offered.filter((option) => option.getAttribute("aria-selected") === "true");
  if (roleOf(chooser) === "listbox") return marked.some((option) => labelOf(option) === label);
  // An option that is still on offer says nothing about the choice.
  const textOf = (part: Element): string =>
    contentOf(part)[offered.some((option) => contains(part, option)) ? "ownText" : "text"];
  const value = contentValue(chooser, "combobox") ?? textOf(chooser);
  // A widget may show a shorter form of its option, such as the name without the address.
  if (shows(value) || (value.length > 1 && label.toLowerCase().includes(value.toLowerCase()) && !isOpen(chooser)))
    return true;
  let wrapper = parentOf(chooser);
  for (
    let level = 0;
    wrapper && level < DEEPEST_WRAPPER && wrapper !== document.body;
    level++, wrapper = parentOf(wrapper)
  ) {
    const isRival = (each: Element): boolean => roleOf(each) !== "listbox" && !contains(each, chooser);
    if ([...wrapper.querySelectorAll(CHOOSERS)].some(isRival)) break;
    if (shows(textOf(wrapper))) return true;
  }
  return false;
}
