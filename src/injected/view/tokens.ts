import { writeToken } from "../../protocol/markup.ts";
import { clip, quote } from "../../protocol/wording.ts";
import { closestMatch } from "../core/dom.ts";
import { memoize } from "../core/memo.ts";
import { handleOf } from "../core/state.ts";
import { isClickable, isScroller } from "./clickables.ts";
import { contentOf, LONGEST_NAME } from "./content.ts";
import { nameOf } from "./names.ts";
import { isControlRole, isFieldRole, isFormField, roleOf } from "./roles.ts";
import { stateOf } from "./states.ts";
import { holdsParts } from "./values.ts";

const WRAPPER_NAME = 50;
const ROW = 'tr, li, [role="row"], [role="listitem"], [data-index]';
/** Roles that say more about a clickable than "clickable" does. */
const TELLING_ROLES = new Set(["row", "columnheader", "gridcell", "img"]);

export function clickableRole(element: Element, role: string | undefined): string {
  if (role && TELLING_ROLES.has(role)) return role;
  return element.getAttribute("draggable") === "true" ? "draggable" : "clickable";
}

/** Whether a control's content is too much for a name, and follows it in the view instead. */
export function wrapsContent(element: Element, role: string): boolean {
  if (role === "scrollable" || role === "row") return true;
  if (isFormField(element) || role === "video" || role === "audio") return false;
  if (role === "listbox") return true;
  if (isFieldRole(role)) return role === "combobox" && holdsParts(element);
  const { text, ownText, hasControls, hasListeners } = contentOf(element);
  return hasControls || text.length > LONGEST_NAME || (hasListeners && ownText !== "" && !isControlRole(role));
}

export function tokenFor(element: Element, role: string, wraps = wrapsContent(element, role)): string {
  const name = nameOf(element, role);
  const isNamedByContent = wraps && !isFieldRole(role) && role !== "scrollable" && !element.hasAttribute("aria-label");
  return writeToken({
    handle: handleOf(element),
    row: rowHashOf(element),
    role,
    name: clip(name, wraps ? WRAPPER_NAME : LONGEST_NAME),
    state: (wraps ? "" : textBesideName(element, role, name)) + stateOf(element, role),
    wraps: isNamedByContent,
  });
}

/** Any element as a token, with the role that the view gives it, or else its tag. */
export function describe(element: Element): string {
  const role = roleOf(element);
  if (isControlRole(role)) return tokenFor(element, role);
  if (isClickable(element)) return tokenFor(element, clickableRole(element, role));
  if (isScroller(element)) return tokenFor(element, "scrollable");
  const tag = element.localName.replace(/[^\w-]/g, "-");
  return writeToken({
    handle: handleOf(element),
    row: rowHashOf(element),
    role: role ?? tag,
    name: clip(element === document.body ? "" : nameOf(element, role ?? tag), WRAPPER_NAME),
    state: stateOf(element, role ?? tag),
    wraps: false,
  });
}

/** A label can hide what a control displays, such as the count on a cart. */
function textBesideName(element: Element, role: string, name: string): string {
  const isLabelled = element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");
  if (!isLabelled || isFieldRole(role) || isFormField(element)) return "";
  const { text } = contentOf(element);
  return /[\p{L}\p{N}]/u.test(text) && !name.toLowerCase().includes(text.toLowerCase()) ? ` shows ${quote(text)}` : "";
}

export function rowAround(element: Element): Element | undefined {
  return closestMatch(element, ROW);
}

function rowHashOf(element: Element): string {
  const row = rowAround(element);
  return row ? hashOfRow(row) : "";
}

const ROW_PREFIX = 60;

/** Hashes how the row begins. That is where it says what it is, and it keeps nested lists cheap. */
const hashOfRow = memoize((row: Element): string => {
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  let start = "";
  while (start.length < ROW_PREFIX && texts.nextNode()) start += (texts.currentNode as Text).data.trim();
  let hash = 0;
  for (let index = 0; index < Math.min(start.length, ROW_PREFIX); index++)
    hash = (hash * 31 + start.charCodeAt(index)) % 1_679_609;
  return hash.toString(36);
});
