import { hasCode, ignore } from "../../protocol/errors.ts";
import type { Cookie, OriginState, State } from "../../protocol/storage.ts";
import { clip, count, quote } from "../../protocol/wording.ts";
import { isFrozen } from "../freezing.ts";
import type { Session } from "../session.ts";
import type { Tab } from "../tab.ts";
import { hasExpired, readCookies, writeCookies } from "./cookies.ts";
import { frameShowing, type Site, storageOriginOf, tabTrailOf, trailOf } from "./trail.ts";
import { type Call, callIn, inTime, Visitor } from "./visitor.ts";

// Moves a session's cookies and storage out of the browser, and into it.

/** A page that is this slow to give its localStorage is busy or hung, and a visitor does the job. */
const LIVE_ANSWER_MS = 300;
const LOOK_AGAIN_MS = 10;
/** By size and not by how long the read took, so that a busy machine does not put off saving a login. */
const REST_MS_A_MIB = 400;

const isAwake = (tab: Tab): boolean => !isFrozen(tab);

/** Runs `use` in a tab that shows the origin, or else in the visitor. */
async function atOrigin<Result>(
  session: Session,
  origin: string,
  visitor: Visitor,
  use: (call: Call) => Promise<Result>,
): Promise<Result> {
  const givesUpAt = performance.now() + LIVE_ANSWER_MS;
  // A tab between two pages of the origin is back sooner than a visitor's process could start.
  const isThere = (tab: Tab): boolean =>
    !tab.blocked.aborted &&
    !tab.loading.failure &&
    isAwake(tab) &&
    storageOriginOf(tab.loading.pendingUrl ?? tab.url) === origin;
  for (;;) {
    const frame = frameShowing(session, origin, isAwake);
    const live = frame && callIn(frame);
    const patience = givesUpAt - performance.now();
    const answers = live && (await inTime(live("readItem", "local", ""), patience).then(() => true, ignore));
    const done = answers ? await use(live).then((result) => ({ result }), ignore) : undefined;
    if (done) return done.result;
    if (performance.now() + LOOK_AGAIN_MS >= givesUpAt || !session.tabs.list().some(isThere))
      return use(await visitor.visit(origin));
    await Bun.sleep(LOOK_AGAIN_MS);
  }
}

/** Reads again what is stale of a site. */
export async function refreshSite(session: Session, site: Site, visitor: Visitor, mayRest = false): Promise<void> {
  const leave = await site.reads.enter();
  await readStale(session, site, visitor, mayRest).finally(leave);
}

async function readStale(session: Session, site: Site, visitor: Visitor, mayRest: boolean): Promise<void> {
  const parts = [...site.stale].filter(
    (part) => !(mayRest && part === "databases" && site.restsUntil > performance.now()),
  );
  if (parts.length === 0) return;
  // Before reading, so that a change meanwhile marks it again.
  for (const part of parts) site.stale.delete(part);
  site.isUnsure &&= parts.length < 2;
  try {
    await atOrigin(session, site.origin, visitor, async (call) => {
      if (parts.includes("local")) site.localStorage = await call("readItems", "local");
      site.isUnsaved = true;
      if (!parts.includes("databases")) return;
      const { databases, skipped, bytes } = await call("readIndexedDB");
      const restsUntil = performance.now() + (bytes / 2 ** 20) * REST_MS_A_MIB;
      Object.assign(site, { indexedDB: databases, skipped, restsUntil, isUnsaved: true });
    });
  } catch (error) {
    // Such an origin, as one on a port that Chrome refuses, will not be reached the next time either.
    if (hasCode(error, "storage_refused")) site.skipped = [`all of it: ${error.message}`];
    else {
      for (const part of parts) site.stale.add(part);
      throw error;
    }
  }
}

