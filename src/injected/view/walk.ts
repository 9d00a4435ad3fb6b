import { codeEditorOf } from "../core/code-editors.ts";
import { isElement, isInViewport, isText, parentOf, shadowOf } from "../core/dom.ts";
import { areasOf } from "../core/image-maps.ts";
import { isOperatedByLabel, isReachable, isVisible, labelsOf } from "../core/labels.ts";
import { noticeHost } from "../core/shadow-probe.ts";
import { state } from "../core/state.ts";
import { isClickableWith, isScroller } from "./clickables.ts";
import { contentOf } from "./content.ts";
import { textOfFormula } from "./formulas.ts";
import { holdsDocument, ICON_TAGS, isGauge, isGraphic, nameOfGraphic, nameOfIcon } from "./graphics.ts";
import { accessibleName } from "./names.ts";
import { isControlRole, isFieldRole, OPAQUE_TAGS, roleOf, roleOfUnmarked } from "./roles.ts";
import { clickableRole, tokenFor, wrapsContent } from "./tokens.ts";
import { isStruckPrice, STRIKING_TAGS } from "./typography.ts";

/** How an element sits in its line: within the text, beside its siblings, or on lines of its own. */
export type Flow = "inline" | "beside" | "block";

/** Turns a walk into one form of the view. `owner` is the element that says where on the page the thing is. */
export interface Writer {
  text(text: string, owner: Element, keepsLines: boolean, isStruck: boolean): void;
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
  /** The element has a listener, which may be there for its children. */
  listens: boolean;
  /** `visibility` hides the element's own text. A child may turn it back on. */
  isHidden: boolean;
  /** Text here is already told by a control's name, or cannot be seen. */
  isMuted: boolean;
  isTransparent: boolean;
  isStruck: boolean;
}

const NO_NODES: Node[] = [];
const IF_VISIBLE = { visibilityProperty: true };
const IF_VISIBLE_AND_OPAQUE = { visibilityProperty: true, opacityProperty: true };
const TELLING_ATTRIBUTES =
  '[role], [aria-hidden], [inert], [hidden="until-found"], [contenteditable], [tabindex], [draggable], [aria-sort]';

/**
 * Tells the writer about everything that a person could see under `root`, in reading order. This is the hot loop of
 * every reply: it asks the DOM as little as it can, and compares tags, as `instanceof` on DOM classes is slow.
 */
