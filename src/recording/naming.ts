import { ownerHandleOf } from "../browser/discovery.ts";
import type { Frame } from "../browser/frames.ts";
import { type Page, unlessGone } from "../browser/page.ts";
import { core } from "../browser/scripts.ts";
import type { Durable } from "../injected/record/durable.ts";
import { within } from "../protocol/deadline.ts";
import { writeLocator } from "../view/target.ts";
import type { Entry } from "./entry.ts";
import { recordScript } from "./script.ts";

const FRAME_TIMEOUT_MS = 1000;

/** What an entry should say of the element that it acts on. */
export function detailsOf({ locator, isFragile }: Durable): Pick<Entry, "title" | "remark"> {
  return {
    title: locator.name ?? (locator.kind === "css" || locator.kind === "role" ? undefined : locator.value),
    remark: isFragile
      ? `${writeLocator(locator)} depends on the page's structure. Give that element a label or a data-testid.`
      : undefined,
  };
}

/**
 * The targets of the `frame` commands that a replay needs first. Usually none, as a target that matches in only one
 * frame is found there.
 */
export async function framesToEnter(page: Page, frame: Frame, { locator }: Durable): Promise<string[]> {
  if (frame === page.frame) return [];
  const others = page.frame.withDescendants().filter((each) => each !== frame && !each.failed);
  const counts = await Promise.all(
    others.map((each) => within(FRAME_TIMEOUT_MS, page.callIn(each, core, "countMatches", locator).catch(unlessGone))),
  );
  if (!counts.some(Boolean)) return [];
  const path: string[] = [];
  for (let inner = frame; inner.parent && inner !== page.frame; inner = inner.parent) {
    const [child, parent] = [inner, await page.worldOf(inner.parent)];
    const $element = await page.guard(() => ownerHandleOf(child, parent));
    path.unshift(writeLocator((await page.callIn(parent, recordScript, "durable", { $element })).locator));
  }
  return path;
}
