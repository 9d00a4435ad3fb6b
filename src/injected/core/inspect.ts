import type { Box } from "../../protocol/markup.ts";
import { clip, MASK } from "../../protocol/wording.ts";
import { contentOf } from "../view/content.ts";
import { isFormField, roleOf } from "../view/roles.ts";
import { checkedStateOf, isDisabled } from "../view/states.ts";
import { describe } from "../view/tokens.ts";
import { contentValue } from "../view/values.ts";
import { forEachChild, isRendered, rootsUnder, shadowOf, uniqueSelector } from "./dom.ts";
import { fieldOf } from "./fields.ts";
import { isSecretField } from "./secrets.ts";
import { refuse } from "./state.ts";

// What `get` and `is` read. Secrets are masked unless `reveal` is set.

const TELLING_STYLES = (
  "display position width height margin padding border border-radius color background-color background-image " +
  "font-family font-size font-weight line-height letter-spacing text-align gap opacity box-shadow transform z-index overflow"
).split(" ");

export function textOf(element: Element): string {
  if (element instanceof HTMLElement && rootsUnder(element).length === 1) return element.innerText.trim();
  return composedText(element)
    .replace(/ *\n\s*/g, "\n")
    .trim();
}

/** `innerText` stops at shadow roots. */
function composedText(element: Element): string {
  if (!isRendered(element)) return "";
  let text = "";
  forEachChild(element, (child) => {
    if (child instanceof Text) text += child.data.replace(/\s+/g, " ");
    else if (child instanceof Element) text += composedText(child);
  });
  return /^(?:inline|contents)/.test(getComputedStyle(element).display) ? text : `\n${text}\n`;
}

export function htmlOf(element: Element, reveal: boolean): string {
  const html = shadowOf(element)
    ? element.getHTML({ shadowRoots: [shadowOf(element) as ShadowRoot] })
    : element.innerHTML;
  if (reveal) return html;
  // React copies what is typed into the value attribute.
  const secretInputs = [...(shadowOf(element) ?? element).querySelectorAll("input[value]")].filter(isSecretField);
  return secretInputs.reduce(
    (safe, { outerHTML }) => safe.replaceAll(outerHTML, () => outerHTML.replace(/ value="[^"]+"/, ` value="${MASK}"`)),
    html,
  );
}

export function fieldValue(target: Element, reveal: boolean): string {
  const element = target instanceof HTMLLabelElement ? (target.control ?? target) : target;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ value }) => value).join(", ");
  const own = contentValue(element, roleOf(element)) ?? (isFormField(element) ? element.value : undefined);
  if (own === undefined) return fieldValue(fieldOf(element), reveal);
  return own && !reveal && isSecretField(element) ? MASK : own;
}

export function attributeOf(element: Element, name: string, reveal: boolean): string | null {
  const value = element.getAttribute(name);
  return value && name.toLowerCase() === "value" && !reveal && isSecretField(element) ? MASK : value;
}

export function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

export function stylesOf(element: Element, names = TELLING_STYLES): Record<string, string> {
  const style = getComputedStyle(element);
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
}

export function isEnabled(element: Element): boolean {
  return !isDisabled(element);
}

/** The checkbox, radio or switch that a target means: itself, its label's control, or the one inside it. */
export function checkableOf(target: Element): Element {
  const element = target.closest("label")?.control ?? target;
  if (checkedStateOf(target) !== undefined) return target;
  if (checkedStateOf(element) !== undefined) return element;
  const inside = [...(shadowOf(target) ?? target).querySelectorAll("input, [role]")].filter(
    (each) => checkedStateOf(each) !== undefined,
  );
  if (inside.length === 1) return inside[0] as Element;
  return refuse("wrong_element", `${describe(target)} is not a checkbox, radio or switch.`);
}

export function isChecked(target: Element): boolean {
  return checkedStateOf(checkableOf(target)) === true;
}

export interface ElementFacts {
  tag: string;
  text: string;
  selector: string;
  attrs: Record<string, string>;
}

export function factsOf(elements: Element[]): ElementFacts[] {
  return elements.map((element) => {
    const names = element.getAttributeNames().filter((name) => name !== "style");
    return {
      tag: element.localName,
      text: clip(contentOf(element).text, 200),
      selector: uniqueSelector(element),
      attrs: Object.fromEntries(names.map((name) => [name, clip(attributeOf(element, name, false) ?? "", 300)])),
    };
  });
}

export function title(): string {
  return document.title;
}
