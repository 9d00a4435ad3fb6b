import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { settleLoadsOnTimers } from "./actions/timers.ts";
import { stateFor } from "./feature.ts";
import type { Session } from "./session.ts";
import type { Tab } from "./tab.ts";

const BLANKING_MS = 1000;

const spareOf = stateFor((_: Session): { tab?: Promise<Tab | undefined> } => ({}));

/** Runs `use` on a blank, unlisted tab that has the session's logins and no cache. The tab is kept for the next call. */
export async function withSpareTab<Result>(session: Session, use: (tab: Tab) => Promise<Result>): Promise<Result> {
  const spare = spareOf(session);
  const waiting = spare.tab;
  spare.tab = undefined;
  const warm = await waiting;
  const tab = warm && !warm.blocked.aborted ? warm : await openUncached(session);
  try {
    return await use(tab);
  } finally {
    if (spare.tab) tab.close().catch(ignore);
    else spare.tab = blank(tab);
  }
}

async function openUncached(session: Session): Promise<Tab> {
  const tab = await session.newUnlistedTab();
  const uncache = (cdp: Tab["cdp"]): Promise<unknown> => {
    // A cross-site frame has a channel, and a cache setting, of its own.
    cdp.on("Target.attachedToTarget", ({ sessionId }) => {
      const child = session.browser.connection.session(sessionId);
      if (child) uncache(child).catch(ignore);
    });
    return Promise.all([
      cdp.send("Network.setCacheDisabled", { cacheDisabled: true }),
      cdp.send("Network.setBypassServiceWorker", { bypass: true }),
    ]);
  };
  await Promise.all([uncache(tab.cdp), settleLoadsOnTimers(tab)]);
  return tab;
}

/** Ends the page, so that it stops running and the next load is a whole one. A tab that will not is closed. */
async function blank(tab: Tab): Promise<Tab | undefined> {
  const { cdp, loading } = tab;
  const leave = async (): Promise<boolean> => {
    tab.blocked.throwIfAborted();
    const { documents } = loading;
    await cdp.send("Runtime.evaluate", { expression: "name = ''; sessionStorage.clear()", silent: true });
    await cdp.send("Page.navigate", { url: "about:blank" });
    await tab.changed.until(() => tab.isClosed || (loading.documents > documents && loading.isLoaded));
    tab.takeEvents();
    return !tab.isClosed;
  };
  if (await within(BLANKING_MS, leave().catch(ignore))) return tab;
  tab.close().catch(ignore);
  return undefined;
}
