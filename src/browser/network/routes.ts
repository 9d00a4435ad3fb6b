import { OrielError } from "../../protocol/errors.ts";
import { matchesGlob, requireGlob, spellingsOf } from "../../protocol/glob.ts";
import type { Session } from "../session.ts";
import { type Interceptor, intercept, type PausedRequest, type Verdict } from "./interception.ts";
import { logOf } from "./log.ts";
import { type Route, settingsOf } from "./settings.ts";
import { applyToAll, isDocument } from "./targets.ts";

const MOST_ROUTES = 1000;
const TYPE_FOR_USE: Record<string, string> = { Script: "text/javascript", Stylesheet: "text/css" };

/** Chrome pauses only addresses that hold the glob's longest plain stretch, so the rest of a page pays nothing. */
export function pausePattern(glob: string): string {
  const longest = glob.split("*").reduce((best, part) => (part.length > best.length ? part : best));
  return `*${longest.replace(/[?\\]/g, "\\$&")}*`;
}

const interceptor: Interceptor = {
  patterns: ({ session }) => settingsOf(session).routes.flatMap(({ glob }) => [...spellingsOf(glob)].map(pausePattern)),
  onRequest(paused, { session }) {
    const route = settingsOf(session).routes.findLast(({ glob }) => matchesGlob(glob, paused.request.url));
    if (!route) return undefined;
    if (paused.networkId) logOf(session).noteRouted(paused.networkId, paused.request.url);
    return route.response ? { respond: mock(route.response, paused) } : { fail: "Failed" };
  },
};

/** A mock stands in for a server that works, so it passes CORS. */
function mock(
  { status, body, contentType }: NonNullable<Route["response"]>,
  { request, resourceType }: PausedRequest,
): Verdict["respond"] {
  const asked = (name: string): string | undefined =>
    Object.entries(request.headers).find(([each]) => each.toLowerCase() === name)?.[1];
  const always = {
    "Cache-Control": "no-store",
    "Access-Control-Allow-Origin": asked("origin") ?? "*",
    "Access-Control-Allow-Credentials": "true",
  };
  const method = asked("access-control-request-method");
  if (request.method === "OPTIONS" && method) {
    const headers = {
      ...always,
      "Access-Control-Allow-Methods": method,
      "Access-Control-Allow-Headers": asked("access-control-request-headers") ?? "",
      "Access-Control-Max-Age": "0",
    };
    return { status: 204, headers, body: "" };
  }
  const type = contentType ?? `${TYPE_FOR_USE[resourceType] ?? typeOfBody(body)}; charset=utf-8`;
  return { status, headers: { ...always, "Content-Type": type }, body };
}

function typeOfBody(body: string): string {
  if (/^\s*[[{]/.test(body)) return "application/json";
  if (/^\s*<svg/i.test(body)) return "image/svg+xml";
  return /^\s*</.test(body) ? "text/html" : "text/plain";
}

export function applyRoutes(session: Session): Promise<void> {
  return intercept(session, interceptor);
}

export async function addRoute(session: Session, route: Route): Promise<void> {
  requireGlob(route.glob);
  const settings = settingsOf(session);
  const others = settings.routes.filter(({ glob }) => glob !== route.glob);
  if (others.length >= MOST_ROUTES)
    throw new OrielError("too_large", `a session has ${MOST_ROUTES} routes at most. \`oriel network unroute\` some.`);
  settings.routes = [...others, route];
  await Promise.all([applyRoutes(session), emptyMemoryCache(session)]);
}

/** Returns the routes that it removed. */
export async function removeRoutes(session: Session, glob: string | undefined): Promise<Route[]> {
  const settings = settingsOf(session);
  const removed = settings.routes.filter((route) => glob === undefined || route.glob === glob);
  settings.routes = settings.routes.filter((route) => !removed.includes(route));
  await applyRoutes(session);
  return removed;
}

/** A page takes scripts and images from its own memory without a request. Turning the cache off empties that. */
function emptyMemoryCache(session: Session): Promise<void> {
  return applyToAll(session, (target) =>
    // An unlisted tab has its cache off for good.
    isDocument(target) && target.tab?.id
      ? Promise.all(
          [true, false].map((cacheDisabled) => target.cdp.send("Network.setCacheDisabled", { cacheDisabled })),
        )
      : undefined,
  );
}
