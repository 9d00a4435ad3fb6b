import { within } from "../../protocol/deadline.ts";
import { ignore } from "../../protocol/errors.ts";
import { clip, oneLine } from "../../protocol/wording.ts";
import { shortAddress } from "../address.ts";
import type { PageElement } from "../element.ts";
import { stateFor } from "../feature.ts";
import { type Page, unlessGone } from "../page.ts";
import type { Request } from "../requests.ts";
import { core } from "../scripts.ts";
import type { Tab, TabEvent } from "../tab.ts";
import { describeRequest, requestEvents } from "./request-events.ts";
import { awaitLoadTimers, TimerTracker } from "./timers.ts";

const DEFAULT_SETTLE_MS = 2000;
/** Kept back from the deadline, to read the page and reply. */
const REPLY_MS = 300;
/** How long a parsed page's images and the like may hold up its load event. */
const LOAD_GRACE_MS = 200;
const AWAITED_TYPES = new Set(["Document", "XHR", "Fetch", "Script", "Stylesheet"]);
const MOST_ERRORS_SHOWN = 3;

/** A dialog stops a handler midway. What it starts after the answer is the answer's work. */
const interrupted = stateFor((_: Tab): { tracker?: TimerTracker } => ({}));

/** The work that one command starts in a page: requests, timers, transitions, popups and a navigation. */
export class Activity {
  private readonly requests: Request[] = [];
  private readonly errors = new Set<string>();
  private readonly documentsAtStart: number;
  /** Tabs and downloads that were there before, and are not waited for. */
  private readonly earlier: Set<object>;
  private readonly onError = (message: string): void =>
    void this.errors.add(clip(oneLine(message.split("\n    at ")[0] ?? ""), 300));
  private readonly onRequest = (request: Request): void => void this.requests.push(request);
  private tracker?: TimerTracker;
  /** What is being waited for in the page itself. */
  private pageWork?: string;
  private isSettled = true;
  private isOver = false;

  constructor(private readonly page: Page) {
    const { tab } = page;
    this.documentsAtStart = tab.loading.documents;
    this.earlier = new Set([...tab.session.tabs.list(), ...tab.loading.downloads.keys()]);
    tab.requests.watcher = this.onRequest;
    tab.errorWatchers.add(this.onError);
    tab.expectedPopups.length = 0;
    this.tracker = interrupted(tab).tracker;
    interrupted(tab).tracker = undefined;
  }

  get hasNavigated(): boolean {
    return this.page.tab.loading.documents !== this.documentsAtStart;
  }

  /** Tracks the timers and transitions that start in a frame. Await it before sending input, which takes another route. */
  async watch(frame = this.tracker?.frame ?? this.page.tab.frames.main): Promise<void> {
    const { page } = this;
    if (page.options.settle === 0 || !frame.pageContext) return;
    if (this.tracker?.follows(frame)) return void (await page.guard(async () => this.tracker?.objectId));
    this.tracker?.stop();
    const tracker = new TimerTracker(frame);
    this.tracker = tracker;
    await Promise.all([
      page.guard(() => tracker.objectId),
      page.callIn(frame, core, "noteRunningAnimations").catch(ignore),
    ]);
  }

  /** Waits until the work is done, or for as long as `--settle` allows. */
  async settle(target?: PageElement): Promise<void> {
    const { options, deadline } = this.page;
    const cap = Math.min(options.settle ?? DEFAULT_SETTLE_MS, deadline.remaining - REPLY_MS);
    this.isSettled = cap > 0 && (await within(cap, this.drain(target))) === true;
  }

  stop(): void {
    const { tab } = this.page;
    this.isOver = true;
    if (tab.requests.watcher === this.onRequest) tab.requests.watcher = undefined;
    tab.errorWatchers.delete(this.onError);
    if (tab.dialogs.open) interrupted(tab).tracker = this.tracker;
    else this.tracker?.stop();
    this.tracker = undefined;
  }

  /** What the agent should hear of: requests for data, failures, page errors, and what has not ended. */
  events({ onlyFailures = false } = {}): TabEvent[] {
    const events = requestEvents(this.requests, this.page.tab, onlyFailures);
    for (const message of [...this.errors].slice(0, MOST_ERRORS_SHOWN))
      events.push({ type: "error", text: `page error: ${message}`, message });
    const unfinished = this.unfinished();
    if (unfinished.length > 0) events.push({ type: "unsettled", text: `still going on: ${unfinished.join(", ")}` });
    return events;
  }

