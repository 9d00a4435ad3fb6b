import { oneLine } from "../../protocol/wording.ts";

// What a page tells by drawing rather than by text in its tree.

/** Tags that pages leave empty, to draw an icon or a mark in. */
export const ICON_TAGS = new Set(["i", "span", "div", "td"]);

/** Whether it is drawn in one piece, so that its children are not shown. */
export function isGraphic(tag: string, role: string | undefined): boolean {
  return role === "img" || tag === "progress" || tag === "meter" || tag === "canvas";
}

/** An `object` or `embed` may hold one too, such as a diagram with links. */
export function holdsDocument(element: Element, tag: string): boolean {
  if (tag === "object") return (element as HTMLObjectElement).contentWindow !== null;
  if (tag !== "embed") return tag === "iframe" || tag === "frame";
  const { src, type } = element as HTMLEmbedElement;
  return /svg|html/.test(type) || /\.(?:svg|html?)(?:$|[?#])/.test(src);
}

export function isGauge(role: string | undefined): boolean {
  return role === "progressbar" || role === "meter";
}

/** The words for a picture or a gauge, if the page has any. */
export function nameOfGraphic(element: Element, tag: string, role: string | undefined): string {
  const label = element.getAttribute("alt") ?? element.getAttribute("aria-label");
  if (tag === "svg") return label ?? element.querySelector(":scope > title")?.textContent ?? "";
  // What a canvas holds is its text alternative.
  if (tag === "canvas") return label ?? element.textContent;
  if (!isGauge(role) && tag !== "meter") return label ?? "";
  const reading = readingOfGauge(element);
  return reading && oneLine(`${label ?? role ?? tag} ${reading}`);
}

function readingOfGauge(gauge: Element): string {
  const text = gauge.getAttribute("aria-valuetext");
  if (text) return text;
  const read = (name: string): number => Number.parseFloat(gauge.getAttribute(`aria-value${name}`) ?? "");
  const [value, min, max] =
    gauge instanceof HTMLMeterElement
      ? [gauge.value, gauge.min, gauge.max]
      : gauge instanceof HTMLProgressElement
        ? [gauge.position, 0, 1]
        : [read("now"), read("min") || 0, read("max") || 100];
  return value >= min && max > min ? `${Math.round((100 * (value - min)) / (max - min))}%` : "";
}

/** The label of an empty element, or the words that a style sheet writes into it. */
export function nameOfIcon(element: Element): string {
  const label = element.getAttribute("aria-label") ?? element.getAttribute("title");
  // An empty region, such as one that waits for toasts, draws nothing.
  if (label && element.localName === "div" && element.clientHeight === 0) return "";
  if (label || !element.hasAttribute("class")) return label ?? "";
  const written = ["::before", "::after"]
    .map((side) => /^"([^"\\]*)"$/.exec(getComputedStyle(element, side).content)?.[1] ?? "")
    .join(" ");
  return /[\p{L}\p{N}✓✔✗✘]/u.test(written) ? written : "";
}
