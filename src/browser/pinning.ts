import pinSource from "page-script:pin";
import type { Moment } from "../injected/pin.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { inEveryDocument } from "./documents.ts";
import type { Page } from "./page.ts";
import { pageScript } from "./scripts.ts";
import type { Tab } from "./tab.ts";
import type { World } from "./world.ts";

const pinScript = pageScript<typeof import("../injected/pin.ts")>("pin", pinSource);

const RELEASE_MS = 1000;

let lastHolder = 0;

/** Holds a tab's animations at rest until it is disposed of. Those that `seek` holds stay where they are. */
export class Rest {
  private readonly holder = `rest ${++lastHolder}`;

  constructor(private readonly page: Page) {}

  /** A second call adds any that have started since. */
  async pin(): Promise<void> {
    await pinAnimations(this.page, this.holder, "rest");
  }

  /** From now on, also pins those that start. */
  async keep(): Promise<void> {
    const { page, holder } = this;
    await inEveryDocument(page, (world) => page.callIn(world, pinScript, "keepAtRest", holder), { isRepeatable: true });
  }

  /** Not awaited: a later command's calls queue up behind it. */
  [Symbol.dispose](): void {
    void releaseAnimations(this.page.tab, this.holder);
  }
}

export async function withAnimationsAtRest<Result>(page: Page, use: () => Promise<Result>): Promise<Result> {
  using rest = new Rest(page);
  await rest.pin();
  return await use();
}

/** Pins the animations in every frame and shadow root, and returns their number. A second call adds any new ones. */
export async function pinAnimations(page: Page, holder: string, moment: Moment): Promise<number> {
  const pin = (world: World): Promise<number> => page.callIn(world, pinScript, "pin", holder, moment);
  return sum(await inEveryDocument(page, pin, { isRepeatable: true }));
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
