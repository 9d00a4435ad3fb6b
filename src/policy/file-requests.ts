import type { Protocol } from "puppeteer-core";
import type { Browser } from "../browser/browser.ts";
import { stateFor } from "../browser/feature.ts";
import type { Session } from "../browser/session.ts";
import type { Tab } from "../browser/tab.ts";
import { ignore, messageOf } from "../protocol/errors.ts";
import type { FileBounds } from "./files.ts";

// A page from a file may link to, frame or load any other file, so checking what a command names is not enough.

const fencedSessions = stateFor((_: Browser) => new Map<Session, FileBounds>());

/** One channel to the whole browser sees the requests of every frame and worker, and pauses only those for files. */
const watching = stateFor(async (browser: Browser) => {
  const { sessionId } = await browser.connection.send("Target.attachToBrowserTarget");
  const cdp = browser.connection.session(sessionId);
  cdp?.on("Fetch.requestPaused", (event) => {
    const { requestId } = event;
    const answer = isAllowed(browser, event)
      ? cdp.send("Fetch.continueRequest", { requestId })
      : cdp.send("Fetch.failRequest", { requestId, errorReason: "AccessDenied" });
    answer.catch(ignore);
  });
  await cdp?.send("Fetch.enable", { patterns: [{ urlPattern: "file:*" }] });
});

/** From now on, and for as long as the session lasts, its pages load only files within the bounds. */
export function fenceFileRequests(session: Session, bounds: FileBounds): Promise<void> {
  const sessions = fencedSessions(session.browser);
  if (!sessions.has(session)) {
    for (const each of sessions.keys()) if (!each.browser.owners.has(each.contextId)) sessions.delete(each);
  }
  sessions.set(session, bounds);
  return watching(session.browser);
}

function isAllowed(browser: Browser, { frameId, request }: Protocol.Fetch.RequestPausedEvent): boolean {
  for (const [session, bounds] of fencedSessions(browser)) {
    const tab = tabWith(session, frameId);
    try {
      if (tab) bounds.checkAddress(request.url);
    } catch (error) {
      tab?.report({ type: "blocked", text: `blocked: ${messageOf(error)}`, url: request.url });
      return false;
    }
  }
  return true;
}

function tabWith(session: Session, frameId: string): Tab | undefined {
  return [...session.targets].find(({ tab }) => tab?.frames.get(frameId))?.tab;
}
