import { viewportOf } from "../browser/emulation.ts";
import { wake } from "../browser/freezing.ts";
import type { Tab } from "../browser/tab.ts";
import { within } from "../protocol/deadline.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Environment } from "../protocol/messages.ts";
import { hasDesktop } from "./desktop.ts";
import { windows } from "./holding.ts";
import { readKeys } from "./keys.ts";
import { openAppWindow, openInDefaultBrowser } from "./opener.ts";
import { addressFor } from "./server.ts";
import { parked, TabWindow, type WindowSettings } from "./window.ts";

export interface ShowOptions extends Pick<WindowSettings, "openBeside"> {
  env: Environment;
  notes: string[];
  printUrl?: boolean;
}

export interface Shown {
  tabId: string;
  /** The one-time address, when a person has to open it. */
  url: string | null;
  where: "window" | "default browser" | "open viewer" | "address";
}

const CONNECT_MS = 20_000;
/** Room for the window's own strip, so that the page keeps about the size that the agent saw. */
const STRIP_HEIGHT = 56;
const SMALLEST = { width: 560, height: 480 };
const NOTE_EXTENT = { width: 640, height: 160 };

/** Calls that arrive together share one window. */
const appearing = new WeakMap<TabWindow, Promise<Shown["where"]>>();

/** Puts a tab in front of a person, by the best way that the caller's desktop offers. */
export async function show(window: TabWindow, { env, printUrl }: ShowOptions): Promise<Shown> {
  const { tab } = window;
  const mint = (): string => addressFor(window, portFrom(env));
  try {
    let where: Shown["where"] = "address";
    if (window.isNoteOnly) await tab.cdp.send("Page.bringToFront");
    await followOpenPopup(window);
    // A real window needs a viewer only for the request.
    if (window.isNoteOnly && !window.request && !printUrl) {
      where = "window";
    } else if (!printUrl) {
      const pending = appearing.get(window) ?? appear(window, env, mint).finally(() => appearing.delete(window));
      appearing.set(window, pending);
      where = await pending;
    }
    if (window.ending) throw new OrielError("window_closed", `${tab.id} was hidden before its window had opened.`);
    const url = where === "address" || where === "open viewer" ? mint() : null;
    if (url) window.parksViewer = !window.desktopWindow;
    return { tabId: tab.id, url, where };
  } catch (error) {
    await window.end("hidden");
    throw error;
  }
}

/** For a command that replies with the address, if there is one. */
export async function showAndTell(tab: Tab, options: ShowOptions): Promise<Shown> {
  const window = windowFor(tab, options);
  const shown = await show(window, options);
  window.isAddressOut ||= shown.url !== null;
  return shown;
}

export function windowFor(tab: Tab, { notes, printUrl, openBeside }: ShowOptions): TabWindow {
  const existing = windows.get(tab);
  if (existing) return existing;
  const { keys, problems } = readKeys();
  notes.push(...problems);
  const isNoteOnly = tab.session.launch.headed === true && !printUrl;
  return new TabWindow(tab, { keys, problems, isNoteOnly, openBeside });
}

/** The agent's last click may have opened the sign-in popup that the person is needed for. */
async function followOpenPopup(window: TabWindow): Promise<void> {
  const { tabs, browser } = window.tab.session;
  const newest = tabs.list().at(-1);
  if (newest?.opener !== window.tab || window.isPersonal || windows.has(newest)) return;
  const { targetInfo } = await browser.connection.send("Target.getTargetInfo", { targetId: newest.targetId });
  if (!targetInfo.canAccessOpener) return;
  await wake(newest);
  if (!windows.has(newest)) window.follow(newest);
}

async function appear(window: TabWindow, env: Environment, mint: () => string): Promise<Shown["where"]> {
  const { session } = window.tab;
  window.desktopWindow?.raise();
  if (window.link) return window.desktopWindow ? "window" : window.parksViewer ? "open viewer" : "default browser";
  if (!hasDesktop(env)) {
    const link = parked.get(session.name);
    parked.delete(session.name);
    if (link) window.connect(link);
    return link ? "open viewer" : "address";
  }

  const connected = window.changed.until(() => window.link !== undefined || window.ending !== undefined);
  const { width, height } = viewportOf(window.tab);
  const extent = { width: Math.max(width, SMALLEST.width), height: Math.max(height + STRIP_HEIGHT, SMALLEST.height) };
  window.parksViewer = false;
  window.desktopWindow = await openAppWindow(mint(), env, window.isNoteOnly ? NOTE_EXTENT : extent);
  const failed = window.desktopWindow || window.ending ? [] : [openInDefaultBrowser(mint(), env)];
  await within(CONNECT_MS, Promise.race([connected, ...failed]));
  if (window.link) return window.desktopWindow ? "window" : "default browser";
  await window.desktopWindow?.close();
  window.desktopWindow = undefined;
  return "address";
}

function portFrom({ ORIEL_WINDOW_PORT: written }: Environment): number {
  const port = Number(written ?? 0);
  if (Number.isInteger(port) && port >= 0 && port <= 65_535) return port;
  throw new OrielError("usage", "ORIEL_WINDOW_PORT must be a port's number, such as 7733.");
}
