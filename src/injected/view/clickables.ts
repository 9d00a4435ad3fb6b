import { parentOf } from "../core/dom.ts";
import { memoize } from "../core/memo.ts";
import { state } from "../core/state.ts";
import { contentOf, LONGEST_NAME } from "./content.ts";

// Which elements without a control's role still deserve a ref.

const INVITING_CURSORS = new Set(["pointer", "grab", "move"]);
const LIST_TAGS = new Set(["ul", "ol", "tbody", "menu"]);
const ITEM_TAGS = new Set(["li", "tr", "th"]);
const FEWEST_LIST_ITEMS = 3;
const ANNOUNCEMENT = '[role="alert"], [role="status"]';

export function isClickable(element: Element): boolean {
  const parent = parentOf(element);
  return isClickableWith(
    element,
    getComputedStyle(element).cursor,
    parent,
    parent ? getComputedStyle(parent).cursor : "auto",
  );
}

/** For a walk, which already knows the cursors. */
export function isClickableWith(
  element: Element,
  cursor: string,
  parent: Element | undefined,
  parentCursor: string,
): boolean {
  const invites = cursor !== parentCursor && INVITING_CURSORS.has(cursor);
  const listens = state.listening.has(element);
  const delegation = parent && state.listening.get(parent);
  if (!invites && !listens && !delegation && !(element.hasAttributes() && isMarkedInteractive(element))) return false;
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (element.getAttribute("draggable") === "true" || element.hasAttribute("aria-sort")) return true;

  const { text, ownText, hasControls } = contentOf(element);
  if (hasControls && !ownText) return false;
  if (invites) return true;
  if (listens) return !onlyDelegates(element);
  if (delegation && isList(parent)) return (delegation === "press" || !hasControls) && !hasInvitingChild(element);
  return (
    isMarkedInteractive(element) &&
    !hasControls &&
    text !== "" &&
    text.length <= LONGEST_NAME &&
    !element.matches("pre")
  );
}

function isMarkedInteractive(element: Element): boolean {
  return (
    element.getAttribute("draggable") === "true" ||
    element.getAttribute("tabindex") === "0" ||
    element.hasAttribute("aria-sort")
  );
}

/** Whether its listener is there for the sake of what it holds. */
function onlyDelegates(element: Element): boolean {
  if (ITEM_TAGS.has(element.localName) || element.localName === "canvas") return false;
  const { text, hasControls } = contentOf(element);
  if (hasControls || text.length > LONGEST_NAME || isList(element) || hasInvitingChild(element)) return true;
  // A toast listens only to tell a click on it from one elsewhere.
  if (element.matches(ANNOUNCEMENT) || element.querySelector(ANNOUNCEMENT)) return true;
  const { width, height } = element.getBoundingClientRect();
  return text !== "" && width * height > (innerWidth * innerHeight) / 2;
}

function hasInvitingChild(element: Element): boolean {
  if (INVITING_CURSORS.has(getComputedStyle(element).cursor)) return false;
  return [...element.querySelectorAll("*")]
    .slice(0, 50)
    .some((child) => INVITING_CURSORS.has(getComputedStyle(child).cursor));
}

const isList = memoize((element: Element): boolean => {
  if (LIST_TAGS.has(element.localName)) return true;
  const first = element.firstElementChild;
  if (!first || element.childElementCount < FEWEST_LIST_ITEMS || ITEM_TAGS.has(element.localName)) return false;
  if (getComputedStyle(first).display === "inline" || first instanceof SVGElement) return false;
  for (let child = first.nextElementSibling; child; child = child.nextElementSibling) {
    if (child.localName !== first.localName || child.classList[0] !== first.classList[0]) return false;
  }
  return true;
});

/** Scrolling less than this is a rounding error in the page's layout. */
const LEAST_SCROLL_PX = 20;

export function isScroller(element: Element, overflowY = getComputedStyle(element).overflowY): boolean {
  if (overflowY !== "auto" && overflowY !== "scroll") return false;
  return (
    element.scrollHeight - element.clientHeight > LEAST_SCROLL_PX &&
    element !== document.scrollingElement &&
    element !== document.body
  );
}
