// Looks for the marks of a CAPTCHA or a bot wall. It only looks.

import { closest, isRendered } from "./core/dom.ts";

/** Smaller frames are trackers, or a widget in its invisible mode. */
const SMALLEST_SIDE = 10;

function isShowing(element: Element): boolean {
  const { width, height, right, bottom } = element.getBoundingClientRect();
  const isOnPage = right + scrollX > 0 && bottom + scrollY > 0;
  const isOpaque = element.checkVisibility({ opacityProperty: true });
  return Math.min(width, height) >= SMALLEST_SIDE && isOnPage && isOpaque && isRendered(element);
}

/** Whether a widget is in view, and the nearest field that would hold its answer is still empty. */
export function isUnanswered(widget: Element, answerField?: string): boolean {
  const selector = `[name="${answerField}"]`;
  const holder = answerField ? closest(widget, (each) => each.querySelector(selector) !== null) : undefined;
  return isShowing(widget) && !holder?.querySelector<HTMLInputElement>(selector)?.value;
}

/** The wall that this document is, or holds in its own markup. */
export function wallInDocument(): "cloudflare" | "turnstile" | "perimeterx" | undefined {
  const has = (selector: string, answerField?: string): boolean =>
    [...document.querySelectorAll(selector)].some((widget) => isUnanswered(widget, answerField));
  if ([...document.scripts].some(({ text }) => /\b_cf_chl_opt\s*=/.test(text))) return "cloudflare";
  if (has("#px-captcha")) return "perimeterx";
  return has(".cf-turnstile", "cf-turnstile-response") ? "turnstile" : undefined;
}

export function isHoldingPage(): boolean {
  return /^Just a moment(?:\.{3}|…)$/.test(document.title);
}
