import { aboutToOpen } from "../../policy/file-use.ts";
import { within } from "../../protocol/deadline.ts";
import { ignore } from "../../protocol/errors.ts";
import type { State } from "../../protocol/storage.ts";
import { count } from "../../protocol/wording.ts";
import type { SavedOrigin, SavedTab, SessionRecord } from "../../store/saved-session.ts";
import { Activity } from "../actions/activity.ts";
import { shortAddress } from "../address.ts";
import { briefPage } from "../freezing.ts";
import type { Session } from "../session.ts";
import type { Tab } from "../tab.ts";
import { WORLD_NAME } from "../world.ts";
import { identityOf, readCookies } from "./cookies.ts";
import { reopening } from "./keeper.ts";
import { namedStateOf, restoreName } from "./named.ts";
import { storageOriginOf, tabTrailOf, trailOf } from "./trail.ts";
import { applyState, describeSkipped, describeUnkept } from "./transfer.ts";

const LOAD_MS = 10_000;

export interface Restorable {
  record: SessionRecord;
  /** Nothing stands for a file that could not be read. */
  origins: (SavedOrigin | undefined)[];
}

/** Gives a new session a saved one's logins, then its tabs. `leaving` picks a tab that is about to go elsewhere. */
export async function restoreSession(
  session: Session,
  { record, origins }: Restorable,
  leaving: (tab: SavedTab) => boolean,
): Promise<void> {
  const whole = origins.filter((origin) => origin !== undefined);
  const { cookies, failures } = await applyState(session, await whatIsMissing(session, record, whole));
  for (const { origin } of whole) trailOf(session).site(origin).isUnsaved = false;
  if (restoreName(record)) namedStateOf(session).startFrom({ cookies: record.cookies, origins: whole });
  failures.push(...whole.flatMap(describeSkipped));
  if (!session.launch.profile) failures.push(...describeUnkept(record.unkept ?? []));
  if (whole.length < origins.length)
    failures.push(`the storage of ${count(origins.length - whole.length, "origin")}, whose file is torn`);

  const tabs = await reopenTabs(session, record.tabs);
  const loads = tabs.map(({ tab, saved, isAsItWas }) => (isAsItWas ? undefined : load(tab, saved, leaving(saved))));
  failures.push(...(await Promise.all(loads)).filter((failure) => failure !== undefined));

  const parts = [
    count(tabs.length, "tab"),
    cookies > 0 && count(cookies, "cookie"),
    whole.length > 0 && `the storage of ${count(whole.length, "origin")}`,
  ];
  const hasPages = tabs.some(({ saved, isAsItWas }) => !isAsItWas && !leaving(saved) && saved.url !== "about:blank");
  const caveat = hasPages
    ? "Pages were loaded afresh, so typed text and earlier refs are gone"
    : "Earlier refs are gone";
  session.note(`restored session ${session.name}: ${parts.filter(Boolean).join(", ")}. ${caveat}`);
  for (const failure of failures) session.note(`not restored: ${failure}`);
}

/** A profile keeps most things by itself, and may have been used elsewhere since. Only what it drops is put back. */
async function whatIsMissing(session: Session, record: SessionRecord, origins: SavedOrigin[]): Promise<State> {
  const { cookies, endedCleanly } = record;
  if (!session.launch.profile) return { cookies, origins };
  if (!endedCleanly) return { cookies, origins: origins.map((origin) => ({ ...origin, indexedDB: [] })) };
  const present = new Set((await readCookies(session)).map(identityOf));
  return { cookies: cookies.filter((cookie) => cookie.expires < 0 && !present.has(identityOf(cookie))), origins: [] };
}

interface Reopened {
  tab: Tab;
  saved: SavedTab;
  /** The browser outlived the daemon, and still has the tab. */
  isAsItWas: boolean;
}

async function reopenTabs(session: Session, savedTabs: SavedTab[]): Promise<Reopened[]> {
  const unused = session.tabs.takeAll();
  const reopen = async (saved: SavedTab): Promise<Reopened> => {
    const kept = session.isGuest ? await session.attachTab(saved.targetId) : undefined;
    const tab = kept ?? unused.pop() ?? (await session.newUnlistedTab());
    return { tab, saved, isAsItWas: kept !== undefined };
  };
  const tabs = await Promise.all(savedTabs.map(reopen));
  for (const { tab, saved } of tabs) {
    session.tabs.add(tab, saved.label, saved.id);
    if (saved.isActive) session.tabs.activate(tab);
  }
  await Promise.all(unused.map((tab) => tab.close()));
  return tabs;
}

/** Returns why the page is not there, if it is not. */
async function load(tab: Tab, saved: SavedTab, isLeaving: boolean): Promise<string | undefined> {
  const { id, url, wasPosted } = saved;
  const failure = (cause: string): string => `${id} ${shortAddress(url)}: ${cause}`;
  await refillSessionStorage(tab, saved);
  if (!wasPosted) reopening.set(tab, url);
  if (isLeaving || url === "about:blank") return undefined;
  if (wasPosted) return failure("it came from a POST, which was not sent again. The tab is blank");

  const { loading } = tab;
  const page = briefPage(tab, LOAD_MS);
  const activity = new Activity(page);
  try {
    aboutToOpen(url);
    const { errorText } = await page.send("Page.navigate", { url });
    // It gave a download, or no content, and so there is no document to wait for.
    if (errorText?.includes("ABORTED")) return failure("it gives no page to show");
    await page.until(() => activity.hasNavigated && loading.isParsed && loading.pendingUrl === undefined);
    if (loading.failure) return failure(`${loading.failure}. \`oriel reload\` tries again`);
    await activity.settle();
    const hasMoved = tab.url.split("#")[0] !== url.split("#")[0];
    return hasMoved ? failure(`it now leads to ${shortAddress(tab.url)}`) : undefined;
  } catch {
    // A dialog is reported by its tab.
    return tab.dialogs.open ? undefined : failure(tab.blocked.aborted ? "it crashed" : "it is still loading");
  } finally {
    activity.stop();
    page.deadline.dispose();
  }
}

/** It belongs to the tab, so it goes in with the tab's first document, before the page's own scripts. */
async function refillSessionStorage(tab: Tab, { url, sessionStorage: items = [] }: SavedTab): Promise<void> {
  const origin = storageOriginOf(url);
  if (!origin || items.length === 0) return;
  tabTrailOf(tab).sessionStorage = { origin, items };
  const fill = `for (const { name, value } of ${JSON.stringify(items)}) sessionStorage.setItem(name, value)`;
  const source = `if (self === top && location.origin === ${JSON.stringify(origin)} && !sessionStorage.length) ${fill}`;
  const added = await within(
    LOAD_MS,
    tab.cdp.send("Page.addScriptToEvaluateOnNewDocument", { source, worldName: WORLD_NAME }),
  );
  if (added)
    tab.cdp.once("Page.domContentEventFired", () =>
      tab.cdp.send("Page.removeScriptToEvaluateOnNewDocument", added).catch(ignore),
    );
}