  private unfinished(): string[] {
    const { loading, blocked, url } = this.page.tab;
    if ((this.isSettled && !loading.pendingUrl) || blocked.aborted) return [];
    if (this.downloads().length > 0) return [`downloading ${this.downloads().join(", ")} (oriel wait --download)`];
    const arriving = loading.pendingUrl ?? (this.hasNavigated && !loading.isParsed ? url : undefined);
    if (arriving) return [`loading ${shortAddress(arriving)} (oriel wait --load load)`];
    const requests = this.pendingRequests()
      .slice(0, 3)
      .map((request) => describeRequest(request, this.page.tab));
    return this.pageWork && requests.length === 0 ? [this.pageWork] : requests;
  }

  private pendingRequests(): Request[] {
    return this.requests.filter(
      ({ type, phase, isPolling }) =>
        AWAITED_TYPES.has(type) && !isPolling && (phase === "waiting" || phase === "receiving"),
    );
  }

  private isQuiet(): boolean {
    const { loading, expectedPopups } = this.page.tab;
    if (loading.pendingUrl !== undefined || (this.hasNavigated && !loading.isParsed)) return false;
    // A popup's first answer may turn out to be a download.
    const isOpening = this.popups().some(
      (popup) => popup.loading.documents === 0 && popup.loading.pendingUrl !== undefined,
    );
    return !isOpening && expectedPopups.length + this.downloads().length + this.pendingRequests().length === 0;
  }

  private popups(): Tab[] {
    return this.page.session.tabs.list().filter((tab) => tab.opener === this.page.tab && !this.earlier.has(tab));
  }

  private downloads(): string[] {
    const { tab } = this.page;
    return [tab, ...this.popups()].flatMap(({ loading }) =>
      [...loading.downloads].flatMap(([key, name]) => (this.earlier.has(key) ? [] : name)),
    );
  }

  /** A response can start a timer, and a timer a request, so this goes round until one round finds nothing. */
  private async drain(target?: PageElement): Promise<true> {
    const { page } = this;
    const { loading } = page.tab;
    let hasHadGrace = false;
    for (let isDone = false; !isDone && !this.isOver; ) {
      await page.until(() => this.isQuiet());
      for (const popup of this.popups()) await page.guard(() => popup.ready.catch(ignore));
      if (this.hasNavigated && !loading.isLoaded && !hasHadGrace) {
        hasHadGrace = true;
        await within(
          LOAD_GRACE_MS,
          page.until(() => loading.isLoaded),
        );
      }
      const awaited = (): number =>
        this.requests.filter(({ isPolling, type }) => !isPolling && AWAITED_TYPES.has(type)).length;
      const requestsBefore = awaited();
      this.pageWork = "timers";
      const waited = await this.awaitPageWork(target, requestsBefore > 0);
      this.pageWork = undefined;
      isDone = !waited && this.isQuiet() && awaited() === requestsBefore;
    }
    return true;
  }

  /** Waits for timers and transitions. Returns whether there were any, as each can start the other. */
  private async awaitPageWork(target: PageElement | undefined, hadRequests: boolean): Promise<boolean> {
    const { page, tracker } = this;
    if (!tracker || tracker.isLeftBehind) {
      if (this.hasNavigated && (await awaitLoadTimers(page))) return true;
      if (this.requests.some(({ type }) => type === "XHR" || type === "Fetch"))
        await page.callIn(page.tab.frames.main, core, "yieldToPage").catch(unlessGone);
      if (!this.hasNavigated || !this.isQuiet()) return false;
      this.pageWork = "the page's first render (oriel wait --text WORDS)";
      return (await page.callIn(page.tab.frames.main, core, "awaitFirstRender").catch(unlessGone)) === true;
    }
    const hadWork = await Promise.all([
      tracker.idle(page, hadRequests),
      !tracker.frame.isDetached &&
        page.callIn(tracker.frame, core, "awaitTransitions", target?.handle).catch(unlessGone),
    ]);
    return hadWork.includes(true);
  }
}
