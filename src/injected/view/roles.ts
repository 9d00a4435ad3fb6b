import { getRole } from "dom-accessibility-api";

const CONTROL_ROLES = new Set([
  "button",
  "checkbox",
  "combobox",
  "link",
  "listbox",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "option",
  "radio",
  "searchbox",
  "slider",
  "spinbutton",
  "switch",
  "tab",
  "textbox",
  "treeitem",
]);

/** Controls that show a value, and take their name from a label rather than from what they hold. */
const FIELD_ROLES = new Set(["combobox", "listbox", "searchbox", "slider", "spinbutton", "textbox"]);

const DOCUMENT_LINK_ROLES = /^doc-(backlink|biblioref|glossref|noteref)$/;

export function roleOf(element: Element): string | undefined {
  const role = getRole(element)?.toLowerCase();
  if (role && /^[a-z-]+$/.test(role) && role !== "presentation" && role !== "none") {
    if (DOCUMENT_LINK_ROLES.test(role)) return "link";
    return isEditingHost(element) && !CONTROL_ROLES.has(role) ? "textbox" : role;
  }
  if (element instanceof HTMLInputElement) return element.type === "file" ? "button" : "textbox";
  if (element instanceof HTMLMediaElement && element.controls) return element.localName;
  return isEditingHost(element) ? "textbox" : undefined;
}

export function isEditingHost(element: Element): element is HTMLElement {
  if (!element.hasAttribute("contenteditable") || !(element instanceof HTMLElement)) return false;
  return element.isContentEditable && !element.parentElement?.isContentEditable;
}

export function isControlRole(role: string | undefined): role is string {
  return role !== undefined && (CONTROL_ROLES.has(role) || role === "video" || role === "audio");
}

export function isFieldRole(role: string): boolean {
  return FIELD_ROLES.has(role);
}

export function isControl(element: Element): boolean {
  return isControlRole(roleOf(element));
}

export function isFormField(element: Element): element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement {
  return (
    element instanceof HTMLInputElement ||
    element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement
  );
}

/** Elements whose children are never shown as text. */
export const OPAQUE_TAGS = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "title",
  "desc",
  "defs",
  "metadata",
  "video",
  "audio",
]);
