import type { SessionFlags } from "../../dispatch/globals.ts";
import { Domains } from "../../protocol/domains.ts";
import { hasCode, OrielError } from "../../protocol/errors.ts";
import { clip } from "../../protocol/wording.ts";
import { shortAddress } from "../address.ts";
import { type Feature, stateFor, type Target } from "../feature.ts";
import type { Session } from "../session.ts";
import type { Tab } from "../tab.ts";
import { type Interceptor, intercept } from "./interception.ts";
import { isDocument } from "./targets.ts";

// `--allowed-domains`. The context's proxy (see proxy.ts) is what stops every connection. This file stops requests
// a step earlier, so that replies can name them, and closes the ways that do not pass a proxy.

/** WebRTC sends UDP straight to any host. Workers do not have it. */
const NO_WEBRTC = "delete globalThis.RTCPeerConnection; delete globalThis.webkitRTCPeerConnection;";

export function allowedBy({ allowedDomains }: SessionFlags): Domains | undefined {
  return allowedDomains && new Domains(allowedDomains);
}

const allowedIn = stateFor((session: Session) => allowedBy(session.flags));
const blockedIn = stateFor((_: Tab): { navigation?: string; hosts: Set<string> } => ({ hosts: new Set() }));

const interceptor: Interceptor = {
  patterns: () => ["*"],
  onRequest({ request: { url }, resourceType, frameId }, { session, tab }) {
    if (allowedIn(session)?.has(url)) return undefined;
    if (!tab || resourceType !== "Document" || frameId !== tab.targetId) {
      reportOnce(tab, url);
      return { fail: "BlockedByClient" };
    }
    blockedIn(tab).navigation = url;
    report(tab, `going to ${shortAddress(url)}`, url);
    // The one failure that leaves the page in place, and not an error page.
    return { fail: "Aborted" };
  },
};

function report(tab: Tab, what: string, url: string): void {
  tab.report({ type: "blocked", text: `blocked by --allowed-domains: ${what}`, url });
}

/** A page may ask a host for hundreds of files. */
function reportOnce(tab: Tab | undefined, url: string): void {
  const host = URL.parse(url)?.host || url;
  if (!tab || blockedIn(tab).hosts.has(host)) return;
  blockedIn(tab).hosts.add(host);
  report(tab, `requests to ${clip(host, 200)}`, url);
}

function watchDocuments({ cdp, tab }: Target, allowed: Domains): Promise<unknown> {
  cdp.on("Network.webSocketCreated", ({ url }) => allowed.has(url) || reportOnce(tab, url));
  cdp.on("Page.frameNavigated", ({ frame }) => tab && !frame.parentId && blockedIn(tab).hosts.clear());
  return cdp.send("Page.addScriptToEvaluateOnNewDocument", { source: NO_WEBRTC, runImmediately: true });
}

export const fence: Feature = {
  sessionStarted(session) {
    if (!allowedIn(session)) return undefined;
    if (session.launch.extension)
      throw new OrielError(
        "conflict",
        "--allowed-domains cannot go with --extension, which could change the proxy that holds the list. Leave one out.",
      );
    return intercept(session, interceptor);
  },

  flagsChanged(session, changed) {
    const allowed = allowedIn(session);
    const wanted = allowedBy(changed);
    if (!wanted || (allowed && String(wanted) === String(allowed))) return undefined;
    throw new OrielError(
      "conflict",
      `session ${session.name} was started ${allowed ? `with --allowed-domains ${clip(String(allowed), 300)}` : "without --allowed-domains"}, and the list is fixed for the life of a session. Nothing was done. Another list needs a new session.`,
    );
  },

  targetAttached(target) {
    const allowed = allowedIn(target.session);
    return allowed && isDocument(target) ? watchDocuments(target, allowed) : undefined;
  },
};

/** Runs a navigation that a command asks for, and fails with `not_allowed` if it or a redirect leaves the list. */
export async function withinFence<Result>(tab: Tab, url: string, navigate: () => Promise<Result>): Promise<Result> {
  const allowed = allowedIn(tab.session);
  if (!allowed) return navigate();
  if (url !== "about:blank") allowed.require(url);
  const blocked = blockedIn(tab);
  blocked.navigation = undefined;
  return navigate().catch((error: unknown) => {
    throw blocked.navigation && hasCode(error, "navigation_failed") ? allowed.refusal(blocked.navigation) : error;
  });
}
