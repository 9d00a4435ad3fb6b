import type { Tab } from "./tab.ts";

/** A navigation that the page asks for, but that never starts (a mailto: link), is given up on. */
const START_WITHIN_MS = 300;
/** A link that says it downloads has first to hear from its server. */
const DOWNLOAD_WITHIN_MS = 2000;

interface Navigation {
  status?: number;
  failure?: string;
}

/** Where a tab's main frame is in loading a document. */
export class Loading {
  /** The address of a navigation that has not yet replaced the document. */
  pendingUrl?: string;
  /** Counts the documents that the tab has shown. */
  documents = 0;
  /** Counts its navigations, also those within one document. */
  moves = 0;
  isParsed = true;
  isLoaded = true;
  /** The HTTP status of the document, if it came over HTTP. */
  status?: number;
  /** Chrome's code for why the document could not be loaded. */
  failure?: string;
  /** The downloads under way, with their names. */
  readonly downloads = new Map<object, string>();
  private expectedDownload?: Timer;
  /** By loader, the newest last. One that has its answer can still land after another has begun. */
  private readonly underWay = new Map<string, Navigation>();
  private startTimer?: Timer;

  constructor(private readonly tab: Tab) {
    const { cdp, targetId } = tab;
    cdp.on("Page.frameRequestedNavigation", ({ frameId, url, disposition }) => {
      if (disposition === "newTab" || disposition === "newWindow") tab.expectedPopups.push(url);
      if (frameId !== targetId || disposition !== "currentTab") return;
      this.setPending(url);
      this.startTimer = setTimeout(() => this.setPending(undefined), START_WITHIN_MS);
    });
    cdp.on("Page.frameStartedNavigating", ({ frameId, url, loaderId, navigationType }) => {
      if (frameId !== targetId) return;
      if (!/sameDocument/i.test(navigationType)) this.underWay.set(loaderId, {});
      this.setPending(url);
    });
    cdp.on("Network.responseReceived", ({ requestId, response }) => {
      const navigation = this.underWay.get(requestId);
      if (navigation && response.url.startsWith("http")) navigation.status = response.status;
    });
    cdp.on("Network.loadingFailed", ({ requestId, errorText, canceled }) => {
      const navigation = this.underWay.get(requestId);
      if (!navigation) return;
      navigation.failure = errorText;
      if (!canceled) return;
      // A download, or a 204: the document stays.
      const mayDownload = navigation.status === 200 && !this.isOvertaken(requestId);
      if (mayDownload && this.downloads.size === 0) this.expectDownload(START_WITHIN_MS);
      this.end(requestId);
    });
    tab.frames.messageWatchers.add(({ type }) => type === "download" && this.expectDownload(DOWNLOAD_WITHIN_MS));
    cdp.on("Page.frameNavigated", ({ frame }) => {
      if (frame.id !== targetId) return;
      this.documents++;
      this.moves++;
      this.isParsed = this.isLoaded = false;
      const { status, failure = "net::ERR_FAILED" } = this.underWay.get(frame.loaderId) ?? {};
      this.status = status;
      this.failure = frame.unreachableUrl && status === undefined ? failure : undefined;
      this.end(frame.loaderId);
    });
    cdp.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      if (frameId !== targetId) return;
      this.moves++;
      this.setPending(url === this.pendingUrl ? undefined : this.pendingUrl);
    });
    cdp.on("Page.domContentEventFired", () => this.reach(false));
    cdp.on("Page.loadEventFired", () => this.reach(true));
    cdp.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (frameId !== targetId) return;
      if (!this.startTimer) this.pendingUrl = undefined;
      this.reach(true);
    });
  }

  /** The document is all there, and no other is on its way. */
  get isReadable(): boolean {
    return this.isParsed && this.pendingUrl === undefined;
  }

  /** The page has asked for a navigation that Chrome has yet to begin. */
  get isAboutToLeave(): boolean {
    return this.startTimer !== undefined;
  }

  beginDownload(download: object, name: string): void {
    this.downloads.set(download, name);
    this.stopExpecting();
  }

  endDownload(download: object): void {
    this.downloads.delete(download);
    this.tab.changed.notify();
    this.tab.opener?.changed.notify();
  }

  private isOvertaken(loaderId: string): boolean {
    return this.underWay.has(loaderId) && [...this.underWay.keys()].at(-1) !== loaderId;
  }

  /** Forgets a navigation. The tab is still loading if a later one is under way. */
  private end(loaderId: string): void {
    const isOvertaken = this.isOvertaken(loaderId);
    if (isOvertaken) this.underWay.delete(loaderId);
    else this.underWay.clear();
    this.setPending(isOvertaken ? this.pendingUrl : undefined);
  }

  private expectDownload(withinMs: number): void {
    const expected = setTimeout(() => this.stopExpecting(), withinMs);
    this.downloads.set(expected, "a file");
    this.stopExpecting();
    this.expectedDownload = expected;
  }

  private stopExpecting(): void {
    clearTimeout(this.expectedDownload);
    if (this.expectedDownload) this.endDownload(this.expectedDownload);
  }

  private setPending(url: string | undefined): void {
    clearTimeout(this.startTimer);
    this.startTimer = undefined;
    this.pendingUrl = url;
    this.tab.changed.notify();
    this.tab.opener?.changed.notify();
  }

  private reach(isLoaded: boolean): void {
    this.isParsed = true;
    this.isLoaded ||= isLoaded;
    this.tab.changed.notify();
  }
}
