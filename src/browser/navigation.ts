import { within } from "../protocol/deadline.ts";
import { hasCode, ignore, OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import { FIRST_SCREEN, firstScreen } from "../view/report.ts";
import { Activity } from "./actions/activity.ts";
import { shortAddress } from "./address.ts";

import { stateFor } from "./feature.ts";
import { withinFence } from "./network/fence.ts";
import type { Page } from "./page.ts";
import { core } from "./scripts.ts";
import type { Tab, TabEvent } from "./tab.ts";
import { readView } from "./views.ts";

/** Where a tab has arrived, and its first screen. */
export interface Arrival {
  tabId: string;
  url: string;
  title: string;
  status: number | null;
  events: TabEvent[];
  snapshot: string;
}

const LOOK_WAIT_MS = 2000;

const ADVICE: [code: RegExp, advice: string][] = [
  [/CONNECTION_REFUSED/, "Nothing is listening there. Start the server, or check the port."],
  [/NAME_NOT_RESOLVED|NAME_RESOLUTION/, "The host's name is not known. Check its spelling, and the network."],
  [/CERT_/, "Its certificate is not trusted. For a server of your own, add --ignore-https-errors."],
  [/PROXY|TUNNEL|SOCKS/, "The proxy refused or did not answer. Check --proxy and its password."],
  [/INTERNET_DISCONNECTED/, "There is no network. `oriel set offline off` ends a simulated outage."],
  [/INVALID_AUTH_CREDENTIALS/, "It asks for a password: `oriel set credentials USER PASS`, then open it again."],
  [/SSL_PROTOCOL/, "The server does not speak HTTPS. Try http:// in front."],
  [/UNSAFE_PORT/, "Chrome refuses this port. Serve on another."],
  [/FILE_NOT_FOUND/, "There is no such file."],
  [/TOO_MANY_REDIRECTS/, "It redirects in a loop."],
  [/ABORTED/, "It gave no page to show, or was cancelled. `oriel snapshot` shows where the tab is."],
];

export function arrivalText({ tabId, url, title, status, events, snapshot }: Arrival): string {
  const headline = [tabId, title && quote(title, 120), shortAddress(url), status].filter(Boolean).join(" ");
  return [headline, ...events.map(({ text }) => text), snapshot].filter(Boolean).join("\n");
}

/** The last of a tab's documents that a reply has announced. */
const told = stateFor((_: Tab) => ({ documents: 0 }));

export function navigationEvent(tab: Tab, title: string | undefined, isNewDocument: boolean): TabEvent {
  const { url, loading } = tab;
  told(tab).documents = loading.documents;
  const status = isNewDocument ? loading.status : undefined;
  const text = loading.failure
    ? `navigation to ${shortAddress(url)} failed: ${loading.failure}`
    : ["navigated to", title && quote(title, 120), shortAddress(url), status].filter(Boolean).join(" ");
  return { type: "navigation", text, url, title, status };
}

/** A navigation that ended after the reply of the command that started it. */
export function lateNavigation(tab: Tab, title: string | undefined): TabEvent[] {
  return told(tab).documents === tab.loading.documents ? [] : [navigationEvent(tab, title, true)];
}

export function open(page: Page, url: string, budget: number): Promise<Arrival> {
  const start = async (): Promise<Destination> => {
    const { errorText, isDownload, loaderId } = await page.send("Page.navigate", { url });
    // An error status with an empty body is still an answer.
    if (errorText && !isDownload && !errorText.includes("HTTP_RESPONSE_CODE_FAILURE")) {
      // Chrome answers before its error page is in place, and the next command must find the tab there.
      await within(LOOK_WAIT_MS, page.until(() => page.tab.loading.pendingUrl === undefined).catch(ignore));
      throw loadFailure(url, errorText);
    }
    return isDownload ? "nowhere" : loaderId ? "document" : "anywhere";
  };
  return withinFence(page.tab, url, () => navigate(page, url, budget, start));
}

export function reload(page: Page, budget: number): Promise<Arrival> {
  return navigate(page, page.tab.url, budget, () => page.send("Page.reload").then(() => "document"));
}

export async function traverse(page: Page, step: -1 | 1, budget: number): Promise<Arrival> {
  const { currentIndex, entries } = await page.send("Page.getNavigationHistory");
  const entry = entries[currentIndex + step];
  const isFirstBlank = currentIndex + step === 0 && entry?.url === "about:blank";
  if (!entry || isFirstBlank)
    throw new OrielError("no_effect", `${page.tab.id} has no ${step < 0 ? "earlier" : "later"} page in its history.`);
  return navigate(page, entry.url, budget, () =>
    page.send("Page.navigateToHistoryEntry", { entryId: entry.id }).then(() => "anywhere"),
  );
}

/** Gives a load that is under way a moment. Returns whether the tab can now be read. */
export async function untilParsed(page: Page): Promise<boolean> {
  const { loading } = page.tab;
  const parsed = page.until(() => loading.isReadable).then(() => true, ignore);
  return (await within(LOOK_WAIT_MS, parsed)) === true;
}

/** Where the tab is, and its first screen. */
export async function look(page: Page, budget: number): Promise<Arrival> {
  await untilParsed(page);
  return describeArrival(page, [], budget);
}

/** What a navigation must reach before it counts as made: a new document, any new address, or nothing. */
type Destination = "document" | "anywhere" | "nowhere";

async function navigate(page: Page, url: string, budget: number, start: () => Promise<Destination>): Promise<Arrival> {
  const { tab, deadline } = page;
  const { loading } = tab;
  if (hasCode(tab.blocked.reason, "crashed")) tab.unblock();
  tab.chosenFrame = undefined;
  // Begun later than ours, the page's own navigation would replace it.
  if (loading.isAboutToLeave) await page.until(() => !loading.isAboutToLeave);
  const { moves } = loading;
  const activity = new Activity(page);
  deadline.explain(() => {
    tab.cdp.send("Page.stopLoading").catch(ignore);
    return new OrielError(
      "timeout",
      `${shortAddress(url)} did not load within ${deadline.ms} ms, and was stopped. Allow longer with --timeout.`,
    );
  });
  try {
    const destination = await start();
    if (destination !== "nowhere")
      await page.until(() => (destination === "document" ? activity.hasNavigated : loading.moves > moves));
    await page.until(() => loading.isReadable);
    if (loading.failure && activity.hasNavigated) throw loadFailure(tab.url, loading.failure);
    deadline.explain(undefined);
    await activity.settle();
    return await describeArrival(page, activity.events({ onlyFailures: true }), budget);
  } catch (error) {
    // A page that asks a question as it loads has been reached.
    if (!hasCode(error, "dialog_open") || !activity.hasNavigated) throw error;
    return describeArrival(page, activity.events({ onlyFailures: true }), budget);
  } finally {
    activity.stop();
  }
}

async function describeArrival(page: Page, events: TabEvent[], budget: number): Promise<Arrival> {
  const { tab, session, options } = page;
  told(tab).documents = tab.loading.documents;
  const canLook = !tab.blocked.aborted && tab.loading.pendingUrl === undefined;
  const view = canLook && !options.quiet ? await readView(page, { screen: true }) : undefined;
  return {
    tabId: tab.id,
    url: tab.url,
    title: view?.title ?? (canLook ? await page.read(() => page.call(core, "title")) : ""),
    status: tab.loading.status ?? null,
    events: [...events, ...tab.takeEvents()],
    snapshot: view ? firstScreen(view, session.refs, budget, Math.min(budget, FIRST_SCREEN)).join("\n") : "",
  };
}

function loadFailure(url: string, code: string): OrielError {
  const advice = ADVICE.find(([pattern]) => pattern.test(code))?.[1] ?? "Check the address and the network.";
  return new OrielError("navigation_failed", `${shortAddress(url)} could not be loaded (${code}). ${advice}`);
}
