// Gathers from the browser what a comparison of pictures needs.

import treeSource from "page-script:tree";
import { OrielError } from "../protocol/errors.ts";
import type { Box } from "../protocol/markup.ts";
import { parseTarget } from "../view/target.ts";
import type { Comparison, Score } from "../vision/compare.ts";
import { haveSameBytes, type Size, type Strips, sizeOf } from "../vision/image.ts";
import type { Tree } from "../vision/properties.ts";
import { isLarge, runJob } from "../vision/run.ts";
import type { Baseline } from "./baselines.ts";
import { inPicture, type Picture, withPicture } from "./capture.ts";
import type { PageElement } from "./element.ts";
import { find, findIfThere } from "./find.ts";
import { boxInViewport } from "./geometry.ts";
import type { Page } from "./page.ts";
import { core, pageScript } from "./scripts.ts";

const treeScript = pageScript<typeof import("../injected/tree.ts")>("tree", treeSource);

const MOST_NODES_IN_LINE = 3000;

export interface CompareOptions {
  selector?: string;
  full?: boolean;
  ignore?: string[];
  heatMap?: boolean;
}

export interface Compared {
  score: Score;
  actual: Strips;
  expected: Strips;
  heatMap?: Uint8Array;
  /** What the pictures leave out, and what else may mislead. */
  remarks: string[];
}

/** A tab while it is held at rest. */
interface Held {
  page: Page;
  picture: Picture;
  element?: PageElement;
}

export async function compareWithFile(page: Page, { path, png }: Baseline, options: CompareOptions): Promise<Compared> {
  const element = options.selector === undefined ? undefined : await find(page, options.selector);
  const gathered = await withPicture(page, { element, full: options.full }, async (picture) => {
    const found = await gather([{ page, picture, element }], [png], options);
    if (!element) found.remarks.push(...adviceOnFraming(picture, sizeOf([png]), options));
    return found;
  });
  return judge(page, { ...gathered, name: `the baseline ${path}` }, options);
}

/** A baseline that was taken in another way misses whatever the page looks like. */
function adviceOnFraming({ strips, scale }: Picture, { width, height }: Size, { full }: CompareOptions): string[] {
  const ours = sizeOf(strips);
  if (width === ours.width)
    return height > ours.height && !full
      ? ["the baseline is taller than the viewport. --full compares the whole page"]
      : [];
  const times = width / ours.width;
  return Number.isInteger(times)
    ? [
        `the baseline is ${times} times as wide. If it was taken at scale ${times * scale}, use \`oriel set viewport W H ${times * scale}\``,
      ]
    : [];
}

export async function compareWithTab(page: Page, other: Page, options: CompareOptions): Promise<Compared> {
  const { selector, full } = options;
  const element = selector === undefined ? undefined : await find(page, selector);
  const twin = selector && element && (await findTwin(page, other, selector, element));
  const gathered = await withPicture(page, { element, full }, (ours) =>
    withPicture(other, { element: twin || undefined, full }, async (theirs) => {
      const held = [
        { page, picture: ours, element },
        { page: other, picture: theirs, element: twin || undefined },
      ];
      const found = await gather(held, theirs.strips, options);
      if (!element && !full && ours.scrolledTo !== theirs.scrolledTo)
        found.remarks.push(
          `${page.tab.id} is scrolled to ${ours.scrolledTo}, and ${other.tab.id} to ${theirs.scrolledTo}. --full compares whole pages`,
        );
      return found;
    }),
  );
  return judge(page, gathered, options);
}

/** A ref belongs to one tab, so the other is searched by the element's selector. */
async function findTwin(page: Page, other: Page, target: string, element: PageElement): Promise<PageElement> {
  const written = "ref" in parseTarget(target) ? await page.call(treeScript, "uniqueSelector", element) : target;
  return find(other, written).catch((error: unknown) => {
    const { code, message } = OrielError.from(error);
    throw new OrielError(code, `in tab ${other.tab.id}, ${message}`);
  });
}

type Gathered = Omit<Comparison, "heatMap"> & { remarks: string[] };

async function gather(held: Held[], expected: Strips, { ignore = [] }: CompareOptions): Promise<Gathered> {
  const { strips: actual, scale } = (held[0] as Held).picture;
  const deep = held.length > 1;
  const remarks = held.flatMap(({ page, picture }) =>
    picture.gaps.map((gap) => (deep ? `in ${page.tab.id}, ${gap}` : gap)),
  );
  const ignored: Box[] = [];
  for (const target of ignore) {
    const boxes = (await Promise.all(held.map((each) => boxesOf(each, target)))).flat();
    if (boxes.length === 0) remarks.push(`--ignore ${target} matches nothing`);
    for (const box of boxes) ignored.push(box);
  }
  const readTree = ({ page, picture, element }: Held): Promise<Tree> => {
    const { main } = page.tab.frames;
    return page.callIn(main, treeScript, "readTree", picture.area, deep, element?.frame === main ? element : undefined);
  };
  const [ourTree, theirTree] = haveSameBytes(actual, expected) ? [] : await Promise.all(held.map(readTree));
  return { actual, expected, scale, ignored, ourTree, theirTree, remarks };
}

/** Every match of a target, in the picture's pixels. */
async function boxesOf({ page, picture }: Held, target: string): Promise<Box[]> {
  const parsed = parseTarget(target);
  const boxes = "ref" in parsed ? [] : await page.callIn(page.tab.frames.main, core, "boxesMatching", parsed);
  // A ref, or an element in a frame.
  const single = boxes.length === 0 ? await findIfThere(page, target) : undefined;
  if (single) boxes.push(await boxInViewport(page, single));
  return boxes.map((box) => inPicture(picture, box));
}

async function judge({ deadline }: Page, gathered: Gathered, { heatMap = false }: CompareOptions): Promise<Compared> {
  const { actual, expected, remarks, ourTree, theirTree } = gathered;
  if (!heatMap && haveSameBytes(actual, expected))
    return { actual, expected, remarks, score: { matchPercent: 100, differingPixels: 0, regions: [], causes: [] } };
  const large =
    isLarge(actual, expected) || [ourTree, theirTree].some((tree) => (tree?.nodes.length ?? 0) > MOST_NODES_IN_LINE);
  return { actual, expected, remarks, ...(await runJob({ deadline, large }, "compare", { ...gathered, heatMap })) };
}

/** Why a score misses `--min-match`, if it does. What only one picture has counts against it. */
export function missOf({ matchPercent, sizeMismatch }: Score, minMatch: number | undefined): string | undefined {
  const percent = sizeMismatch?.wholePercent ?? matchPercent;
  if (minMatch === undefined || percent >= minMatch) return undefined;
  return `the match is ${percent}%${sizeMismatch ? " with the part that only one picture has" : ""}, below ${minMatch}%`;
}
