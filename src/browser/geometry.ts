import type { Box } from "../protocol/markup.ts";
import { ownerHandleOf } from "./discovery.ts";
import type { PageElement } from "./element.ts";
import type { Page } from "./page.ts";
import { core } from "./scripts.ts";

/** An element's box in the tab's viewport, through any frames. */
export async function boxInViewport(page: Page, element: PageElement): Promise<Box> {
  let box = await page.call(core, "boxOf", element);
  for (let frame = element.frame; frame.parent; frame = frame.parent) {
    const inner = frame;
    const parent = await page.worldOf(frame.parent);
    const { x, y, scale } = await page.callIn(parent, core, "frameOrigin", {
      $element: await page.guard(() => ownerHandleOf(inner, parent)),
    });
    box = { x: x + box.x * scale, y: y + box.y * scale, width: box.width * scale, height: box.height * scale };
  }
  return box;
}
