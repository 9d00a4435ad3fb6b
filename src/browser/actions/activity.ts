import timersSource from "page-script:timers";
import { within } from "../../protocol/deadline.ts";
import { ignore } from "../../protocol/errors.ts";
import { clip, count, oneLine } from "../../protocol/wording.ts";
import { shortAddress } from "../address.ts";
import type { PageElement } from "../element.ts";
import type { Frame } from "../frames.ts";
import { type Page, unlessGone } from "../page.ts";
import type { Request } from "../requests.ts";
import { core } from "../scripts.ts";
import type { Tab, TabEvent } from "../tab.ts";

const DEFAULT_SETTLE_MS = 2000;
/** Kept back from the deadline, to read the page and reply. */
const REPLY_MS = 300;
/** How long a parsed page's images and the like may hold up its load event. */
const LOAD_GRACE_MS = 200;
const AWAITED_TYPES = new Set(["Document", "XHR", "Fetch", "Script", "Stylesheet"]);
const MOST_REQUESTS_SHOWN = 6;
const MOST_ERRORS_SHOWN = 3;

const LOAD_TRACKER = 'globalThis[Symbol.for("oriel.timers")]';

const tracksLoads = new WeakSet<Tab>();

/** Makes each later load in the tab wait for the timers that it starts, as an action does. */
export function settleLoadsOnTimers(tab: Tab): Promise<unknown> {
  tracksLoads.add(tab);
  const source = `if (window === top) ${LOAD_TRACKER} = (${timersSource}).track()`;
  return tab.cdp.send("Page.addScriptToEvaluateOnNewDocument", { source });
}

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
  private tracker?: { frame: Frame; context: string; objectId: Promise<string | undefined> };
  private isWaitingForTimers = false;
  private isSettled = true;
  private isOver = false;

  constructor(private readonly page: Page) {
    const { tab } = page;
    this.documentsAtStart = tab.loading.documents;
    this.earlier = new Set([...tab.session.tabs.list(), ...tab.loading.downloads.keys()]);
    tab.requests.watcher = this.onRequest;
    tab.errorWatchers.add(this.onError);
    tab.expectedPopups.length = 0;
  }

  get hasNavigated(): boolean {
    return this.page.tab.loading.documents !== this.documentsAtStart;
  }

  /** Tracks the timers and transitions that start in a frame. Await it before sending input, which takes another route. */
  async watch(frame: Frame): Promise<void> {
    if (this.page.options.settle === 0 || !frame.pageContext) return;
    if (this.tracker?.context === frame.pageContext)
      return void (await this.page.guard(async () => this.tracker?.objectId));
    this.stopTracker();
    const started = frame.cdp.send("Runtime.evaluate", {
      expression: `(${timersSource}).track()`,
      uniqueContextId: frame.pageContext,
      silent: true,
    });
    const objectId = started.then(
      ({ result, exceptionDetails }) => (exceptionDetails ? undefined : result.objectId),
      ignore,
    );
    this.tracker = { frame, context: frame.pageContext, objectId };
    await Promise.all([
      this.page.guard(() => objectId),
      this.page.callIn(frame, core, "noteRunningAnimations").catch(ignore),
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
    this.stopTracker();
  }

  /** What the agent should hear of: requests for data, failures, page errors, and what has not ended. */
  events({ onlyFailures = false } = {}): TabEvent[] {
    const { url } = this.page.tab;
    const hasFailed = ({ status = 0, failure }: Request): boolean => failure !== undefined || status >= 400;
    const worthTelling = this.requests.filter((request) => {
      if (
        request.isPolling ||
        request.url.endsWith("/favicon.ico") ||
        (request.type === "Document" && request.frameId === this.page.tab.targetId)
      )
        return false;
      return (
        hasFailed(request) ||
        (!onlyFailures && request.status !== undefined && (request.type === "XHR" || request.type === "Fetch"))
      );
    });
    const shown =
      worthTelling.length > MOST_REQUESTS_SHOWN
        ? worthTelling.toSorted((a, b) => Number(hasFailed(b)) - Number(hasFailed(a))).slice(0, MOST_REQUESTS_SHOWN)
        : worthTelling;
    const events: TabEvent[] = shown.map(({ method, url: address, status, failure }) => ({
      type: "request",
      text: `${method} ${clip(shortAddress(address, url), 120)} ${failure && (status ?? 0) < 400 ? `failed: ${failure}` : status}`,
      method,
      url: address,
      status,
    }));
    if (worthTelling.length > shown.length)
      events.push({ type: "more", text: `… ${count(worthTelling.length - shown.length, "more request")}` });
    for (const message of [...this.errors].slice(0, MOST_ERRORS_SHOWN))
      events.push({ type: "error", text: `page error: ${message}`, message });
    const unfinished = this.unfinished();
    if (unfinished.length > 0) events.push({ type: "unsettled", text: `still going on: ${unfinished.join(", ")}` });
    return events;
  }

  private unfinished(): string[] {
    const { loading, url, blocked } = this.page.tab;
    if (this.isSettled || blocked.aborted) return [];
    if (this.downloads().length > 0) return [`downloading ${this.downloads().join(", ")} (oriel wait --download)`];
    if (loading.pendingUrl) return [`loading ${shortAddress(loading.pendingUrl)}`];
    const requests = this.pendingRequests()
      .slice(0, 3)
      .map((request) => `${request.method} ${clip(shortAddress(request.url, url), 120)}`);
    return this.isWaitingForTimers && requests.length === 0 ? ["timers"] : requests;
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
      this.isWaitingForTimers = true;
      const waited = await this.awaitPageWork(target, requestsBefore > 0);
      this.isWaitingForTimers = false;
      isDone = !waited && this.isQuiet() && awaited() === requestsBefore;
    }
    return true;
  }

  /** Waits for timers and transitions. Returns whether there were any, as each can start the other. */
  private async awaitPageWork(target: PageElement | undefined, hadRequests: boolean): Promise<boolean> {
    const { page, tracker } = this;
    if (this.hasNavigated && tracksLoads.has(page.tab)) {
      const idle = { expression: `${LOAD_TRACKER}?.idle(true) ?? false`, awaitPromise: true, silent: true };
      // A timer that has left the page leaves another to wait for.
      const answer = await page.send("Runtime.evaluate", idle).catch(unlessGone);
      return !answer || answer.result.value === true;
    }
    if (!tracker || this.hasNavigated) {
      if (this.requests.some(({ type }) => type === "XHR" || type === "Fetch"))
        await page.callIn(page.tab.frames.main, core, "yieldToPage").catch(unlessGone);
      return false;
    }
    const objectId = await tracker.objectId;
    const idle = {
      objectId,
      functionDeclaration: `function () { return this.idle(${hadRequests}); }`,
      awaitPromise: true,
    };
    const [timers, hadTransitions] = await Promise.all([
      objectId ? page.guard(() => tracker.frame.cdp.send("Runtime.callFunctionOn", idle)).catch(unlessGone) : undefined,
      tracker.frame.isDetached
        ? false
        : page.callIn(tracker.frame, core, "awaitTransitions", target?.handle).catch(unlessGone),
    ]);
    return timers?.result.value === true || hadTransitions === true;
  }

  private stopTracker(): void {
    const { tracker } = this;
    this.tracker = undefined;
    void tracker?.objectId.then((objectId) => {
      if (!objectId) return;
      tracker.frame.cdp
        .send("Runtime.callFunctionOn", { objectId, functionDeclaration: "function () { this.stop(); }" })
        .catch(ignore);
      tracker.frame.cdp.send("Runtime.releaseObject", { objectId }).catch(ignore);
    });
  }
}
