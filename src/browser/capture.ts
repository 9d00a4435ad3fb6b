import shotSource from "page-script:shot";
import type { Protocol } from "puppeteer-core";
import { within } from "../protocol/deadline.ts";
import { ignore, messageOf, OrielError } from "../protocol/errors.ts";
import type { Box } from "../protocol/markup.ts";
import { count } from "../protocol/wording.ts";
import { intersect } from "../vision/boxes.ts";
import { LONGEST_SIDE, MOST_PIXELS, type Strips } from "../vision/image.ts";
import { ownerHandleOf } from "./discovery.ts";
import type { PageElement } from "./element.ts";
import { keepingTouch } from "./emulation.ts";
import { boxInViewport } from "./geometry.ts";
import { Obstacle, type Page } from "./page.ts";
import { Rest } from "./pinning.ts";
import { core, pageScript } from "./scripts.ts";

export const shot = pageScript<typeof import("../injected/shot.ts")>("shot", shotSource);

/** Chrome leaves parts of a larger capture blank, or repeats them. */
const STRIP_ROWS = 8192;
const MOST_COLUMNS = 16_384;
const LOADING_MS = 2000;

/** A request that never ends holds up one picture only. */
const awaitedBefore = new WeakSet<object>();

/** What to take. With neither, the viewport. */
export interface Framing {
  element?: PageElement;
  full?: boolean;
}

export interface Picture {
  strips: Strips;
  /** What it shows, in CSS pixels from the viewport's corner. */
  area: Box;
  /** Its pixels for each CSS pixel. */
  scale: number;
  /** Where the page was scrolled to, as "x,y". */
  scrolledTo: string;
  /** What it leaves out. */
  gaps: string[];
}

/** The tab's pixels as they are, encoded. */
export function capture(page: Page, request: Protocol.Page.CaptureScreenshotRequest = {}): Promise<Buffer> {
  return page.retry(async () => {
    try {
      const asked = page.send("Page.captureScreenshot", { optimizeForSpeed: true, ...request });
      const { data } = await (request.captureBeyondViewport ? keepingTouch(page.tab, asked) : asked);
      return Buffer.from(data, "base64");
    } catch (error) {
      // Right after a load there may be no surface to copy yet.
      if (error instanceof OrielError || !messageOf(error).includes("Unable to capture")) throw error;
      throw new Obstacle("timeout", "the page painted nothing to capture. Try again once it has loaded.");
    }
  });
}

/** Takes a picture of the page at rest, and keeps the page so while `use` runs. Then it is put back as it was. */
export async function withPicture<Result>(
  page: Page,
  framing: Framing,
  use: (picture: Picture) => Promise<Result>,
): Promise<Result> {
  const { frames } = page.tab;
  try {
    using rest = new Rest(page);
    // If the page navigates midway, the next one is readied too.
    return await use(await page.read(async () => take(page, framing, rest, await prepare(page, framing, rest))));
  } finally {
    // Not awaited: a later command's calls queue up behind this one.
    for (const { world } of frames.main.withDescendants()) world?.invoke(shot, "restore", []).catch(ignore);
  }
}

/** A box in the viewport, as pixels of the picture. */
export function inPicture({ area, scale }: Picture, { x, y, width, height }: Box): Box {
  return roundOut({ x: (x - area.x) * scale, y: (y - area.y) * scale, width: width * scale, height: height * scale });
}

async function prepare(page: Page, { element, full = false }: Framing, rest: Rest): Promise<string[]> {
  const { main } = page.tab.frames;
  const { isWhole, gaps } = element
    ? await bringOut(page, element)
    : { isWhole: full, gaps: full ? await wake(page) : [] };

  for (const frame of main.withDescendants().slice(1)) frame.world?.invoke(shot, "comeToRest", [false]).catch(ignore);
  const [{ hasWaited, stillLoading }, wasDecorating] = await Promise.all([
    page.callIn(main, shot, "comeToRest", isWhole),
    untilDecorated(page),
    rest.pin(),
  ]);
  if (hasWaited || wasDecorating) await rest.pin();
  if (stillLoading.length > 0) gaps.push(`the picture lacks what is still loading: ${stillLoading.join(", ")}`);
  return gaps;
}

/** Scrolls an element into view. One that cannot stand clear there is taken from the whole page, past the viewport. */
async function bringOut(page: Page, element: PageElement): Promise<{ isWhole: boolean; gaps: string[] }> {
  const isOnPage = !element.frame.parent;
  const fits = !isOnPage || (await page.call(shot, "fitsViewport", element));
  const clipper = await reveal(page, element, fits);
  let bar = await page.call(shot, "barOver", element);
  const isWhole = isOnPage && (!fits || bar !== undefined);
  const gaps = isWhole ? await wake(page, element) : [];
  if (isWhole) bar = await page.call(shot, "barOver", element);
  if (bar) gaps.push(`${bar} lies over ${element}`);
  if (clipper) gaps.push(`${element} is larger than ${clipper}, which hides the rest of it`);
  return { isWhole, gaps };
}

