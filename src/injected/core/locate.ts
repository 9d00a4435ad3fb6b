import type { Locator } from "../../protocol/markup.ts";
import { oneLine, quote } from "../../protocol/wording.ts";
import { isClickable } from "../view/clickables.ts";
import { contentOf } from "../view/content.ts";
import { accessibleName, nameOf } from "../view/names.ts";
import { isControl, isFormField, OPAQUE_TAGS, roleOf } from "../view/roles.ts";
import { closest, forEachChild, isRendered, parentOf, queryAll, rootsUnder } from "./dom.ts";
import { countUnder, itemsOf, textsIn } from "./items.ts";
import { isReachable, labelsOf } from "./labels.ts";
import { refuse } from "./state.ts";

/** Every element that a locator matches, hidden ones too. */
export function locate(locator: Locator): Element[] {
  const { kind, value, name, exact, within } = locator;
  if (within !== undefined) {
    const twins = locate({ ...locator, within: undefined }).filter(isReachable);
    const items = itemsOf(twins);
    return twins.filter((_, index) => textsIn(items[index] as Element).includes(within));
  }
  switch (kind) {
    case "css":
      return byCss(value);
    case "xpath":
      return byXpath(value);
    case "testid":
      return queryAll(
        ["data-testid", "data-test-id", "data-test"].map((key) => `[${key}="${CSS.escape(value)}"]`).join(),
      );
    case "text":
      return byText(value, exact);
    case "label":
      return byLabel(value, exact);
    case "role": {
      const withRole = queryAll("*").filter((element) => roleOf(element) === value.toLowerCase());
      return name === undefined ? withRole : bestMatches(withRole, (element) => [nameOf(element, value)], name, exact);
    }
    default:
      return bestMatches(queryAll(`[${kind}]`), (element) => [element.getAttribute(kind) ?? ""], value, exact);
  }
}

/** Whole matches beat matches in another case, which beat partial ones. Visible ones beat hidden ones. */
function bestMatches(
  candidates: Element[],
  textsOf: (element: Element) => string[],
  wanted: string,
  exact?: boolean,
): Element[] {
  const sought = oneLine(wanted);
  const lower = sought.toLowerCase();
  const rankText = (text: string): number => {
    if (text === sought) return 3;
    if (exact) return 0;
    const candidate = text.toLowerCase();
    return candidate.replace(/\s*[:*]+$/, "") === lower ? 2 : Number(candidate.includes(lower));
  };
  const ranked = candidates
    .map((element) => ({ element, rank: Math.max(0, ...textsOf(element).map((text) => rankText(oneLine(text)))) }))
    .filter(({ rank }) => rank > 0);
  const visible = ranked.filter(({ element }) => isReachable(element));
  const best = (visible.length > 0 ? visible : ranked).reduce((most, { rank }) => Math.max(most, rank), 0);
  return ranked.filter(({ rank }) => rank === best).map(({ element }) => element);
}

const FIELDS = 'input:not([type="hidden"]), textarea, select, [role="combobox"]:not(:has(input:not([type="hidden"])))';
const LONGEST_CAPTION = 80;

/** Many forms put words beside a field without tying them to it. Those count too, unless a true label matches as well. */
function byLabel(wanted: string, exact?: boolean): Element[] {
  const labellable = queryAll(`${FIELDS}, button, meter, output, progress, [aria-label], [aria-labelledby]`);
  const whole = bestMatches(labellable, labelTexts, wanted, true);
  if (whole.some(isReachable)) return whole;
  const captions = captionsOf(labellable.filter((each) => each.matches(FIELDS) && isRendered(each)));
  const textsOf = (each: Element): string[] => captions.get(each) ?? labelTexts(each);
  const matches = bestMatches(labellable, textsOf, wanted, exact);
  const labelled = matches.filter((each) => !captions.has(each));
  return labelled.some(isReachable) ? labelled : matches;
}

/** For each field with no label: its name in the view, and the first words of the nearest part that is about it alone. */
function captionsOf(fields: Element[]): Map<Element, string[]> {
  const fieldsUnder = countUnder(fields);
  const captionOf = (field: Element): string => {
    const part = closest(parentOf(field), (each) => fieldsUnder.get(each) !== 1 || hasCaption(each, field));
    const [first = ""] = part && fieldsUnder.get(part) === 1 ? textsIn(part, isNoCaption) : [];
    return first.length <= LONGEST_CAPTION ? first : "";
  };
  const unlabelled = fields.filter((field) => labelTexts(field).length === 0);
  return new Map(unlabelled.map((field) => [field, [captionOf(field), nameOf(field, "textbox")]]));
}

