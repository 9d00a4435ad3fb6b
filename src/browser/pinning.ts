import pinSource from "page-script:pin";
import type { Moment } from "../injected/pin.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { inEveryDocument } from "./documents.ts";
import type { Page } from "./page.ts";
import { pageScript } from "./scripts.ts";
import type { Tab } from "./tab.ts";

const pinScript = pageScript<typeof import("../injected/pin.ts")>("pin", pinSource);

const RELEASE_MS = 1000;

let lastHolder = 0;

/** Runs `use` with every animation of the tab at rest, then puts them back. Those that `seek` holds stay where they are. */
export async function withAnimationsAtRest<Result>(page: Page, use: () => Promise<Result>): Promise<Result> {
  const holder = `rest ${++lastHolder}`;
  try {
    await pinAnimations(page, holder, "rest");
    return await use();
  } finally {
    await releaseAnimations(page.tab, holder);
  }
}

/** Pins the animations in every frame and shadow root, and returns their number. A second call adds any new ones. */
export async function pinAnimations(page: Page, holder: string, moment: Moment): Promise<number> {
  return sum(await inEveryDocument(page, (world) => page.callIn(world, pinScript, "pin", holder, moment)));
}

/** Lets go of what `holder` pinned. It works after a command's deadline too, and never fails. */
export async function releaseAnimations(tab: Tab, holder: string): Promise<number> {
  const releases = tab.frames.main
    .withDescendants()
    .map(({ world }) => world && within(RELEASE_MS, world.invoke(pinScript, "release", [holder]).catch(ignore)));
  return sum((await Promise.all(releases)).map((answer) => Number(answer?.value ?? 0)));
}

function sum(counts: number[]): number {
  return counts.reduce((total, each) => total + each, 0);
}