/** Starts what waits to be scrolled to, and says what will not stay. */
async function wake(page: Page, scope?: PageElement): Promise<string[]> {
  const unseen = await page.callIn(page.tab.frames.main, shot, "wakeLazyContent", scope);
  if (unseen.length === 0) return [];
  return [
    `the picture lacks ${count(unseen.length, "element")} that the page shows only while in view, such as ${unseen[0]}. A taller \`oriel set viewport\` shows more`,
  ];
}

/** Waits for style sheets and background images, whose loading a page script cannot see. Returns whether there were any. */
async function untilDecorated(page: Page): Promise<boolean> {
  const awaited = [...page.tab.requests.inFlight.values()].filter(
    (request) => (request.type === "Image" || request.type === "Stylesheet") && !awaitedBefore.has(request),
  );
  if (awaited.length === 0) return false;
  for (const request of awaited) awaitedBefore.add(request);
  await within(
    LOADING_MS,
    page.until(() => awaited.every(({ phase }) => phase === "ended")),
  );
  return true;
}

/** Scrolls an element into view in its frame, and each frame in the one around it. */
async function reveal(page: Page, element: PageElement, inWindow: boolean): Promise<string | undefined> {
  let clipper = await page.call(shot, "reveal", element, inWindow);
  let inner = element.frame.parent && (await page.call(core, "boxOf", element));
  for (let frame = element.frame; inner && frame.parent; frame = frame.parent) {
    const child = frame;
    const parent = await page.worldOf(frame.parent);
    const owner = { $element: await page.guard(() => ownerHandleOf(child, parent)) };
    const outerClipper = await page.callIn(parent, shot, "reveal", owner, true, inner);
    clipper ??= outerClipper;
    const { x, y } = await page.callIn(parent, core, "boxOf", owner);
    inner = { ...inner, x: inner.x + x, y: inner.y + y };
  }
  if (element.frame.parent) await page.callIn(element.world, shot, "followScroll");
  return clipper;
}

async function take(page: Page, { element, full }: Framing, rest: Rest, gaps: string[]): Promise<Picture> {
  const { main } = page.tab.frames;
  if (!element && !full) {
    const [{ viewport, pixelRatio, zoom }, png] = await Promise.all([
      page.callIn(main, shot, "measure"),
      capture(page),
    ]);
    return {
      strips: [png],
      area: { ...viewport, x: 0, y: 0 },
      scale: pixelRatio * zoom,
      scrolledTo: `${viewport.x},${viewport.y}`,
      gaps,
    };
  }
  const [{ viewport, page: whole, pixelRatio: scale }, box, shell] = await Promise.all([
    page.callIn(main, shot, "measure"),
    element && boxInViewport(page, element),
    element ? undefined : page.callIn(main, shot, "innerScroller"),
  ]);
  if (shell)
    gaps.push(
      `${shell.selector} scrolls by itself, and ${count(shell.hidden, "px", "px")} of it are not in the picture${whole.height > viewport.height ? "" : `. To see all: \`oriel set viewport ${viewport.width} ${viewport.height + shell.hidden}\``}`,
    );
  const wanted = box ? intersect(roundOut({ ...box, x: box.x + viewport.x, y: box.y + viewport.y }), whole) : whole;
  if (box && (Math.min(box.width, box.height) === 0 || Math.min(wanted.width, wanted.height) <= 0))
    throw new OrielError("hidden", `${element} takes up no room on the page, so there is nothing to capture.`);

  const width = Math.min(wanted.width, Math.floor(MOST_COLUMNS / scale));
  const height = Math.min(
    wanted.height,
    Math.floor(Math.min(MOST_PIXELS / Math.ceil(width * scale), LONGEST_SIDE) / scale) - 1,
  );
  if (width < wanted.width || height < wanted.height)
    gaps.push(`only ${width}×${height} of ${wanted.width}×${wanted.height} px fit in one picture`);

  const area = { x: wanted.x - viewport.x, y: wanted.y - viewport.y, width, height };
  const isInView = area.x >= 0 && area.y >= 0 && area.x + width <= viewport.width && area.y + height <= viewport.height;
  // A multiple of 8 is a whole number of pixels at every usual scale, so strips meet exactly.
  const step = Math.floor(STRIP_ROWS / scale / 8) * 8;
  if (!isInView) await Promise.all([page.callIn(main, core, "muteResizes"), rest.keep()]);
  const strips: Strips = [];
  for (let top = 0; top < height; top += step) {
    const clip = { x: wanted.x, y: wanted.y + top, width, height: Math.min(step, height - top), scale: 1 };
    if (height > step) page.deadline.explain(() => tooTall(page, top, height));
    strips.push(await capture(page, { clip, captureBeyondViewport: !isInView }));
  }
  return { strips, area, scale, scrolledTo: `${viewport.x},${viewport.y}`, gaps };
}

function tooTall({ deadline }: Page, taken: number, height: number): OrielError {
  return new OrielError(
    "timeout",
    `only ${taken} of the picture's ${height} px were taken in ${deadline.ms} ms, so nothing was saved. Allow longer with --timeout, or take one element.`,
  );
}

function roundOut({ x, y, width, height }: Box): Box {
  const [left, top] = [Math.floor(x + 0.01), Math.floor(y + 0.01)];
  return { x: left, y: top, width: Math.ceil(x + width - 0.01) - left, height: Math.ceil(y + height - 0.01) - top };
}
