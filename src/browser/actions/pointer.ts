import { hasCode, ignore, OrielError } from "../../protocol/errors.ts";
import type { Point } from "../../protocol/markup.ts";
import { ownerHandleOf } from "../discovery.ts";
import type { PageElement } from "../element.ts";
import type { TargetInput } from "../find.ts";
import type { PageMessage } from "../frames.ts";
import type { Button } from "../mouse.ts";
import { Obstacle, type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import type { World } from "../world.ts";
import { type Action, actOn, type ElementReport } from "./action.ts";

export interface AimOptions {
  /** If given, each document on the way guards the next press, and is added to this list. */
  armed?: World[];
  force?: boolean;
}

/** Scrolls an element into view, and returns a point of the main viewport where the pointer reaches it through every frame. */
export async function aimAt(
  page: Page,
  element: PageElement,
  { armed, force = page.options.force === true }: AimOptions = {},
): Promise<Point> {
  let aim = await page.call(core, armed ? "aimAndArm" : "aim", element, force).catch(async (error: unknown) => {
    if (hasCode(error, "covered", "hidden")) await clearTheWay(page, element);
    throw error;
  });
  armed?.push(element.world);
  let hasScrolled = aim.scrolled;
  for (let frame = element.frame; frame.parent; frame = frame.parent) {
    const inner = frame;
    const parent = await page.worldOf(frame.parent);
    const $element = await page.guard(() => ownerHandleOf(inner, parent));
    aim = await page.callIn(
      parent,
      core,
      armed ? "aimAndArmThroughFrame" : "aimThroughFrame",
      { $element },
      aim,
      force,
    );
    armed?.push(parent);
    hasScrolled ||= aim.scrolled;
  }
  // Chrome routes input to a frame in another process by where it was last painted.
  if (hasScrolled && element.frame.cdp !== page.tab.cdp) {
    for (let frames = 0; frames < 2; frames++) await page.callIn(page.tab.frames.main, core, "nextFrame");
  }
  return { x: aim.x, y: aim.y };
}

/** Moves the pointer, if that may put a tooltip away or bring the target out, for the next attempt. */
async function clearTheWay(page: Page, { world, frame }: PageElement): Promise<void> {
  const { mouse } = page.tab;
  const point = await page.callIn(world, core, "takeRemedy");
  // A point in a frame would have to be projected, unless it is off the page anyway.
  if (point && !mouse.isDragging && (!frame.parent || point.x < 0)) await page.guard(() => mouse.moveNow(point));
}

export interface ClickOptions {
  button?: Button;
  times?: number;
}

/** Clicks with the real mouse. If the press lands on anything else it is swallowed, and an obstacle is thrown. */
export async function click(
  action: Action,
  element: PageElement,
  { button = "left", times = 1 }: ClickOptions = {},
): Promise<void> {
  const { page } = action;
  const { frames, mouse } = page.tab;
  const armed: World[] = [];
  let isHit: unknown;
  const onMessage = (message: PageMessage): void => {
    if (message.type === "pressed") isHit ??= message.isHit;
  };
  frames.messageWatchers.add(onMessage);
  try {
    const point = await aimAt(page, element, { armed });
    await action.send(() => mouse.click(point, button, times));
    if (page.options.force) return;
    // The guard's word travels apart from the input's receipt. A call to the page comes back after it.
    if (isHit === undefined && action.isPageStill)
      await page.unlessLeaving(Promise.all(armed.map((world) => page.callIn(world, core, "disarm").catch(unlessGone))));
    if (isHit === false) {
      action.retract();
      throw new Obstacle(
        "covered",
        `something else came under the pointer each time it reached ${element}. Nothing was clicked.`,
      );
    }
    if (isHit === undefined && action.isPageStill) {
      throw new OrielError("no_effect", `the click on ${element} did not reach it. Look with \`oriel screenshot\`.`);
    }
  } finally {
    frames.messageWatchers.delete(onMessage);
    for (const world of armed) world.invoke(core, "disarm", []).catch(ignore);
  }
}

export function clickOn(page: Page, target: TargetInput, options?: ClickOptions): Promise<ElementReport> {
  return actOn(page, target, (element, action) => click(action, element, options));
}

export async function hover(element: PageElement, action: Action): Promise<void> {
  const { page } = action;
  const point = await aimAt(page, element);
  await action.send(() => page.tab.mouse.moveNow(point));
}
