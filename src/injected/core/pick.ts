import type { Box, Locator } from "../../protocol/markup.ts";
import { count, quote } from "../../protocol/wording.ts";
import { isClickable } from "../view/clickables.ts";
import { contentOf } from "../view/content.ts";
import { isControl } from "../view/roles.ts";
import { describe, rowAround } from "../view/tokens.ts";
import { closest, parentOf } from "./dom.ts";
import { boxOf } from "./inspect.ts";
import { isReachable } from "./labels.ts";
import { locate } from "./locate.ts";
import { refuse } from "./state.ts";

const MOST_LISTED = 8;

/** The token of the one element that a locator means, or nothing if none matches. */
export function pick(locator: Locator, asWritten: string): string | undefined {
  const all = locate(locator);
  const visible = all.length > 1 ? all.filter(isReachable) : all;
  let matches = visible.length > 0 ? visible : all.slice(0, locator.nth === undefined ? 1 : undefined);
  if (locator.nth !== undefined) matches = [matches.at(locator.nth)].filter((match) => match !== undefined);
  // "Sign in" means the button, though a heading says the same.
  if (matches.length > 1 && (locator.kind === "text" || locator.kind === "label")) {
    const controls = matches.filter((match) => isControl(match) || isClickable(match));
    if (controls.length > 0) matches = controls;
  }
  if (matches.length > 1) refuseAmbiguous(matches, asWritten);
  return matches[0] && describe(matches[0]);
}

function refuseAmbiguous(matches: Element[], asWritten: string): never {
  const listed = matches.slice(0, MOST_LISTED).map((match) => `${describe(match)}${placeOf(match)}`);
  if (matches.length > listed.length) listed.push(`and ${count(matches.length - listed.length, "more", "more")}`);
  return refuse(
    "ambiguous",
    `${asWritten} matches ${count(matches.length, "visible element")}. Use one's ref:\n${listed.join("\n")}`,
  );
}

/** The nearest text around an element that is more than its own, to tell it from its twins. */
export function placeOf(element: Element): string {
  const own = contentOf(element).text;
  const saysMore = (ancestor: Element): boolean => contentOf(ancestor).text !== own;
  const around = closest(rowAround(element) ?? parentOf(element), saysMore);
  return around && around !== document.body ? ` in ${quote(contentOf(around).text, 60)}` : "";
}

export function countMatches(locator: Locator): number {
  return locate(locator).length;
}

export function boxesMatching(locator: Locator): Box[] {
  return locate(locator).map(boxOf);
}
