import { quote } from "../../protocol/wording.ts";
import { forEachChild } from "../core/dom.ts";
import { selectorOf } from "./selector.ts";

export interface Culprit {
  selector: string;
  width: number;
  /** How far it reaches past the viewport. */
  overflow: number;
  /** The style or content that makes it so wide, where that can be told. */
  cause?: string;
}

export interface Overflow {
  overflow: number;
  /** The width that the page was laid out at. On a phone, its viewport meta tag decides that. */
  layoutWidth: number;
  culprits: Culprit[];
  /** Culprits past those that are listed. */
  more: number;
}

interface Sticking {
  element: Element;
  overflow: number;
  cause?: string;
}

const MOST_CULPRITS = 5;
const REPLACED = new Set(["img", "video", "canvas", "iframe", "svg", "embed", "object", "input", "textarea", "select"]);
/** A part of this share of a box's width is what made the box wide. */
const MAIN_SHARE = 0.7;

/** How far the page is wider than the viewport, and the elements at fault, not those that they stretch or push. */
export function measureOverflow(): Overflow {
  const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
  const overflow = scrollWidth - clientWidth;
  const isLeftward = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  const beyond = ({ left, right }: DOMRect): number => (isLeftward ? -(left + scrollX) : right + scrollX - clientWidth);
  const found =
    overflow > 0 ? stickingOut(document.documentElement, beyond, false).sort((a, b) => b.overflow - a.overflow) : [];
  const culprits = found.slice(0, MOST_CULPRITS).map(({ element, overflow: own, cause }) => ({
    selector: selectorOf(element),
    width: Math.round(element.getBoundingClientRect().width),
    overflow: Math.round(own),
    cause,
  }));
  return { overflow, layoutWidth: clientWidth, culprits, more: found.length - culprits.length };
}

/** `isClipped`: an ancestor that is not positioned hides overflow, which only an absolute box escapes. */
function stickingOut(element: Element, beyond: (box: DOMRect) => number, isClipped: boolean): Sticking[] {
  const style = getComputedStyle(element);
  if (style.display === "none" || style.position === "fixed") return [];
  const isPositioned = style.position !== "static" || style.transform !== "none";
  const isHidden = isClipped && style.position !== "absolute";
  // The root's overflow, and the body's in its stead, belongs to the viewport.
  const isRoot =
    element === document.documentElement ||
    (element === document.body && getComputedStyle(document.documentElement).overflowX === "visible");
  const clips =
    !isRoot &&
    style.display !== "inline" &&
    (style.overflowX !== "visible" || /paint|strict|content/.test(style.contain));
  if (isHidden && isPositioned) return [];

  const inside: Sticking[] = [];
  const box = element.getBoundingClientRect();
  let text: Sticking | undefined;
  if (!(clips && isPositioned) && !REPLACED.has(element.localName))
    forEachChild(element, (child) => {
      if (child instanceof Element) for (const each of stickingOut(child, beyond, isHidden || clips)) inside.push(each);
      else if (child instanceof Text && !isHidden && !clips) text ??= stickingText(element, child, beyond);
    });
  if (isHidden) return inside;
  const overflow = beyond(box);
  if (overflow < 0.5 || box.width === 0) {
    // Text with no cause of its own is only pushed along.
    if (text && (text.cause || inside.length === 0)) return [text, ...inside];
    return inside.length > 0 || clips || isRoot ? inside : stickingDecoration(element, box, beyond);
  }

  const cause = causeOf(element, box);
  if (cause) return [{ element, overflow, cause }, ...inside.filter((each) => each.overflow > overflow + 1)];
  const main = [...(text ? [text] : []), ...inside].filter(
    (each) =>
      each.cause &&
      (each.overflow > overflow + 1 || each.element.getBoundingClientRect().width >= box.width * MAIN_SHARE),
  );
  return main.length > 0 ? main : [{ element, overflow }];
}

/** What sticks out of an element and is none of its children was made by CSS. */
function stickingDecoration(element: Element, box: DOMRect, beyond: (box: DOMRect) => number): Sticking[] {
  const excess = element.scrollWidth - element.clientWidth;
  const overflow = beyond(box) + excess;
  const pseudo =
    excess > 0 &&
    overflow >= 1 &&
    ["::before", "::after"].find((name) => getComputedStyle(element, name).content !== "none");
  return pseudo
    ? [{ element, overflow, cause: `its ${pseudo}, of width ${getComputedStyle(element, pseudo).width}` }]
    : [];
}

function stickingText(element: Element, text: Text, beyond: (box: DOMRect) => number): Sticking | undefined {
  if (!text.data.trim()) return undefined;
  const range = document.createRange();
  range.selectNode(text);
  const overflow = beyond(range.getBoundingClientRect());
  if (overflow < 0.5) return undefined;
  const { textWrapMode, whiteSpace } = getComputedStyle(element);
  if (textWrapMode === "nowrap") return { element, overflow, cause: `white-space ${whiteSpace}` };
  const word = text.data.split(/\s+/).reduce((a, b) => (b.length > a.length ? b : a));
  const start = text.data.indexOf(word);
  range.setStart(text, start);
  range.setEnd(text, start + word.length);
  const isTheWord = range.getBoundingClientRect().width >= element.getBoundingClientRect().width * MAIN_SHARE;
  return { element, overflow, cause: isTheWord ? `the word ${quote(word, 30)} cannot break` : undefined };
}

function causeOf(element: Element, box: DOMRect): string | undefined {
  const styles = element.computedStyleMap();
  const style = getComputedStyle(element);
  for (const name of ["min-width", "width"]) {
    const value = styles.get(name);
    const isUsed =
      value instanceof CSSUnitValue &&
      value.unit === "px" &&
      Math.abs(value.value - Number.parseFloat(style.width)) < 1;
    if (isUsed || (value instanceof CSSUnitValue && value.unit === "percent" && value.value > 100))
      return `${name} ${value}`;
  }
  if (REPLACED.has(element.localName) && String(styles.get("width")) === "auto" && style.maxWidth === "none")
    return "its natural size, with no max-width";
  if (
    String(styles.get("width")) === "100%" &&
    style.boxSizing === "content-box" &&
    box.width > Number.parseFloat(style.width) + 0.5
  )
    return "width 100% with padding or a border, and box-sizing content-box";
  if (style.transform !== "none" && new DOMMatrix(style.transform).e !== 0)
    return `transform ${styles.get("transform")}`;
  const offset =
    style.position !== "static" && ["left", "right"].find((side) => /^-?[1-9]/.test(String(styles.get(side))));
  if (offset) return `${offset} ${styles.get(offset)}`;
  if (style.marginRight.startsWith("-")) return `margin-right ${style.marginRight}`;
  return undefined;
}