export function walk(root: Element, writer: Writer): { shadowRoots: ShadowRoot[] } {
  const shadowRoots: ShadowRoot[] = [];
  const styleOf = getComputedStyle;
  /** The lines of a code editor, which its input has just told as its value. */
  let paint: Element | null | undefined;
  // One query finds the few elements whose attributes need reading.
  const marked = new Set<Element>([root]);
  const markWithin = (scope: ParentNode): void => {
    for (const element of scope.querySelectorAll(TELLING_ATTRIBUTES)) marked.add(element);
  };
  const rootNode = root.getRootNode() as Document | ShadowRoot;
  markWithin(rootNode === document ? root : rootNode);
  if (rootNode !== document) markWithin(document);

  const visitChildren = (element: Element, tag: string, style: CSSStyleDeclaration, own: Inherited): void => {
    const shadow = shadowOf(element);
    if (shadow) {
      shadowRoots.push(shadow);
      markWithin(shadow);
    }
    const assigned = tag === "slot" ? (element as HTMLSlotElement).assignedNodes() : NO_NODES;
    const showsText = !own.isHidden && !own.isMuted && !(tag === "details" && !element.hasAttribute("open"));
    let keepsLines: boolean | undefined;
    let isEmpty = true;
    let child: Node | null | undefined = assigned[0] ?? (shadow ?? element).firstChild;
    for (let index = 1; child; child = assigned.length > 0 ? assigned[index++] : child.nextSibling) {
      if (isElement(child)) {
        isEmpty = false;
        visit(child, own);
      } else if (isText(child)) {
        const { data } = child;
        isEmpty &&= data.trim() === "";
        if (data.includes("\n") || data.includes("  ")) keepsLines ??= style.whiteSpaceCollapse !== "collapse";
        if (showsText) writer.text(data, element, keepsLines === true, own.isStruck || isStruckPrice(data, element));
      }
    }
    if (isEmpty && showsText && ICON_TAGS.has(tag) && !isGauge(element.role ?? undefined))
      showImage(nameOfIcon(element), element);
    if (!shadow && (isEmpty || tag.includes("-"))) noticeHost(element, tag);
  };

  const visit = (element: Element, parent: Inherited): void => {
    if (element === paint) return;
    const tag = element.localName;
    const isMarked = marked.has(element);
    if (isMarked && element !== root && isWithheld(element)) return;
    const style = styleOf(element);
    const { display } = style;
    if (display === "none") return;
    const isRow = (display === "contents" || display === "grid") && isGridRow(element, style);
    const own: Inherited = {
      element,
      cursor: style.cursor,
      laysOutInRow: isRow || (display === "contents" && parent.laysOutInRow),
      listens: state.listening.has(element),
      isHidden: false,
      isMuted: parent.isMuted,
      isTransparent: parent.isTransparent,
      isStruck: parent.isStruck || STRIKING_TAGS.has(tag),
    };
    if (!element.checkVisibility(parent.isTransparent ? IF_VISIBLE : IF_VISIBLE_AND_OPAQUE)) {
      if (display !== "contents" && !element.checkVisibility()) return;
      own.isHidden = style.visibility !== "visible";
      if (style.opacity === "0") markTransparent(element, own);
    }
    const overflowY = display === "inline" || display === "contents" ? "visible" : style.overflowY;
    if (overflowY !== "visible" && isCollapsed(element)) return;

    const role = isMarked ? roleOf(element) : roleOfUnmarked(element, tag);
    const flow =
      tag === "input" && isOperatedByLabel(element)
        ? "beside"
        : flowOf(tag, isRow ? "block" : display, parent.laysOutInRow);
    const isLabel = role === undefined && fieldLabels.size > 0 && fieldLabels.has(element);
    own.isMuted ||= isLabel;
    const structure = isControlRole(role) ? undefined : role;
    const control =
      own.isHidden || isLabel
        ? undefined
        : role !== structure
          ? role
          : plainRole(role, own, parent, isMarked, overflowY);
    const hasEdges = flow !== "inline" || structure !== undefined;
    if (hasEdges) writer.enter(element, structure, flow);
    const wraps = control === undefined ? !OPAQUE_TAGS.has(tag) : wrapsContent(element, control);
    if (control) writer.token(tokenFor(element, control, wraps), element);
    if (control === "textbox") paint = codeEditorOf(element)?.paint ?? paint;

    if (holdsDocument(element, tag)) {
      if (!own.isHidden && isVisible(element)) writer.frame(element);
    } else if (tag === "math") {
      if (!own.isHidden && !own.isMuted) writer.text(textOfFormula(element), element, false, own.isStruck);
    } else if (wraps) {
      if (tag === "label" && !own.isHidden) visitLabel(element as HTMLLabelElement, own);
      if (display === "flex" || display === "inline-flex") own.laysOutInRow = style.flexDirection.startsWith("row");
      const isOnePiece = isGraphic(tag, role) && !(tag === "canvas" && element.firstElementChild);
      if ((isOnePiece || tag === "svg" || isGauge(role)) && !own.isHidden && !own.isMuted)
        showImage(nameOfGraphic(element, tag, role), element);
      if (!isOnePiece) visitChildren(element, tag, style, own);
    }
    if (tag === "img" && !own.isHidden) showAreas(element as HTMLImageElement);
    if (hasEdges) writer.leave(element, structure, flow);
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

  const showImage = (name: string, image: Element): void => {
    if (name.trim()) writer.image(name, image);
  };

  const showAreas = (image: HTMLImageElement): void => {
    for (const area of areasOf(image)) {
      const role = roleOf(area) ?? (state.listening.has(area) ? "clickable" : undefined);
      if (role && !isWithheld(area)) writer.token(tokenFor(area, role), image);
    }
  };

  const fieldLabels = labelsOfFields(root);
  const outer = parentOf(root);
  visit(root, {
    element: outer,
    cursor: outer ? styleOf(outer).cursor : "auto",
    laysOutInRow: false,
    listens: outer !== undefined && state.listening.has(outer),
    isHidden: false,
    isMuted: false,
    isTransparent: false,
    isStruck: false,
  });
  return { shadowRoots };
}

/** The role of an element that is no control by its markup, if it deserves a ref all the same. */
function plainRole(
  role: string | undefined,
  own: Inherited,
  parent: Inherited,
  isMarked: boolean,
  overflowY: string,
): string | undefined {
  const element = own.element as Element;
  const hasReason = isMarked || own.listens || parent.listens || own.cursor !== parent.cursor;
  if (
    hasReason &&
    (!parent.isMuted || parent.isTransparent) &&
    isClickableWith(element, own.cursor, parent.element, parent.cursor) &&
    isVisible(element)
  ) {
    return clickableRole(element, role);
  }
  return overflowY !== "visible" && isScroller(element, overflowY) ? "scrollable" : undefined;
}

/** The elements whose text is told anyway, as the name of a field that is labelled by them. */
function labelsOfFields(root: Element): Set<Element> {
  const fields = [...root.querySelectorAll("[aria-labelledby]")].filter(
    (each) => isFieldRole(roleOf(each) ?? "") && isVisible(each),
  );
  return new Set(
    fields.flatMap((field) => (field.ariaLabelledByElements ?? []).filter((label) => !label.contains(field))),
  );
}

/** Whether the page has put it out of play. */
function isWithheld(element: Element): boolean {
  if (element.hasAttribute("inert") || element.getAttribute("hidden") === "until-found") return true;
  // A terminal hides its screen from screen readers, which it serves in another way.
  return element.getAttribute("aria-hidden") === "true" && !element.classList.contains("xterm-rows");
}

function flowOf(tag: string, display: string, isInRow: boolean): Flow {
  if (display === "inline") return tag === "br" ? "block" : "inline";
  if (display === "contents" || display === "math" || display === "ruby") return "inline";
  return isInRow || display.startsWith("inline") || display === "table-cell" || display === "ruby-text"
    ? "beside"
    : "block";
}

/** One of a run of wrappers that each lend their children to a grid's columns, as the rows of a table do. */
function isGridRow(element: Element, style: CSSStyleDeclaration): boolean {
  const { parentElement: grid, localName } = element;
  const neighbours = [element.previousElementSibling, element.nextElementSibling];
  if (!grid || element.childElementCount < 2 || !neighbours.some((each) => each?.localName === localName)) return false;
  if (getComputedStyle(grid).display !== "grid") return false;
  return style.display === "contents" || style.gridTemplateColumns.startsWith("subgrid");
}

/**
 * Transparent text on the screen, such as a toast that waits its turn, is not being shown. Below the fold
 * it usually fades in on scrolling. Transparent controls stay, as hovering reveals them.
 */
function markTransparent(element: Element, own: Inherited): void {
  own.isTransparent = true;
  own.isMuted ||= isInViewport(element) && !element.getAnimations().some(({ playState }) => playState === "running");
}

/** A closed accordion or side panel: clipped to no height or width, with nothing positioned that would escape the clip. */
function isCollapsed(element: Element): boolean {
  if (
    (element.clientHeight > 0 && element.clientWidth > 0) ||
    element === document.body ||
    element === document.documentElement
  )
    return false;
  if (isControlRole(roleOf(element))) return false;
  const first = element.firstElementChild;
  return !first || !/absolute|fixed/.test(getComputedStyle(first).position);
}
