import { ownerHandleOf } from "./discovery.ts";
import { PageElement } from "./element.ts";
import type { Frame } from "./frames.ts";
import type { Page } from "./page.ts";
import { core } from "./scripts.ts";

export interface Focus {
  frame: Frame;
  element?: PageElement;
}

/** Where keys would go now, through any frames. */
export async function findFocus(page: Page, frame: Frame = page.tab.frames.main): Promise<Focus> {
  const world = await page.worldOf(frame);
  const token = await page.callIn(world, core, "describeFocused");
  if (!token) return { frame };
  const element = new PageElement(world, token);
  const inner = await frameHeldBy(page, element);
  return inner ? findFocus(page, inner) : { frame, element };
}

/** The frame that an iframe element holds. */
export async function frameHeldBy(page: Page, element: PageElement): Promise<Frame | undefined> {
  for (const child of element.frame.children) {
    if ((await page.guard(() => ownerHandleOf(child, element.world))) === element.handle) return child;
  }
  return undefined;
}
