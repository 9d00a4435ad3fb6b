import { closest } from "../core/dom.ts";
import { type Ears, subjectOf } from "./listen.ts";
import { tell } from "./messages.ts";

const LONGEST_TOOLTIP = 500;

/** Tells the viewer which cursor and tooltip belong under the pointer. */
export function watchCursor({ early }: Ears): void {
  let told = "";
  // The pointer may be coming back from another frame, which has told its own.
  early("mouseover", () => {
    told = "";
  });
  early("mousemove", (event) => {
    const element = subjectOf(event);
    if (!element) return;
    const tooltip = closest(element, (each) => each.hasAttribute("title"))?.getAttribute("title") ?? "";
    const cursor = cursorOver(element, event);
    if (told !== cursor + tooltip) tell({ type: "cursor", cursor, tooltip: tooltip.slice(0, LONGEST_TOOLTIP) });
    told = cursor + tooltip;
  });
}

function cursorOver(element: Element, { clientX, clientY }: MouseEvent): string {
  const style = getComputedStyle(element);
  // After any images comes a keyword.
  const keyword = /[\w-]+$/.exec(style.cursor)?.[0] ?? "auto";
  if (keyword !== "auto") return keyword;
  if (element.matches(":read-write")) return "text";
  const isUnderPointer = (node: Node): boolean => {
    const range = new Range();
    range.selectNode(node);
    return [...range.getClientRects()].some(
      ({ left, right, top, bottom }) => clientX >= left && clientX <= right && clientY >= top && clientY <= bottom,
    );
  };
  const node = document.caretPositionFromPoint(clientX, clientY)?.offsetNode;
  return style.userSelect !== "none" && node instanceof Text && isUnderPointer(node) ? "text" : "default";
}
