import layoutSource from "page-script:layout";
import type { Overflow } from "../injected/checks/overflow.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { lendViewport } from "./emulation.ts";
import type { Page } from "./page.ts";
import { withAnimationsAtRest } from "./pinning.ts";
import { pageScript } from "./scripts.ts";

const layout = pageScript<typeof import("../injected/layout.ts")>("layout", layoutSource);

const TIDY_UP_MS = 1000;

/** How far the page sticks out of its viewport, once its transitions are over. */
export function overflowOf(page: Page): Promise<Overflow> {
  return withAnimationsAtRest(page, () =>
    page.read(() => page.callIn(page.tab.frames.main, layout, "measureOverflow")),
  );
}

/**
 * Runs `use` with a function that gives the tab another width and waits for the page to follow.
 * Afterwards the viewport and the scroll position are as they were, also if `use` fails.
 */
export async function withWidths<Result>(
  page: Page,
  use: (setWidth: (width: number) => Promise<void>) => Promise<Result>,
): Promise<Result> {
  const { main } = page.tab.frames;
  const scrolledTo = await page.read(() => page.callIn(main, layout, "scrollPosition"));
  const { world } = main;
  const loan = lendViewport(page.tab);
  try {
    return await use(async (width) => {
      await page.guard(() => loan.resize({ width }));
      await page.read(() => page.callIn(main, layout, "followResize"));
    });
  } finally {
    await loan.restore();
    page.tab.lastView = undefined;
    if (world) await within(TIDY_UP_MS, world.invoke(layout, "scrollBack", [scrolledTo]).catch(ignore));
  }
}
