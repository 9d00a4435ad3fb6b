import { requireEnabled, requireVisible } from "../core/aim.ts";
import { closest, focusedElement, queryAll } from "../core/dom.ts";
import { focus, requireFocus, takesText } from "../core/fields.ts";
import { checkableOf } from "../core/inspect.ts";
import { isSecretField } from "../core/secrets.ts";
import { refuse } from "../core/state.ts";
import { roleOf } from "../view/roles.ts";
import { checkedStateOf } from "../view/states.ts";
import { describe } from "../view/tokens.ts";

export interface Checkable {
  token: string;
  state: boolean | "mixed";
  isRadio: boolean;
}

export function inspectCheckable(target: Element): Checkable {
  const box = checkableOf(target);
  return { token: describe(box), state: checkedStateOf(box) ?? false, isRadio: /radio/.test(roleOf(box) ?? "") };
}

/** Gives an element the focus, or its label's control. Returns the token of the one that has it. */
export function giveFocus(target: Element, force: boolean): string {
  const element = target instanceof HTMLLabelElement ? (target.control ?? target) : target;
  if (!force) {
    requireVisible(element);
    requireEnabled(element);
  }
  focus(element);
  if (focusedElement() !== element && (element as HTMLElement).tabIndex < 0 && !takesText(element)) {
    refuse("wrong_element", `${describe(element)} cannot take the focus. Click it instead.`);
  }
  requireFocus(element);
  return describe(element);
}

/** Whether the target is or holds a field. A canvas terminal, which only listens for keys, does not. */
export function hasField(target: Element): boolean {
  return (
    target instanceof HTMLLabelElement ||
    closest(target, takesText) !== undefined ||
    queryAll("*", target).some(takesText)
  );
}

/** Returns false for a field whose caret only a key can move. */
export function moveCaretToEnd(field: Element): boolean {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) || field.selectionStart === null)
    return false;
  field.setSelectionRange(field.value.length, field.value.length);
  return true;
}

export function inspectFocus(): { takesText: boolean; isSecret: boolean } {
  const focused = focusedElement();
  return {
    takesText: closest(focused, takesText) !== undefined,
    isSecret: focused !== undefined && isSecretField(focused),
  };
}

/** The token of the file input that a target is, labels or holds. Nothing if only a click can tell. */
export function findFileInput(target: Element, force: boolean): string | undefined {
  const element = target.closest("label")?.control ?? target;
  const inputs = element.matches('input[type="file"]') ? [element] : queryAll('input[type="file"]', element);
  const [input] = inputs;
  if (!input || inputs.length > 1) return undefined;
  if (!force) requireEnabled(input);
  return describe(input);
}

export function hrefOf(target: Element): string | undefined {
  return (closest(target, (element) => element.matches("a[href]")) as HTMLAnchorElement | undefined)?.href;
}

export function bringIntoView(element: Element): void {
  requireVisible(element);
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
}
