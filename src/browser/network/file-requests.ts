import type { Protocol } from "puppeteer-core";
import { beforeFilesOpen } from "../../policy/file-use.ts";
import { currentBounds, type FileBounds } from "../../policy/files.ts";
import { ignore, messageOf, OrielError } from "../../protocol/errors.ts";
import type { Browser } from "../browser.ts";
import { type Feature, stateFor } from "../feature.ts";
import type { Session } from "../session.ts";
import type { Tab } from "../tab.ts";

// A page from a file may link to, frame or load any other file, so checking what a command names is not enough.

/** A new frame's first request can be heard of before the frame is. */
const OWNER_WAITS_MS = [0, 5, 20, 100, 400];

/** The sessions that a model has used. */
export const boundsOf = new WeakMap<Session, FileBounds>();
const guardOf = stateFor((_: Browser): { sessions: Set<Session>; ready?: Promise<void> } => ({ sessions: new Set() }));

/** Fences a session that a model starts before its saved tabs are loaded again. */
export const fileRequests: Feature = {
  sessionStarted(session) {
    const bounds = currentBounds.getStore();
    guardOf(session.browser).sessions.add(session);
    return bounds && fenceFileRequests(session, bounds);
  },
  sessionEnding: (session) => void guardOf(session.browser).sessions.delete(session),
};

/** From now on, and for as long as the session lasts, its pages load only files within the bounds. */
export function fenceFileRequests(session: Session, bounds: FileBounds): Promise<void> {
  const guard = guardOf(session.browser);
  refuseOpenFiles(session, bounds);
  boundsOf.set(session, bounds);
  guard.ready ??= watch(session, guard.sessions);
  return guard.ready;
}

/** The user may have opened any file in a session before a model came to it. */
function refuseOpenFiles(session: Session, bounds: FileBounds): void {
  const frames = tabsOf(session).flatMap(({ frames }) => frames.main.withDescendants());
  if (!frames.some(({ url, failed }) => !failed && url.startsWith("file:") && objection(bounds, url))) return;
  throw new OrielError(
    "forbidden",
    `session ${session.name} shows a file that is out of a model's reach. Use another session, or ask the user to close that tab.`,
  );
}

/** One channel to the whole browser sees the requests of every frame, and pauses only those for files. */
async function watch({ browser, launch }: Session, sessions: Set<Session>): Promise<void> {
  const { sessionId } = await browser.connection.send("Target.attachToBrowserTarget");
  const cdp = browser.connection.session(sessionId);
  cdp?.on("Fetch.requestPaused", async (event) => {
    const { requestId } = event;
    const answer = (await isAllowed(event, [...sessions]))
      ? cdp.send("Fetch.continueRequest", { requestId })
      : cdp.send("Fetch.failRequest", { requestId, errorReason: "AccessDenied" });
    answer.catch(ignore);
  });
  // It slows every other request, so it waits for the first file, unless a person can open one unseen.
  const enable = (): void => void cdp?.send("Fetch.enable", { patterns: [{ urlPattern: "file:*" }] }).catch(ignore);
  if (launch.cdp || launch.headed) enable();
  else beforeFilesOpen(enable);
}

async function isAllowed(event: Protocol.Fetch.RequestPausedEvent, sessions: Session[]): Promise<boolean> {
  const { url } = event.request;
  const objecting = sessions.filter((session) => objection(boundsOf.get(session), url));
  if (objecting.length === 0) return true;
  for (const ms of OWNER_WAITS_MS) {
    if (ms > 0) await Bun.sleep(ms);
    const tab = sessions.flatMap(tabsOf).find(({ frames }) => frames.get(event.frameId));
    if (!tab) continue;
    const cause = objection(boundsOf.get(tab.session), url);
    if (cause) tab.report({ type: "blocked", text: `blocked: ${cause}`, url });
    return !cause;
  }
  // It may be from a person's own tab, in a browser that Oriel attached to. Only a file can ask for a file.
  return !objecting.flatMap(tabsOf).some((tab) => tab.url.startsWith("file:"));
}

function objection(bounds: FileBounds | undefined, url: string): string | undefined {
  try {
    bounds?.checkAddress(url);
  } catch (error) {
    return messageOf(error).replace(/, so nothing was done.*/s, "");
  }
}

/** Also those that are not listed, such as the one that `verify` uses. */
function tabsOf({ targets }: Session): Tab[] {
  return [...targets].flatMap(({ tab }) => tab ?? []);
}
