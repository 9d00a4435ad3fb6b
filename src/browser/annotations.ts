import { type Box, tokensIn, writeToken } from "../protocol/markup.ts";
import { documentOf, type ElementSummary } from "../view/refs.ts";
import { overlapOf } from "../vision/boxes.ts";
import { inPicture, type Picture, shot } from "./capture.ts";
import { PageElement } from "./element.ts";
import { boxInViewport } from "./geometry.ts";
import type { Page } from "./page.ts";
import { readView } from "./views.ts";

/** A control in a picture. Its label there is the number of its ref. */
export interface Annotation extends ElementSummary {
  number: number;
  box: Box;
}

/** The controls that a picture shows, each with a ref. */
export async function annotationsFor(page: Page, picture: Picture): Promise<Annotation[]> {
  const view = await readView(page);
  const tokens = view.lines.flatMap(tokensIn);
  const annotations: Annotation[] = [];
  for (const world of view.worlds) {
    const own = tokens.filter(({ handle }) => documentOf(handle) === world.key);
    const handles = own.map(({ handle }) => handle);
    const boxes = await page.callIn(world, shot, "visibleBoxes", handles);
    const { viewport } = await page.callIn(world, shot, "measure");
    for (const [index, token] of own.entries()) {
      let box = boxes[index];
      if (box && world.frame.parent) {
        const isInFrame = overlapOf(box, { ...viewport, x: 0, y: 0 }) > 0;
        box = isInFrame ? await boxInViewport(page, new PageElement(world, writeToken(token))) : null;
      }
      if (!box || overlapOf(box, picture.area) === 0) continue;
      const element = page.session.refs.show(token);
      annotations.push({ ...element, number: Number(element.ref.slice(1)), box: inPicture(picture, box) });
    }
  }
  return annotations;
}
