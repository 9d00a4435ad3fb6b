import timersSource from "page-script:timers";
import { ignore } from "../../protocol/errors.ts";
import type { Frame } from "../frames.ts";
import { type Page, unlessGone } from "../page.ts";
import type { Tab } from "../tab.ts";

const TRACK = `(${timersSource}).track()`;

/** Follows the timers that a frame's document starts, from now until `stop`. */
export class TimerTracker {
  private readonly context?: string;
  private readonly document: number;
  /** The page's side of it, once that is in place. */
  readonly objectId: Promise<string | undefined>;

  constructor(readonly frame: Frame) {
    this.context = frame.pageContext;
    this.document = frame.tab.loading.documents;
    this.objectId = frame.cdp
      .send("Runtime.evaluate", { expression: TRACK, uniqueContextId: this.context, silent: true })
      .then(({ result, exceptionDetails }) => (exceptionDetails ? undefined : result.objectId), ignore);
  }

  follows(frame: Frame): boolean {
    return this.context === frame.pageContext;
  }

  /** The tab has gone on to another document. */
  get isLeftBehind(): boolean {
    return this.document !== this.frame.tab.loading.documents;
  }

  /** Waits for the timers to fire. Returns whether there were any. */
  async idle(page: Page, alsoUnattributed: boolean): Promise<boolean> {
    const objectId = await this.objectId;
    if (!objectId) return false;
    const functionDeclaration = `function () { return this.idle(${alsoUnattributed}); }`;
    const answer = await page
      .guard(() => this.frame.cdp.send("Runtime.callFunctionOn", { objectId, functionDeclaration, awaitPromise: true }))
      .catch(unlessGone);
    return answer?.result.value === true;
  }

  stop(): void {
    const { cdp } = this.frame;
    void this.objectId.then((objectId) => {
      if (!objectId) return;
      cdp
        .send("Runtime.callFunctionOn", { objectId, functionDeclaration: "function () { this.stop(); }" })
        .catch(ignore);
      cdp.send("Runtime.releaseObject", { objectId }).catch(ignore);
    });
  }
}

const LOAD_TRACKER = 'globalThis[Symbol.for("oriel.timers")]';
const tracksLoads = new WeakSet<Tab>();

/** Makes each later load in the tab wait for the timers that it starts, as an action does. */
export function settleLoadsOnTimers(tab: Tab): Promise<unknown> {
  tracksLoads.add(tab);
  const source = `if (window === top) ${LOAD_TRACKER} = ${TRACK}`;
  return tab.cdp.send("Page.addScriptToEvaluateOnNewDocument", { source });
}

/** Waits for the timers of a load, in a tab that tracks them. Returns whether there were any. */
export async function awaitLoadTimers(page: Page): Promise<boolean> {
  if (!tracksLoads.has(page.tab)) return false;
  const idle = { expression: `${LOAD_TRACKER}?.idle(true) ?? false`, awaitPromise: true, silent: true };
  // A timer that has left the page leaves another to wait for.
  const answer = await page.send("Runtime.evaluate", idle).catch(unlessGone);
  return !answer || answer.result.value === true;
}
