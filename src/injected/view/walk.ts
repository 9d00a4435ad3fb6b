import { forEachChild, isInViewport, parentOf, shadowOf } from "../core/dom.ts";
import { isOperatedByLabel, isReachable, isVisible, labelsOf, namedAfter } from "../core/labels.ts";
import { noticeHost } from "../core/shadow-probe.ts";
import { isClickableWith, isScroller } from "./clickables.ts";
import { contentOf } from "./content.ts";
import { accessibleName } from "./names.ts";
import { isControlRole, isFieldRole, OPAQUE_TAGS, roleOf } from "./roles.ts";
import { clickableRole, tokenFor, wrapsContent } from "./tokens.ts";

/** How an element sits in its line: within the text, beside its siblings, or on lines of its own. */
export type Flow = "inline" | "beside" | "block";

/** Turns a walk into one form of the view. `owner` is the element that says where on the page the thing is. */
export interface Writer {
  text(text: string, owner: Element, keepsLines: boolean): void;
  token(token: string, owner: Element): void;
  image(name: string, owner: Element): void;
  frame(frame: Element): void;
  enter(element: Element, role: string | undefined, flow: Flow): void;
  leave(element: Element, role: string | undefined, flow: Flow): void;
}

/** What an element passes down to its children. */
interface Inherited {
  element: Element | undefined;
  cursor: string;
  laysOutInRow: boolean;
  /** `visibility` hides the element's own text. A child may turn it back on. */
  isHidden: boolean;
  /** Text here is already told by a control's name, or cannot be seen. */
  isMuted: boolean;
  isTransparent: boolean;
}

/** Tells the writer about everything that a person could see under `root`, in reading order. */
export function walk(root: Element, writer: Writer): { sawShadowRoot: boolean } {
  let sawShadowRoot = false;

  const visitChildren = (element: Element, style: CSSStyleDeclaration, inherited: Inherited): void => {
    let keepsLines: boolean | undefined;
    const showsText =
      !inherited.isHidden && !inherited.isMuted && !(element instanceof HTMLDetailsElement && !element.open);
    forEachChild(element, (child) => {
      if (child.nodeType === Node.ELEMENT_NODE) {
        visit(child as Element, inherited);
      } else if (child.nodeType === Node.TEXT_NODE && showsText) {
        const { data } = child as Text;
        if (data.includes("\n") || data.includes("  ")) keepsLines ??= style.whiteSpaceCollapse !== "collapse";
        writer.text(data, element, keepsLines === true);
      }
    });
  };

  const visit = (element: Element, parent: Inherited): void => {
    const tag = element.localName;
    if (element.getAttribute("aria-hidden") === "true" && element !== root) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none") return;
    const own: Inherited = {
      ...parent,
      element,
      isHidden: false,
      laysOutInRow: display === "contents" && parent.laysOutInRow,
    };
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: !parent.isTransparent })) {
      if (display !== "contents" && !element.checkVisibility()) return;
      own.isHidden = style.visibility !== "visible";
      if (style.opacity === "0") markTransparent(element, own);
    }
    const isBlock = display !== "inline" && display !== "contents";
    const overflowY = isBlock ? style.overflowY : "visible";
    if (overflowY !== "visible" && isCollapsed(element)) return;
    own.cursor = style.cursor;

    const role = roleOf(element);
    const flow = isOperatedByLabel(element) ? "beside" : flowOf(tag, display, parent.laysOutInRow);
    const isLabel = role === undefined && isNameOfField(element);
    own.isMuted ||= isLabel;
    const control = own.isHidden || isLabel ? undefined : controlRole(element, role, own, parent, overflowY);
    writer.enter(element, isControlRole(role) ? undefined : role, flow);
    if (control) writer.token(tokenFor(element, control), element);

    if (tag === "iframe" || tag === "frame") {
      if (!own.isHidden && isVisible(element)) writer.frame(element);
    } else if (control ? wrapsContent(element, control) : !OPAQUE_TAGS.has(tag)) {
      if (element instanceof HTMLLabelElement && !own.isHidden) visitLabel(element, own);
      if (display.endsWith("flex")) own.laysOutInRow = style.flexDirection.startsWith("row");
      if (role === "img" || tag === "svg") visitImage(element, own);
      if (shadowOf(element)) sawShadowRoot = true;
      else noticeHost(element, tag);
      if (role !== "img") visitChildren(element, style, own);
    }
    writer.leave(element, isControlRole(role) ? undefined : role, flow);
  };

  /** A label's text is its control's name, so it is told once. It also stands in for an input that is hidden. */
  const visitLabel = (label: HTMLLabelElement, own: Inherited): void => {
    const { control } = label;
    const role = control ? roleOf(control) : undefined;
    if (!control || !isControlRole(role) || !isReachable(control)) return;
    const isHiddenInput =
      !control.checkVisibility({ visibilityProperty: true }) || control.getAttribute("aria-hidden") === "true";
    if (isHiddenInput && !isOperatedByLabel(control)) return;
    if (isHiddenInput && labelsOf(control).find(isVisible) === label) writer.token(tokenFor(control, role), label);
    own.isMuted ||= accessibleName(control, role).includes(contentOf(label).text);
  };

  const visitImage = (image: Element, own: Inherited): void => {
    const name = own.isHidden || own.isMuted ? "" : (image.getAttribute("alt") ?? image.getAttribute("aria-label"));
    if (name) writer.image(name, image);
  };

  const outer = parentOf(root);
  const cursor = outer ? getComputedStyle(outer).cursor : "auto";
  visit(root, { element: outer, cursor, laysOutInRow: false, isHidden: false, isMuted: false, isTransparent: false });
  return { sawShadowRoot };
}

function controlRole(
  element: Element,
  role: string | undefined,
  own: Inherited,
  parent: Inherited,
  overflowY: string,
): string | undefined {
  if (isControlRole(role)) return role;
  if (!parent.isMuted || parent.isTransparent) {
    if (isClickableWith(element, own.cursor, parent.element, parent.cursor) && isVisible(element))
      return clickableRole(element, role);
  }
  return isScroller(element, overflowY) ? "scrollable" : undefined;
}

/** Whether an element's text is told anyway, as the name of a field that is labelled by it. */
function isNameOfField(element: Element): boolean {
  const field = namedAfter(element);
  const role = field && roleOf(field);
  return field !== undefined && role !== undefined && isFieldRole(role) && !element.contains(field) && isVisible(field);
}

function flowOf(tag: string, display: string, isInRow: boolean): Flow {
  if (display === "inline") return tag === "br" ? "block" : "inline";
  if (display === "contents") return "inline";
  return isInRow || display.startsWith("inline") || display === "table-cell" ? "beside" : "block";
}

/**
 * Transparent text on the screen, such as a toast that waits its turn, is not being shown. Below the fold
 * it usually fades in on scrolling. Transparent controls stay, as hovering reveals them.
 */
function markTransparent(element: Element, own: Inherited): void {
  own.isTransparent = true;
  own.isMuted ||= isInViewport(element) && !element.getAnimations().some(({ playState }) => playState === "running");
}

/** A closed accordion: clipped to no height, with nothing positioned that would escape the clip. */
function isCollapsed(element: Element): boolean {
  if (element.clientHeight > 0 || element === document.body || element === document.documentElement) return false;
  if (isControlRole(roleOf(element))) return false;
  const first = element.firstElementChild;
  return !first || !/absolute|fixed/.test(getComputedStyle(first).position);
}
