import { type Locator, tokensIn } from "../../protocol/markup.ts";
import { oneLine } from "../../protocol/wording.ts";
import { uniqueSelector } from "../core/dom.ts";
import { fieldOf } from "../core/fields.ts";
import { itemsOf, textsIn } from "../core/items.ts";
import { isReachable, labelsOf } from "../core/labels.ts";
import { locate } from "../core/locate.ts";
import { pick } from "../core/pick.ts";
import { isSecretField } from "../core/secrets.ts";
import { handleOf } from "../core/state.ts";
import { contentOf } from "../view/content.ts";
import { nameOf } from "../view/names.ts";
import { isEditingHost, isFormField, roleOf } from "../view/roles.ts";

/** How to find an element again in another load of its page. */
export interface Durable {
  locator: Locator;
  /** Nothing but its id or its position tells it apart. */
  isFragile?: boolean;
  /** What the field is called, if it holds a secret. */
  secretName?: string;
}

const LONGEST_TEXT = 100;
const MOST_ANCHORS = 8;
const TEST_IDS = ["data-testid", "data-test-id", "data-test"];

export function durable(element: Element): Durable {
  const candidates = candidatesFor(element);
  const secretName = secretNameOf(element);
  for (const locator of candidates) if (finds(locator, element)) return { locator, secretName };
  for (const base of candidates) {
    const locator = withinItsItem(base, element);
    if (locator) return { locator, secretName };
  }
  const locator = byAttributes(element);
  // A number in a link or a checkbox's value is often a record's id, which means another record next time.
  if (locator && finds(locator, element)) return { locator, isFragile: /\d/.test(locator.value), secretName };
  return { locator: { kind: "css", value: uniqueSelector(element) }, isFragile: true, secretName };
}

function byAttributes(element: Element): Locator | undefined {
  const keys = ["name", element.matches("[type=radio], [type=checkbox]") ? "value" : "href"];
  const selector = keys
    .filter((key) => element.hasAttribute(key))
    .map((key) => `[${key}=${JSON.stringify(element.getAttribute(key))}]`)
    .join("");
  const value = element.localName + selector;
  return selector && value.length <= LONGEST_TEXT ? { kind: "css", value, exact: true } : undefined;
}

/** What a person would call it, best first. Ids, classes and positions play no part. */
function candidatesFor(element: Element): Locator[] {
  const role = roleOf(element);
  const holdsInput = isFormField(element) || isEditingHost(element);
  const by = (kind: Locator["kind"], value: string | null | undefined): Locator[] =>
    value?.trim() && value.length <= LONGEST_TEXT ? [{ kind, value, exact: true }] : [];
  const name = role ? oneLine(nameOf(element, role)) : "";
  const named = [
    ...labelsOf(element).flatMap((label) => by("label", contentOf(label).text)),
    ...by("role", name).map((locator) => ({ ...locator, value: role as string, name })),
  ];
  const testIds = TEST_IDS.flatMap((key) => by("testid", element.getAttribute(key)));
  const byText = holdsInput ? [] : by("text", contentOf(element).text);
  // A name such as "Cart (2)" will differ next time.
  const mayChange = /\d/.test(name);
  return [
    ...(mayChange ? [...testIds, ...named] : [...named, ...testIds]),
    ...(["placeholder", "alt", "title"] as const).flatMap((kind) => by(kind, element.getAttribute(kind))),
    ...byText,
    ...(role && role !== "generic" ? [{ kind: "role" as const, value: role, exact: true }] : []),
  ];
}

/** Asks the very code that a replay will use. */
function finds(locator: Locator, element: Element): boolean {
  // The only button of today need not be the same one tomorrow.
  if (locator.kind === "role" && locator.name === undefined && locator.within === undefined) return false;
  try {
    const isFound = tokensIn(pick(locator, "") ?? "")[0]?.handle === handleOf(element);
    // Of several hidden matches `pick` takes the first, which depends on their order.
    return isFound && (isReachable(element) || locate(locator).length === 1);
  } catch {
    return false;
  }
}

function withinItsItem(base: Locator, element: Element): Locator | undefined {
  const twins = locate(base).filter(isReachable);
  const own = twins.indexOf(element);
  if (own === -1) return undefined;
  const texts = itemsOf(twins).map((item) => textsIn(item));
  const taken = new Set(texts.flatMap((each, index) => (index === own ? [] : each)));
  const hasWord = (text: string): number => Number(/\p{L}{3}/u.test(text));
  return (texts[own] ?? [])
    .filter((text) => !taken.has(text) && text.length <= LONGEST_TEXT)
    .sort((a, b) => hasWord(b) - hasWord(a))
    .slice(0, MOST_ANCHORS)
    .map((within) => ({ ...base, within }))
    .find((locator) => finds(locator, element));
}

export function secretNameOf(target: Element): string | undefined {
  let field: Element;
  try {
    field = fieldOf(target);
  } catch {
    return undefined;
  }
  if (!isSecretField(field)) return undefined;
  const names = [nameOf(field, "textbox"), field.getAttribute("name"), field.getAttribute("autocomplete")];
  return names.find((name) => name && name.length <= 40 && /\p{L}/u.test(name)) ?? "password";
}