function isNoCaption(part: Element): boolean {
  return isControl(part) || !isRendered(part);
}

/** Words that come after a field are its value or a hint. */
function hasCaption(part: Element, field: Element): boolean {
  const before = new Range();
  before.setStart(part, 0);
  before.setEndBefore(field);
  return before.toString().trim() !== "";
}

function labelTexts(element: Element): string[] {
  const texts = labelsOf(element).map((label) => contentOf(label).text);
  const isAriaLabelled = element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");
  return isAriaLabelled ? [...texts, accessibleName(element, roleOf(element) ?? "generic")] : texts;
}

/** The smallest elements that hold the text, each replaced by the control that it is the face of. */
function byText(wanted: string, exact?: boolean): Element[] {
  const squeeze = (text: string): string => text.replace(/\s+/g, "").toLowerCase();
  const sought = squeeze(wanted);
  const texts = new Map<Element, string>();
  const read = (element: Element): string | undefined => {
    if (OPAQUE_TAGS.has(element.localName) || element.localName === "head") return "";
    let text = element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type) ? element.value : "";
    let hasMatchInside = false;
    if (!isFormField(element)) {
      forEachChild(element, (child) => {
        const part = child instanceof Element ? read(child) : child instanceof Text ? child.data : "";
        if (part === undefined) hasMatchInside = true;
        else text += part;
      });
    }
    const matches = text.length >= sought.length && squeeze(text).includes(sought);
    if (matches) texts.set(element, text);
    return matches || hasMatchInside ? undefined : text;
  };
  read(document.documentElement);
  const matches = bestMatches(
    [...texts.keys()],
    (element) => [texts.get(element) ?? "", contentOf(element).text],
    wanted,
    exact,
  );
  return [...new Set(matches.map(controlAround))];
}

function controlAround(element: Element): Element {
  const owner = closest(element, (each) => each instanceof HTMLLabelElement || isControl(each));
  if (owner instanceof HTMLLabelElement) return owner;
  if (owner && /^(link|button|tab|option|treeitem|menuitem\w*|checkbox|radio|switch)$/.test(roleOf(owner) ?? ""))
    return owner;
  // A clickable that says more may do something else where its middle is.
  const saysSame = (each: Element): boolean => contentOf(each).text === contentOf(element).text;
  const around = closest(element, (each) => !saysSame(each) || isClickable(each));
  return around && saysSame(around) ? around : element;
}

function byCss(selector: string): Element[] {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    refuse(
      "bad_selector",
      `${quote(selector, 200)} is not valid CSS. For words on the page use text=WORDS, for a ref @e5, and for one of several \`oriel find nth N CSS\`.`,
    );
  }
  return acrossShadowRoots(selector, document, splitPoints(selector));
}

/** CSS stops at a shadow boundary. When nothing matches, each space in the selector is tried as one. */
function acrossShadowRoots(selector: string, scope: Document | Element, spaces: number[]): Element[] {
  const direct = queryAll(selector, scope);
  if (direct.length > 0) return direct;
  for (const space of spaces) {
    const rest = selector.slice(space + 1);
    const hosts = queryAll(selector.slice(0, space), scope).filter((host) => rootsUnder(host).length > 1);
    const found = hosts.flatMap((host) => acrossShadowRoots(rest, host, splitPoints(rest)));
    if (found.length > 0) return [...new Set(found)];
  }
  return [];
}

const MOST_SPLIT_POINTS = 6;

/** The descendant combinators of a selector that is not a list. */
function splitPoints(selector: string): number[] {
  const blanked = selector.replace(/\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, (part) => "_".repeat(part.length));
  const points: number[] = [];
  let depth = 0;
  for (let index = 0; index < blanked.length; index++) {
    const character = blanked.charAt(index);
    if ("([".includes(character)) depth++;
    else if (")]".includes(character)) depth--;
    else if (depth === 0 && character === ",") return [];
    else if (depth === 0 && character === " " && /[^\s>+~] [^\s>+~]/.test(blanked.slice(index - 1, index + 2)))
      points.push(index);
  }
  return points.slice(0, MOST_SPLIT_POINTS);
}

function byXpath(expression: string): Element[] {
  try {
    const result = document.evaluate(expression, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
    return [...new Set(nodes.map((node) => (node instanceof Element ? node : node?.parentElement)))].filter(
      (node) => node != null,
    );
  } catch {
    return refuse("bad_selector", `${quote(expression, 200)} is not an XPath expression that selects elements.`);
  }
}
