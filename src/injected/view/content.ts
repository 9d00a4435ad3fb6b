import { oneLine } from "../../protocol/wording.ts";
import { forEachChild, isElement, isText, shadowOf } from "../core/dom.ts";
import { memoize } from "../core/memo.ts";
import { state } from "../core/state.ts";
import { holdsDocument } from "./graphics.ts";
import { isControl, isFormField, OPAQUE_TAGS } from "./roles.ts";

/** Content longer than this is shown after its control, not as its name. */
export const LONGEST_NAME = 300;

export interface Content {
  /** Visible text, cut some way past LONGEST_NAME. */
  text: string;
  /** The part of it that is not inside a control or a listener's element. */
  ownText: string;
  /** Nothing but text, so that the text is also the accessible name. */
  isPlain: boolean;
  hasControls: boolean;
  hasListeners: boolean;
}

const NAMED_BY_ITSELF = "img, svg, [aria-label], [aria-labelledby], [title]:empty";

/** What an element shows, read no further than a name needs. */
export const contentOf = memoize((root: Element): Content => {
  if (!root.firstElementChild && !shadowOf(root) && root.localName !== "slot") {
    const text = oneLine(root.textContent.slice(0, LONGEST_NAME * 20));
    return { text, ownText: text, isPlain: true, hasControls: false, hasListeners: false };
  }
  const content: Content = { text: "", ownText: "", isPlain: true, hasControls: false, hasListeners: false };
  const add = (text: string, isOwn: boolean): void => {
    content.text += text;
    if (isOwn) content.ownText += text;
  };
  const read = (parent: Element, isOwn: boolean, isShown: boolean): void =>
    forEachChild(parent, (node) => {
      if (content.text.length > LONGEST_NAME * 2) return;
      if (isShown && isText(node)) add(node.data.replace(/\s+/g, " "), isOwn);
      if (!isElement(node) || OPAQUE_TAGS.has(node.localName)) return;
      const { display, visibility } = getComputedStyle(node);
      if (display === "none" || node.getAttribute("aria-hidden") === "true") return;
      // A frame counts as a control, as no name could stand for what it holds.
      const isFrame = holdsDocument(node, node.localName) && node.clientHeight > 0;
      const isNested = (isFrame || isControl(node)) && visibility === "visible";
      const listens = state.listening.has(node);
      content.hasControls ||= isNested;
      content.hasListeners ||= listens;
      if (node.matches(NAMED_BY_ITSELF)) content.isPlain = false;
      const gap = (display === "inline" || display === "contents") && node.localName !== "br" ? "" : " ";
      add(gap, isOwn);
      if (!isFormField(node)) read(node, isOwn && !isNested && !listens, visibility === "visible");
      add(gap, isOwn);
    });
  read(root, true, true);
  return { ...content, text: oneLine(content.text), ownText: oneLine(content.ownText) };
});
