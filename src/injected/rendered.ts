// The document as it is rendered, written out as plain HTML for `read`: through shadow roots and frames, without
// what is hidden, and with no field's value.

import { forEachChild } from "./core/dom.ts";

const SKIPPED = new Set(["script", "style", "noscript", "template", "svg", "input", "textarea", "select"]);
const KEPT_ATTRIBUTES = ["role", "class", "alt", "start", "colspan", "open", "aria-hidden"];
const EMPTY = new Set(["br", "hr", "img", "wbr"]);
/** Tags that mean nothing in themselves, so that only their style says whether they start a line. */
const NEUTRAL = /^(?:div|span|slot|button|label|body|html)$|-/;

function escaped(text: string): string {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Nodes in a frame are of its own classes, so `instanceof` does not tell them apart. */
function write(node: Node, parts: string[]): void {
  if (node.nodeType !== Node.ELEMENT_NODE) return;
  const element = node as Element;
  const { localName } = element;
  if (SKIPPED.has(localName)) return;
  const { display, visibility } = getComputedStyle(element);
  if (display === "none") return;
  if (localName === "iframe" || localName === "frame") {
    writeFrame(element as HTMLIFrameElement, parts);
    return;
  }

  const isInline = display.startsWith("inline") || display === "contents";
  const tag = NEUTRAL.test(localName) && !element.closest("pre") ? (isInline ? "span" : "div") : localName;
  parts.push(`<${tag}${attributesOf(element)}>`);
  if (EMPTY.has(tag)) return;
  forEachChild(element, (child) => {
    if (child.nodeType !== Node.TEXT_NODE) write(child, parts);
    else if (visibility === "visible") parts.push(escaped(child.nodeValue ?? ""));
  });
  parts.push(`</${tag}>`, localName === "button" ? " " : "");
}

function attributesOf(element: Element): string {
  let written = "";
  for (const name of KEPT_ATTRIBUTES) {
    const value = element.getAttribute(name);
    if (value !== null) written += ` ${name}="${escaped(value)}"`;
  }
  const href = element.localName === "a" ? element.getAttribute("href") : null;
  if (href !== null) written += ` href="${escaped(href.startsWith("#") ? href : (element as HTMLAnchorElement).href)}"`;
  if (element.localName === "img") written += ` src="${escaped((element as HTMLImageElement).src.slice(0, 2000))}"`;
  return written;
}

function writeFrame(frame: HTMLIFrameElement, parts: string[]): void {
  const body = frame.contentDocument?.body;
  if (body) write(body, parts);
  else if (frame.src && frame.offsetWidth > 1)
    parts.push(`<p>Frame, not included: <a href="${escaped(frame.src)}">${escaped(frame.title || "untitled")}</a></p>`);
}

/** A text file comes as its `text`, and not as the page that Chrome makes to show it. */
export function rendered(root: Element | undefined): { html: string; text?: string; contentType: string } {
  const { contentType } = document;
  const shown = root || /html|xml/.test(contentType) ? null : document.querySelector("body > pre");
  if (shown) return { html: "", text: shown.textContent, contentType };
  const parts = root ? [] : [`<title>${escaped(document.title)}</title>`];
  write(root ?? document.body ?? document.documentElement, parts);
  return { html: parts.join(""), contentType };
}
