import { computeAccessibleName } from "dom-accessibility-api";
import { oneLine } from "../../protocol/wording.ts";
import { labelsOf } from "../core/labels.ts";
import { isSecretField } from "../core/secrets.ts";
import { contentOf } from "./content.ts";
import { isControlRole, isFieldRole, isFormField } from "./roles.ts";

/** Icon fonts keep their glyphs here. They mean nothing as text. */
const PRIVATE_USE = /\p{Co}/gu;
const ICON_PREFIX =
  /^(?:fa[srlb]?|icon|ico|bi|mdi|glyphicon|lucide|ti|ri|ion|codicon|octicon|anticon|i)[-_]+(.+)$|^(.+)[-_]+icon$/i;
const ICON_STYLES = /^(?:solid|regular|light|brands|fw|lg|sm|xs|\dx|only|button|btn)$/;

/** The accessible name, or else the best hint at what the element is for. */
export function nameOf(element: Element, role: string): string {
  return accessibleName(element, role) || placeholderOf(element) || guessName(element, role);
}

export function accessibleName(element: Element, role: string): string {
  return oneLine((quickName(element, role) || fullName(element)).replace(PRIVATE_USE, ""));
}

/** The common cases, at a tenth of the cost of the full algorithm. It also sees into shadow roots. */
function quickName(element: Element, role: string): string | undefined {
  if (element.hasAttribute("aria-labelledby")) return undefined;
  const label = element.getAttribute("aria-label")?.trim();
  if (label) return label;
  if (isFormField(element) || element.localName === "button") {
    const labels = labelsOf(element).map(contentOf);
    if (labels.length > 0)
      return labels.every(({ isPlain }) => isPlain) ? labels.map(({ text }) => text).join(" ") : undefined;
  }
  if (isFormField(element) || isFieldRole(role) || CONTAINER_ROLES.test(role)) return undefined;
  const { text, isPlain } = contentOf(element);
  return isPlain || !isControlRole(role) ? text : undefined;
}

const CONTAINER_ROLES = /^(?:scrollable|iframe|video|audio|dialog|alertdialog)$/;

function fullName(element: Element): string {
  // Our world has its own wrappers, so the page does not see this. It spares the library a search of the document.
  if ("labels" in element)
    Object.defineProperty(element, "labels", { configurable: true, get: () => labelsOf(element) });
  const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: true });
  return name && hideEmbeddedSecrets(name, element);
}

/** A name takes in the values of fields that lie within it or its labels. */
function hideEmbeddedSecrets(name: string, element: Element): string {
  const sources = [element, ...labelsOf(element), ...(element.ariaLabelledByElements ?? [])];
  const inputs = sources.flatMap((source) => [source, ...source.querySelectorAll("input")]);
  return inputs.reduce(
    (safe, input) =>
      input instanceof HTMLInputElement && input.value && isSecretField(input)
        ? safe.replaceAll(input.value, "")
        : safe,
    name,
  );
}

function placeholderOf(element: Element): string {
  return oneLine(element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder") ?? "");
}

function guessName(element: Element, role: string): string {
  if (CONTAINER_ROLES.test(role)) return "";
  if (isFormField(element) || isFieldRole(role)) return oneLine(element.getAttribute("name") ?? "");
  // Hidden words are usually a label for screen readers, but in a dropdown they are its menu.
  const holdsMenu = element.hasAttribute("aria-expanded") && element.querySelector("a, [role]") !== null;
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 8)].filter(
    (part) => !holdsMenu || part.checkVisibility(),
  );
  const guess =
    contentOf(element).text ||
    firstOf(parts, explicitHint) ||
    (!holdsMenu && oneLine(element.textContent)) ||
    firstOf(parts, iconHint);
  return oneLine((guess || element.classList[0] || element.getAttribute("id") || "").replace(PRIVATE_USE, ""));
}

function firstOf(elements: Element[], read: (element: Element) => string | null | undefined): string | undefined {
  return elements.map(read).find(Boolean) ?? undefined;
}

function explicitHint(element: Element): string | null {
  return element.getAttribute("aria-label") || element.getAttribute("title") || element.getAttribute("alt");
}

function iconHint(element: Element): string | undefined {
  const fromClass = [...element.classList]
    .map((name) => ICON_PREFIX.exec(name))
    .map((match) => match?.[1] ?? match?.[2])
    .find((word) => word && !ICON_STYLES.test(word));
  const source = element.matches("img, use, area")
    ? (element.getAttribute("src") ?? element.getAttribute("href"))
    : undefined;
  const fromFile = source?.startsWith("data:")
    ? undefined
    : source
        ?.replace(/\?.*/, "")
        .split(/[/#]/)
        .at(-1)
        ?.replace(/\.\w+$/, "");
  return element.getAttribute("data-icon") ?? fromClass ?? fromFile ?? element.getAttribute("data-testid") ?? undefined;
}
