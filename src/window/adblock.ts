import { type FiltersEngine, Request, type RequestType } from "@ghostery/adblocker";
import { stateFor } from "../browser/feature.ts";
import { type Interceptor, intercept } from "../browser/network/interception.ts";
import type { Session } from "../browser/session.ts";
import type { Tab } from "../browser/tab.ts";
import { ignore } from "../protocol/errors.ts";
import { loadEngine } from "./ad-lists.ts";
import { person, withPage } from "./person-script.ts";
import { wantsAdblock } from "./personal.ts";

let engine: FiltersEngine | undefined;

export const blockedIn = stateFor((_: Session) => ({ requests: 0 }));

/** Starts, once for each tab, to hide the boxes that the ads would have filled. */
const tidyPagesOf = stateFor((tab: Tab) =>
  tab.cdp.on("Page.domContentEventFired", () => void hideAdBoxes(tab).catch(ignore)),
);

const blocker: Interceptor = {
  patterns({ session, tab }) {
    if (!engine || !wantsAdblock(session, tab)) return [];
    if (tab) tidyPagesOf(tab);
    return ["*"];
  },
  onRequest({ request: { url }, resourceType, frameId }, { session, tab }) {
    const isDocument = resourceType === "Document";
    // A page that somebody went to is never an ad.
    if (isDocument && frameId === tab?.targetId) return undefined;
    const frame = tab?.frames.get(frameId);
    const sourceUrl = (isDocument ? frame?.parent : frame)?.url ?? tab?.url;
    const type = isDocument ? "sub_frame" : (resourceType.toLowerCase() as RequestType);
    if (!engine?.match(Request.fromRawDetails({ url, sourceUrl, type })).match) return undefined;
    blockedIn(session).requests++;
    return { fail: "BlockedByClient" };
  },
};

/** Call it after a change to the lists, the session's setting or whose tabs are whose. False if there are no lists. */
export async function applyAdblock(session: Session): Promise<boolean> {
  engine = await loadEngine();
  await intercept(session, blocker);
  return engine !== undefined;
}

async function hideAdBoxes(tab: Tab): Promise<void> {
  if (!wantsAdblock(tab.session, tab)) return;
  const { url, hostname, domain } = Request.fromRawDetails({ url: tab.url });
  await withPage(tab, async (page) => {
    const world = await page.worldOf(tab.frames.main);
    const names = await page.callIn(world, person, "namesInPage");
    const rules = { getInjectionRules: false, getExtendedRules: false, getRulesFromDOM: true };
    const styles = engine?.getCosmeticsFilters({ url, hostname, domain, ...names, ...rules }).styles;
    if (styles) await page.callIn(world, person, "addStyles", styles);
  });
}
