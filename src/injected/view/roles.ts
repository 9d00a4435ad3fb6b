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
  if (role !== undefined && CONTROL_ROLES.has(role)) return role;
  if (role && /^[a-z-]+$/.test(role) && role !== "presentation" && role !== "none") {
    if (DOCUMENT_LINK_ROLES.test(role)) return "link";
    return isEditingHost(element) ? "textbox" : role;
  }
  if (element instanceof HTMLInputElement) return element.type === "file" ? "button" : "textbox";
  if (element instanceof HTMLMediaElement && element.controls) return element.localName;
  return isEditingHost(element) ? "textbox" : undefined;
}

/** Tags whose role also depends on attributes such as `href` and `type`. */
const VARYING_TAGS = new Set(["a", "area", "audio", "img", "input", "link", "select", "video"]);
const rolesByTag = new Map<string, string | undefined>();

/** As `roleOf`, for an element that is known to have no `role` and no `contenteditable`. */
export function roleOfUnmarked(element: Element, tag: string): string | undefined {
  if (VARYING_TAGS.has(tag)) return roleOf(element);
  if (!rolesByTag.has(tag)) rolesByTag.set(tag, roleOf(element));
  return rolesByTag.get(tag);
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
  const tag = element.localName;
  return tag === "input" || tag === "textarea" || tag === "select";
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
