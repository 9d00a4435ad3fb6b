import { codeEditorOf } from "./code-editors.ts";
import { boxesOf, isRendered } from "./dom.ts";
import { memoize } from "./memo.ts";

// `input.labels` searches the whole document on each use, which is quadratic in a table of checkboxes.
const labelIndex = memoize((root: ParentNode) => {
  const index = new Map<Element, HTMLLabelElement[]>();
  for (const label of root.querySelectorAll("label")) {
    if (label.control) index.set(label.control, [...(index.get(label.control) ?? []), label]);
  }
  return index;
});

export function labelsOf(element: Element): HTMLLabelElement[] {
  return labelIndex(element.getRootNode() as Document | ShadowRoot).get(element) ?? [];
}

/** Whether pages commonly hide this kind of input and style its label instead. */
export function isOperatedByLabel(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && ["checkbox", "radio", "file"].includes(element.type);
}

/** The element, then the labels or the editor that stand in for it. A click on any of them reaches it. */
export function facesOf(element: Element): Element[] {
  if (isOperatedByLabel(element)) return [element, ...labelsOf(element)];
  const editor = codeEditorOf(element);
  return editor ? [element, editor.root] : [element];
}

export function isVisible(element: Element): boolean {
  return isRendered(element) && boxesOf(element).length > 0;
}

/** Whether a person could see it, or a label that stands in for it. */
export function isReachable(element: Element): boolean {
  return facesOf(element).some(isVisible);
}
