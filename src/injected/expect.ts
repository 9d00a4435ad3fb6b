// What `expect` reads, beyond what `get` and `is` do.

import { quote } from "../protocol/wording.ts";
import { queryAll } from "./core/dom.ts";
import { isSecretField } from "./core/secrets.ts";
import { refuse } from "./core/state.ts";

const WEIGHTS: Record<string, string> = { normal: "400", bold: "700" };
const DECIMAL = /(-?\d*\.?\d+)/;
const TOLERANCE = 0.005;

/** Whether a target is a secret field, its label, or a wrapper around one. */
export function holdsSecret(target: Element): boolean {
  const element = target instanceof HTMLLabelElement ? (target.control ?? target) : target;
  return [element, ...queryAll("input", element)].some(isSecretField);
}

/** The computed value, and whether it is the wanted one, however that is spelt: `red`, `#f00`, `0`, `bold`. */
export function compareStyle(element: Element, property: string, wanted: string): { actual: string; pass: boolean } {
  if (!CSS.supports(property, "inherit")) refuse("usage", `${quote(property, 80)} is not a CSS property.`);
  if (!CSS.supports(property, wanted)) refuse("usage", `${quote(wanted, 80)} is not a value of ${property}.`);
  const actual = getComputedStyle(element).getPropertyValue(property).trim();
  return { actual, pass: isNearlySame(normalize(property, actual), normalize(property, wanted)) };
}

function normalize(property: string, value: string): string {
  if (property === "font-weight") return WEIGHTS[value] ?? value;
  const { style } = document.createElementNS("http://www.w3.org/1999/xhtml", "div");
  style.setProperty(property, value);
  const written = style.getPropertyValue(property) || value;
  const brush =
    CSS.supports("color", written) &&
    !/^(?:currentcolor|inherit|initial|unset|revert)|var\(/.test(written) &&
    new OffscreenCanvas(1, 1).getContext("2d");
  if (!brush) return written;
  brush.fillStyle = written;
  return brush.fillStyle;
}

/** Layout gives fractions such as 33.3281px, which nobody writes out. */
function isNearlySame(actual: string, wanted: string): boolean {
  if (actual.startsWith("#")) return actual === wanted;
  const [own, theirs] = [actual.split(DECIMAL), wanted.split(DECIMAL)];
  const isClose = (part: string, index: number): boolean =>
    index % 2 === 0 ? part === theirs[index] : Math.abs(Number(part) - Number(theirs[index])) < TOLERANCE;
  return own.length === theirs.length && own.every(isClose);
}
