import { within } from "../protocol/deadline.ts";
import { discoverClosedRoots, ownerHandleOf } from "./discovery.ts";
import type { PageElement } from "./element.ts";
import type { Frame } from "./frames.ts";
import { type Page, unlessGone } from "./page.ts";
import { core } from "./scripts.ts";
import type { World } from "./world.ts";

const FRAME_TIMEOUT_MS = 2000;

/**
 * What `visit` finds in the document of `top`, then in each one below it, with their closed shadow roots known.
 * Frames that are gone or hung are passed over. `visitMs` is how long a visit is meant to take. One that
 * `isRepeatable` does not wait for the search for roots, and is made again if any turn up.
 */
export async function inEveryDocument<Found>(
  page: Page,
  visit: (world: World) => Promise<Found>,
  { top = page.tab.frames.main, visitMs = 0, isRepeatable = false } = {},
): Promise<Found[]> {
  const findsRoots = async (world: World): Promise<boolean> => {
    const finds =
      (await page.callIn(world, core, "noticeHosts")) && (await page.guard(() => discoverClosedRoots(world)));
    // A root may hold more.
    if (finds) await findsRoots(world);
    return finds;
  };
  const enter = async (frame: Frame): Promise<Found> => {
    const world = await page.worldOf(frame);
    const [hasNewRoots, early] = await Promise.all([findsRoots(world), isRepeatable ? visit(world) : undefined]);
    return isRepeatable && !hasNewRoots ? (early as Found) : visit(world);
  };
  const below = top.withDescendants().filter((frame) => frame !== top && !frame.failed);
  const found = await Promise.all([
    page.read(() => enter(top)),
    ...below.map((frame) => within(FRAME_TIMEOUT_MS + visitMs, enter(frame).catch(unlessGone))),
  ]);
  return found.filter((each) => each !== undefined);
}

/** As `inEveryDocument`, for the current frame or one element, with the frames inside it. `visit` gets the element in its own document. */
export async function inEachDocumentOf<Found>(
  page: Page,
  scope: PageElement | undefined,
  visit: (world: World, scope?: PageElement) => Promise<Found>,
  visitMs = 0,
): Promise<Found[]> {
  const top = scope?.frame ?? page.frame;
  const isInside = async (frame: Frame): Promise<boolean> => {
    if (!scope || frame === top) return true;
    if (frame.parent !== top) return frame.parent !== undefined && isInside(frame.parent);
    return page.call(core, "contains", scope, { $element: await page.guard(() => ownerHandleOf(frame, scope.world)) });
  };
  const visitIfInside = async (world: World): Promise<Found | undefined> =>
    (await isInside(world.frame)) ? visit(world, world.frame === top ? scope : undefined) : undefined;
  return (await inEveryDocument(page, visitIfInside, { top, visitMs })).filter((each) => each !== undefined);
}
