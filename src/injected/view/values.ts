import { codeEditorOf } from "../core/code-editors.ts";
import { isRendered } from "../core/dom.ts";
import { contentOf } from "./content.ts";
import { isEditingHost } from "./roles.ts";

const VALUELESS_INPUTS = new Set(["checkbox", "radio", "button", "submit", "reset", "image"]);

/** What a field holds, unmasked. Nothing for an element that has no value. */
export function contentValue(element: Element, role: string | undefined): string | undefined {
  const editor = codeEditorOf(element);
  if (editor) return plainSpaces(editor.text());
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map(({ name }) => name).join(", ");
    return VALUELESS_INPUTS.has(element.type) ? undefined : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (isEditingHost(element) || role === "textbox" || role === "searchbox") return editableText(element);
  if (role === "combobox") return holdsParts(element) ? undefined : contentOf(element).text;
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

/** Whether a combobox is a box around its own field or open list, so that its text is not its value. */
export function holdsParts(combobox: Element): boolean {
  if (combobox.querySelector('input:not([type="hidden"])')) return true;
  return [...combobox.querySelectorAll('[role="option"]')].some(isRendered);
}

/** An editor's text with one newline for each block. `innerText` doubles them around paragraphs and empty lines. */
function editableText(element: Element): string {
  const lines: string[] = [];
  let line: string | undefined;
  const endLine = (): void => {
    if (line !== undefined) lines.push(line);
    line = undefined;
  };
  const read = (node: Node, keepsSpaces: boolean): void => {
    if (node instanceof Text) {
      const text = keepsSpaces ? node.data : node.data.replace(/[ \t\n\r]+/g, " ");
      if (keepsSpaces || line !== undefined || text !== " ") line = (line ?? "") + text;
    } else if (node instanceof HTMLBRElement) {
      line ??= "";
      endLine();
    } else if (
      node instanceof Element &&
      !node.matches('[aria-hidden="true"], [class*="placeholder"][contenteditable="false"]')
    ) {
      const { display, whiteSpaceCollapse } = getComputedStyle(node);
      if (display === "none") return;
      if (!display.startsWith("inline")) endLine();
      for (const child of node.childNodes) read(child, whiteSpaceCollapse !== "collapse");
      if (!display.startsWith("inline")) endLine();
    }
  };
  read(element, true);
  endLine();
  return plainSpaces(lines.join("\n"));
}

function plainSpaces(text: string): string {
  return text.replaceAll("\u00a0", " ").replace(/[\u200b\ufeff]/g, "");
}
