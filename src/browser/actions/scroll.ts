import type { Direction } from "../../injected/acting/scroll.ts";
import type { ElementSummary } from "../../view/refs.ts";
import { PageElement } from "../element.ts";
import { findOnce, type TargetInput } from "../find.ts";
import type { Frame } from "../frames.ts";
import { type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import { Action, actOn, type ElementReport, type Report } from "./action.ts";
import { acting } from "./script.ts";

export interface ScrollReport extends Report {
  /** What scrolled, if not the page. */
  element?: ElementSummary;
  pixels: number;
  percent: number;
}

/** The page hears of a scroll in the next frame, and its observers just after that. */
export async function afterScrolling(action: Action, frame: Frame): Promise<void> {
  action.hasScrolled = true;
  await action.page.callIn(frame, core, "nextFrame").catch(unlessGone);
}

export async function scroll(
  page: Page,
  direction: Direction,
  pixels: number | undefined,
  within?: TargetInput,
): Promise<ScrollReport> {
  const action = new Action(page);
  let moved = { pixels: 0, percent: 0 };
  const report = await action.run(async () => {
    const target = within === undefined ? undefined : await findOnce(page, within);
    const world = target?.world ?? (await page.worldOf(page.frame));
    await action.prepare(world.frame);
    const { scroller, ...rest } = await action.sendByScript(() =>
      page.callIn(world, acting, "scrollOnce", direction, pixels, target),
    );
    moved = rest;
    action.element = scroller ? new PageElement(world, scroller) : undefined;
    action.isElementTold = true;
    await afterScrolling(action, world.frame);
  });
  return { element: action.elementSummary, ...moved, ...report };
}

export function scrollIntoView(page: Page, target: TargetInput): Promise<ElementReport> {
  return actOn(page, target, async (element, action) => {
    await action.sendByScript(() => page.call(acting, "bringIntoView", element));
    await afterScrolling(action, page.tab.frames.main);
  });
}
