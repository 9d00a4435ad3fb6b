import { Deadline, within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { Activity } from "./actions/activity.ts";
import { whenDetached } from "./cdp.ts";
import { type Feature, stateFor, type Target } from "./feature.ts";
import { Page } from "./page.ts";
import { isLoopback } from "./remote.ts";
import { core } from "./scripts.ts";
import type { Session } from "./session.ts";
import type { Tab } from "./tab.ts";

// An idle tab is frozen, so that its timers and animations cost nothing. Its document stays whole.

const IDLE_MS = Number(process.env.ORIEL_FREEZE_TIMEOUT) || 120_000;
const WAKE_MS = 3000;

interface Sleep {
  isFrozen: boolean;
  timer?: Timer;
  waking?: Promise<void>;
  sockets: Set<string>;
}

const sleepOf = stateFor((_: Tab): Sleep => ({ isFrozen: false, sockets: new Set() }));
const commandsIn = stateFor((_: Session) => new Set<Set<Tab>>());

export function isFrozen(tab: Tab): boolean {
  return sleepOf(tab).isFrozen;
}

/** A hold on a tab for work of Oriel's own, outside any command. Dispose of its deadline. */
export function briefPage(tab: Tab, ms: number): Page {
  return new Page(tab, new Deadline(ms));
}

/** Keeps each tab that the session's commands reach awake, until the returned function is called. */
export function holdAwake(session: Session): () => void {
  const reached = new Set<Tab>();
  commandsIn(session).add(reached);
  return () => {
    commandsIn(session).delete(reached);
    for (const tab of reached) sleepOf(tab).timer?.refresh();
  };
}

/** Marks a tab as used. If it was frozen, this waits for the work that it had put off. */
export async function wake(tab: Tab): Promise<void> {
  const sleep = sleepOf(tab);
  for (const reached of commandsIn(tab.session)) reached.add(tab);
  sleep.timer?.refresh();
  // A popup, as for a login, talks to the tab that opened it.
  if (tab.opener && !tab.opener.isClosed) await wake(tab.opener);
  if (sleep.isFrozen) {
    sleep.isFrozen = false;
    sleep.waking = thaw(tab);
  }
  await sleep.waking;
}

async function thaw(tab: Tab): Promise<void> {
  const page = briefPage(tab, WAKE_MS);
  const activity = new Activity(page);
  try {
    await within(WAKE_MS, setFrozen(tab, false));
    await page.call(core, "nextFrame");
    await activity.settle();
  } catch {
    // The command will meet whatever blocks the page, and can report it.
  } finally {
    activity.stop();
    page.deadline.dispose();
  }
}

/** Chrome freezes only a hidden page, and emulated focus keeps one visible. */
function setFrozen({ cdp }: Tab, frozen: boolean): Promise<unknown> {
  const focus = (): Promise<unknown> => cdp.send("Emulation.setFocusEmulationEnabled", { enabled: !frozen });
  const state = (): Promise<unknown> => cdp.send("Page.setWebLifecycleState", { state: frozen ? "frozen" : "active" });
  return Promise.all(frozen ? [focus(), state()] : [state(), focus()]).catch(ignore);
}

function mustStayAwake(tab: Tab): boolean {
  const { session, frames, requests, loading } = tab;
  return (
    [...commandsIn(session)].some((reached) => reached.has(tab)) ||
    tab.id === "" ||
    tab.url === "about:blank" ||
    tab.blocked.aborted ||
    loading.pendingUrl !== undefined ||
    requests.inFlight.size + sleepOf(tab).sockets.size > 0 ||
    frames.main.withDescendants().some(({ url }) => isLoopback(URL.parse(url)?.hostname ?? "")) ||
    session.features.some((feature) => feature.keepsAwake?.(tab))
  );
}

function watchSockets({ cdp }: Target, { sockets }: Sleep): void {
  const own = new Set<string>();
  const forget = (id: string): boolean => own.delete(id) && sockets.delete(id);
  const forgetAll = (): void => own.forEach(forget);
  cdp.on("Network.webSocketCreated", ({ requestId }) => own.add(requestId) && sockets.add(requestId));
  cdp.on("Network.webTransportCreated", ({ transportId }) => own.add(transportId) && sockets.add(transportId));
  cdp.on("Network.webSocketClosed", ({ requestId }) => forget(requestId));
  cdp.on("Network.webTransportClosed", ({ transportId }) => forget(transportId));
  cdp.on("Page.frameNavigated", ({ frame }) => frame.parentId || forgetAll());
  whenDetached(cdp, forgetAll);
}

export const freezing: Feature = {
  targetAttached(target) {
    const { tab, type, session } = target;
    // A person may be looking at a browser that has windows, or is not ours.
    if (!tab || session.launch.headed || session.browser.lease) return undefined;
    const sleep = sleepOf(tab);
    watchSockets(target, sleep);
    if (type !== "page") return undefined;
    sleep.timer = setTimeout(() => {
      if (mustStayAwake(tab)) sleep.timer?.refresh();
      else if (!sleep.isFrozen) {
        sleep.isFrozen = true;
        void setFrozen(tab, true);
      }
    }, IDLE_MS);
    whenDetached(tab.cdp, () => clearTimeout(sleep.timer));
    return undefined;
  },
};
