import { OrielError } from "../protocol/errors.ts";
import { matchesGlob, matchesPathname } from "../protocol/glob.ts";
import { clip, count, oneLine, quote } from "../protocol/wording.ts";
import { nearestLine, plainLine } from "../view/search.ts";
import { shortAddress } from "./address.ts";
import type { PageElement } from "./element.ts";
import { evaluate } from "./evaluate.ts";
import { findOnce } from "./find.ts";
import { maskAddress } from "./network/masking.ts";
import { DocumentGone, Obstacle, type Page } from "./page.ts";
import { core } from "./scripts.ts";
import { currentView } from "./views.ts";

export const ELEMENT_STATES = ["visible", "hidden", "attached", "detached"] as const;
export const LOAD_STATES = ["domcontentloaded", "load", "networkidle"] as const;

const NETWORK_IDLE_MS = 500;

/** Polls until `look` has nothing against it. What it last said becomes the timeout's message. */
async function poll(page: Page, awaited: string, look: () => Promise<string | undefined>): Promise<void> {
  await page.retry(async () => {
    const seen = await look().catch((error: unknown) => {
      if (!(error instanceof DocumentGone)) throw error;
      return "the page was loading.";
    });
    if (seen !== undefined) throw timedOut(page, awaited, seen);
  });
}

function timedOut(page: Page, awaited: string, seen: string): Obstacle {
  return new Obstacle("timeout", `waited ${page.deadline.ms} ms for ${awaited}. Last seen: ${seen}`);
}

export async function waitForElement(
  page: Page,
  target: string,
  state: (typeof ELEMENT_STATES)[number],
): Promise<PageElement | undefined> {
  const wantsItThere = state === "visible" || state === "attached";
  let element: PageElement | undefined;
  await poll(page, `${clip(target, 200)} to be ${state}`, async () => {
    try {
      // Of several matches, the first visible one answers for all.
      element = await findOnce(page, target, { orFirst: true });
    } catch (error) {
      element = undefined;
      const isAbsent =
        error instanceof OrielError &&
        !(error instanceof DocumentGone) &&
        (error.code === "not_found" || error.code === "stale_ref");
      if (!isAbsent || (wantsItThere && error.code === "stale_ref")) throw error;
      return wantsItThere ? error.message : undefined;
    }
    if (state === "attached") return undefined;
    const isVisible = await page
      .call(core, "isReachable", element)
      .catch((error: unknown) => (error instanceof Obstacle ? false : Promise.reject(error)));
    return state !== "detached" && isVisible === wantsItThere
      ? undefined
      : `${element} is ${isVisible ? "visible" : "there, but hidden"}.`;
  });
  return wantsItThere ? element : undefined;
}

export function waitForText(page: Page, text: string, isWanted: boolean): Promise<void> {
  const sought = oneLine(text).toLowerCase();
  return poll(page, `the text ${quote(text, 100)}${isWanted ? "" : " to go"}`, async () => {
    const lines = (await currentView(page)).lines.map(plainLine);
    if (oneLine(lines.join(" ")).toLowerCase().includes(sought) === isWanted) return undefined;
    if (!isWanted) return "it is still there.";
    const nearest = nearestLine(lines, sought) ?? lines.slice(0, 5).join(" / ");
    return nearest ? `the page says ${quote(nearest, 200)}.` : "an empty page.";
  });
}

/** Chrome's own error page has the address too, and does not count. Nor, for a whole path, does a server's error. */
export async function waitForUrl(page: Page, pattern: string, isPathname: boolean): Promise<void> {
  const { tab } = page;
  const matches = isPathname ? matchesPathname : matchesGlob;
  const fault = (): string | undefined => {
    const { failure, status = 0 } = tab.loading;
    return failure ?? (isPathname && status >= 500 ? `status ${status}` : undefined);
  };
  const lastSeen = (): string => shortAddress(tab.url) + (fault() ? `, which failed with ${fault()}` : "");
  page.deadline.explain(() => timedOut(page, `the address ${clip(pattern, 200)}`, lastSeen()));
  await page.until(() => matches(pattern, tab.url) && tab.loading.isParsed && !fault());
}

export async function waitForLoad(page: Page, state: (typeof LOAD_STATES)[number]): Promise<void> {
  const { loading, requests, url } = page.tab;
  const open = (): string[] =>
    [...requests.inFlight.values()]
      .filter(({ isPolling, phase }) => !isPolling && phase !== "streaming")
      .map((request) => maskAddress(shortAddress(request.url, url)));
  const seen = (): string => `${count(open().length, "open request")} ${open().slice(0, 3).join(" ")}`.trim();
  page.deadline.explain(() => timedOut(page, state, seen()));
  await page.until(
    () => loading.pendingUrl === undefined && (state === "domcontentloaded" ? loading.isParsed : loading.isLoaded),
  );
  if (state !== "networkidle") return;
  const quietFor = (): number => performance.now() - requests.lastBusyAt;
  while (open().length > 0 || quietFor() < NETWORK_IDLE_MS) {
    await page.until(() => open().length === 0);
    await page.deadline.pause(NETWORK_IDLE_MS - quietFor());
  }
}

export async function waitForScript(page: Page, js: string): Promise<unknown> {
  let result: unknown;
  await poll(page, clip(js, 200), async () => {
    try {
      result = await evaluate(page, js);
    } catch (error) {
      // A script may well throw until what it waits for exists, but one that does not parse never will stop.
      if (!(error instanceof OrielError) || error.code !== "eval_error" || error.message.startsWith("SyntaxError"))
        throw error;
      return `it threw ${error.message.split("\n")[0]}`;
    }
    return result && result !== "NaN" ? undefined : `it was ${JSON.stringify(result)}.`;
  });
  return result;
}
