import { currentBounds } from "../../policy/files.ts";
import { isWindowAddress, windowServer } from "../../policy/window-port.ts";
import { ignore } from "../../protocol/errors.ts";
import type { Feature } from "../feature.ts";
import type { Session } from "../session.ts";
import { type Interceptor, intercept } from "./interception.ts";

// With no display, a model passes a window's address on to the person. Its own pages must not get there, by a link, a
// redirect or a script. They then have no document of that origin, which the window's socket demands.

const guarded = new Set<Session>();

const interceptor: Interceptor = {
  patterns: ({ type }) => (windowServer.port && type !== "shared_worker" ? [`*:${windowServer.port}/*`] : []),
  onRequest: ({ request }) => (isWindowAddress(request.url) ? { fail: "AccessDenied" } : undefined),
};

/** A hung page must not hold up the caller, and Chrome takes this before any later navigation. */
function apply(session: Session): void {
  intercept(session, interceptor).catch(ignore);
}

/** For as long as the session lasts. */
export function keepFromWindows(session: Session): undefined {
  if (!guarded.has(session)) apply(session);
  guarded.add(session);
}

export function setWindowPort(port: number | undefined): void {
  if (windowServer.port === port) return;
  windowServer.port = port;
  guarded.forEach(apply);
}

export const windowGuard: Feature = {
  sessionStarted: (session) => currentBounds.getStore() && keepFromWindows(session),
  sessionEnding: (session) => void guarded.delete(session),
};
