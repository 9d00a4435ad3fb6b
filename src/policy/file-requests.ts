import type { Protocol } from "puppeteer-core";
import type { Browser } from "../browser/browser.ts";
import { stateFor } from "../browser/feature.ts";
import type { Session } from "../browser/session.ts";
import type { Sessions } from "../browser/sessions.ts";
import type { Tab } from "../browser/tab.ts";
import { ignore, messageOf } from "../protocol/errors.ts";
import type { FileBounds } from "./files.ts";

// A page from a file may link to, frame or load any other file, so checking what a command names is not enough.

/** A new frame's first request can be heard of before the frame is. */
const OWNER_WAITS_MS = [0, 5, 20, 100, 400];

const boundsOf = new WeakMap<Session, FileBounds>();
const guardOf = stateFor((_: Browser): { ready?: Promise<void> } => ({}));

/** From now on, and for as long as the session lasts, its pages load only files within the bounds. */
export function fenceFileRequests(session: Session, bounds: FileBounds, sessions: Sessions): Promise<void> {
  const guard = guardOf(session.browser);
  boundsOf.set(session, bounds);
  guard.ready ??= watch(session.browser, sessions);
  return guard.ready;
}

/** One channel to the whole browser sees the requests of every frame, and pauses only those for files. */
async function watch(browser: Browser, sessions: Sessions): Promise<void> {
  const { sessionId } = await browser.connection.send("Target.attachToBrowserTarget");
  const cdp = browser.connection.session(sessionId);
  cdp?.on("Fetch.requestPaused", async (event) => {
    const { requestId } = event;
    const inBrowser = sessions.list().filter((session) => session.browser === browser);
    const answer = (await isAllowed(event, inBrowser))
      ? cdp.send("Fetch.continueRequest", { requestId })
      : cdp.send("Fetch.failRequest", { requestId, errorReason: "AccessDenied" });
    answer.catch(ignore);
  });
  await cdp?.send("Fetch.enable", { patterns: [{ urlPattern: "file:*" }] });
}

async function isAllowed(event: Protocol.Fetch.RequestPausedEvent, sessions: Session[]): Promise<boolean> {
  const { url } = event.request;
  const objecting = sessions.filter((session) => objection(session, url));
  if (objecting.length === 0) return true;
  for (const ms of OWNER_WAITS_MS) {
    if (ms > 0) await Bun.sleep(ms);
    const tab = sessions.flatMap(tabsOf).find(({ frames }) => frames.get(event.frameId));
    if (!tab) continue;
    const cause = objection(tab.session, url);
    if (cause) tab.report({ type: "blocked", text: `blocked: ${cause}`, url });
    return !cause;
  }
  // It may be from a person's own tab, in a browser that Oriel attached to. Only a file can ask for a file.
  return !objecting.flatMap(tabsOf).some((tab) => tab.url.startsWith("file:"));
}

function objection(session: Session, url: string): string | undefined {
  try {
    boundsOf.get(session)?.checkAddress(url);
  } catch (error) {
    return messageOf(error);
  }
}

/** Also those that are not listed, such as the one that `verify` uses. */
function tabsOf({ targets }: Session): Tab[] {
  return [...targets].flatMap(({ tab }) => tab ?? []);
}
