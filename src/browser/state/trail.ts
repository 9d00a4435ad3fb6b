import type { Protocol } from "puppeteer-core";
import { ignore } from "../../protocol/errors.ts";
import { type Database, FILE_ORIGIN, type Item } from "../../protocol/storage.ts";
import { type CDPSession, whenDetached } from "../cdp.ts";
import { stateFor } from "../feature.ts";
import type { Frame } from "../frames.ts";
import { originOf } from "../network/origins.ts";
import { Queue } from "../queue.ts";
import type { Session } from "../session.ts";
import type { Tab } from "../tab.ts";

export type Part = "local" | "databases";

/** An origin that the session has been to, and its storage as it was last read. */
export class Site {
  localStorage: Item[] = [];
  indexedDB: Database[] = [];
  skipped: string[] = [];
  /** What has changed since. */
  readonly stale = new Set<Part>();
  /** It was left since it was last read, and a page's last writes are not always announced. */
  isUnsure = false;
  /** What was read has not been written to disk. */
  isUnsaved = false;
  /** A large database that changes all the time is read less often. */
  restsUntil = 0;
  /** A read clears `stale` before it has the answer, so the next must wait for it. */
  readonly reads = new Queue();

  constructor(readonly origin: string) {}

  get isEmpty(): boolean {
    return this.localStorage.length + this.indexedDB.length + this.skipped.length === 0;
  }

  markStale(): void {
    this.stale.add("local").add("databases");
  }
}

/** Where a session has been, and what has changed there. It only listens, so a page that stores nothing costs nothing. */
class Trail {
  readonly sites = new Map<string, Site>();
  /** Also those that only redirected. */
  readonly hosts = new Set<string>();
  /** Those that have stored something as another site's frame, which no tab of our own can reach. */
  readonly unkept = new Set<string>();
  onChange: () => void = ignore;

  constructor(private readonly session: Session) {}

  site(origin: string): Site {
    let site = this.sites.get(origin);
    if (!site) {
      site = new Site(origin);
      this.sites.set(origin, site);
      // A context of ours starts empty, and the browser's own does not.
      if (this.session.contextId === undefined) site.markStale();
    }
    return site;
  }

  /** With no part, it was sessionStorage, which the tab keeps. */
  noteStored(storageKey: string, part?: Part): void {
    this.onChange();
    // The key of partitioned storage goes on past the origin.
    const [address = "", partition] = storageKey.split("^");
    const origin = storageOriginOf(address);
    if (origin && partition) this.unkept.add(origin);
    else if (origin && part) this.site(origin).stale.add(part);
  }
}

export const trailOf = stateFor((session: Session) => new Trail(session));

interface TabTrail {
  /** The address of the tab's document, if a POST brought it. */
  postedTo?: string;
  sessionStorage?: { origin: string; items: Item[] };
  isSessionStorageStale: boolean;
}

export const tabTrailOf = stateFor((_: Tab): TabTrail => ({ isSessionStorageStale: false }));

/** The site of each frame that is on the same site as all above it. Any other has storage apart, which is not saved. */
const firstPartySites = new WeakMap<Frame, string>();

export function storageOriginOf(url: string): string | undefined {
  return url.startsWith("file:") ? FILE_ORIGIN : originOf(url);
}

/** A frame that shows the origin and can answer now. */
export function frameShowing(session: Session, origin: string, isAwake: (tab: Tab) => boolean): Frame | undefined {
  return session.tabs
    .list()
    .filter((tab) => !tab.blocked.aborted && tab.loading.pendingUrl === undefined && isAwake(tab))
    .flatMap((tab) => tab.frames.main.withDescendants())
    .find((frame) => frame.world && firstPartySites.has(frame) && storageOriginOf(frame.url) === origin);
}

export function followTab(tab: Tab): Promise<unknown> {
  const { cdp, session } = tab;
  const trail = trailOf(session);
  const own = tabTrailOf(tab);
  const tracked = new Set<string>();
  let posted: string | undefined;
  let shown: string | undefined;

  const approach = (url: string): void => {
    const origin = storageOriginOf(url);
    if (!origin || tracked.has(origin)) return;
    tracked.add(origin);
    trail.hosts.add(new URL(origin).hostname);
    cdp.send("Storage.trackIndexedDBForOrigin", { origin }).catch(ignore);
  };
  const leave = (): void => {
    if (!shown) return;
    const site = trail.site(shown);
    site.isUnsure = true;
    if (!site.isEmpty) site.markStale();
  };
  const onNavigated = ({ id, url, loaderId, securityOrigin, domainAndRegistry }: Protocol.Page.Frame): void => {
    const frame = tab.frames.get(id);
    if (!frame) return;
    const origin = storageOriginOf(securityOrigin);
    const site = origin && `${new URL(origin).protocol}//${domainAndRegistry || new URL(origin).hostname}`;
    if (site && (!frame.parent || firstPartySites.get(frame.parent) === site)) {
      firstPartySites.set(frame, site);
      approach(origin);
      trail.site(origin);
    } else firstPartySites.delete(frame);
    if (frame.parent) return;
    if (origin !== shown) {
      leave();
      own.isSessionStorageStale ||= own.sessionStorage !== undefined;
    }
    shown = origin;
    own.postedTo = posted === loaderId ? url : undefined;
    trail.onChange();
  };

  cdp.on("Network.requestWillBeSent", ({ type, frameId, loaderId, request }) => {
    if (type !== "Document") return;
    approach(request.url);
    if (frameId === tab.targetId) posted = request.method === "GET" ? undefined : loaderId;
  });
  cdp.on("Network.responseReceivedExtraInfo", ({ headers }) => {
    if (headers["set-cookie"] ?? headers["Set-Cookie"]) trail.onChange();
  });
  cdp.on("Page.frameNavigated", ({ frame }) => onNavigated(frame));
  cdp.on("Page.navigatedWithinDocument", () => trail.onChange());
  whenDetached(cdp, () => {
    leave();
    trail.onChange();
  });
  // A tab that we attach to has its document already.
  if (session.isGuest) cdp.send("Page.getFrameTree").then(({ frameTree }) => onNavigated(frameTree.frame), ignore);
  return watchStorage(tab, cdp);
}

/** A frame with a process of its own reports its storage apart from its tab. */
export function watchStorage(tab: Tab, cdp: CDPSession): Promise<unknown> {
  const trail = trailOf(tab.session);
  for (const change of ["ItemAdded", "ItemUpdated", "ItemRemoved", "ItemsCleared"] as const) {
    cdp.on(`DOMStorage.domStorage${change}`, ({ storageId: { isLocalStorage, storageKey = "" } }) => {
      tabTrailOf(tab).isSessionStorageStale ||= !isLocalStorage;
      trail.noteStored(storageKey, isLocalStorage ? "local" : undefined);
    });
  }
  for (const change of ["List", "Content"] as const)
    cdp.on(`Storage.indexedDB${change}Updated`, ({ storageKey }) => trail.noteStored(storageKey, "databases"));
  cdp.on("Network.requestWillBeSent", ({ type, frameId, request }) => {
    const origin = type === "Document" && frameId !== tab.targetId && originOf(request.url);
    // Chrome refuses the key if the frame is of the same site.
    const storageKey = origin && `${origin}/^0${firstPartySites.get(tab.frames.main)}`;
    if (storageKey) cdp.send("Storage.trackIndexedDBForStorageKey", { storageKey }).catch(ignore);
  });
  return cdp.send("DOMStorage.enable");
}