export async function refreshSessionStorage(tab: Tab): Promise<void> {
  const own = tabTrailOf(tab);
  const origin = storageOriginOf(tab.url);
  if (!own.isSessionStorageStale || !origin || tab.blocked.aborted || isFrozen(tab)) return;
  own.isSessionStorageStale = false;
  const items = await inTime(callIn(tab.frames.main)("readItems", "session"), LIVE_ANSWER_MS).catch(ignore);
  if (items) own.sessionStorage = { origin, items };
  else own.isSessionStorageStale = true;
}

/** The storage as it was last read. */
export function knownOrigins(session: Session): OriginState[] {
  return [...trailOf(session).sites.values()]
    .filter(({ localStorage, indexedDB }) => localStorage.length + indexedDB.length > 0)
    .map(({ origin, localStorage, indexedDB }) => ({
      origin,
      localStorage,
      ...(indexedDB.length > 0 && { indexedDB }),
    }));
}

/** The session's state as it is now, and what of it cannot be saved. */
export async function captureState(session: Session): Promise<{ state: State; skipped: string[] }> {
  using visitor = new Visitor(session);
  const trail = trailOf(session);
  const sites = [...trail.sites.values()];
  const readSites = async (): Promise<void> => {
    for (const site of sites) {
      if (site.isUnsure || frameShowing(session, site.origin, () => true)) site.markStale();
      await refreshSite(session, site, visitor);
    }
  };
  const [cookies] = await Promise.all([readCookies(session), readSites()]);
  const skipped = [...sites.flatMap(describeSkipped), ...describeUnkept([...trail.unkept])];
  return { state: { cookies, origins: knownOrigins(session) }, skipped };
}

export function describeSkipped({ origin, skipped }: Pick<Site, "origin" | "skipped">): string[] {
  return skipped.map((what) => `IndexedDB of ${origin}: ${clip(what, 200)}`);
}

export function describeUnkept(owners: string[]): string[] {
  return owners.length > 0 ? [`what frames stored inside another site's page: ${clip(owners.join(", "), 300)}`] : [];
}

export function describeCookies(cookies: Cookie[]): string {
  const names = cookies.slice(0, 5).map(({ name, domain }) => `${quote(name, 40)} for ${clip(domain, 80)}`);
  return `${count(cookies.length, "cookie")} (${names.join(", ")}${cookies.length > names.length ? ", …" : ""})`;
}

export interface Applied {
  cookies: number;
  origins: number;
  expired: number;
  /** What the browser did not take. */
  failures: string[];
}

/** Adds a state to what the session has. */
export async function applyState(session: Session, { cookies, origins }: State): Promise<Applied> {
  using visitor = new Visitor(session);
  const fresh = cookies.filter((cookie) => !hasExpired(cookie));
  const filled = origins.filter(({ localStorage, indexedDB = [] }) => localStorage.length + indexedDB.length > 0);
  const failures: string[] = [];
  const writeOrigins = async (): Promise<void> => {
    for (const state of filled) failures.push(...(await writeOrigin(session, state, visitor)));
  };
  const [refused] = await Promise.all([writeCookies(session, fresh), writeOrigins()]);
  if (refused.length > 0) failures.unshift(`${describeCookies(refused)}, which the browser refused`);
  return {
    cookies: fresh.length - refused.length,
    origins: filled.length,
    expired: cookies.length - fresh.length,
    failures,
  };
}

async function writeOrigin(session: Session, state: OriginState, visitor: Visitor): Promise<string[]> {
  const { origin, localStorage, indexedDB = [] } = state;
  const site = trailOf(session).site(origin);
  const failures = await atOrigin(session, origin, visitor, (call) => call("writeOrigin", state)).catch(
    (error: unknown) => {
      if (!hasCode(error, "storage_refused")) throw error;
      return [`storage (${error.message})`];
    },
  );
  if (site.isEmpty) Object.assign(site, { localStorage, indexedDB, isUnsaved: true });
  else site.markStale();
  return failures.map((failure) => `${origin}: ${clip(failure, 300)}`);
}
