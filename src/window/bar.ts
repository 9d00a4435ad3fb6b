import { homedir } from "node:os";
import { toAddress } from "../browser/address.ts";
import { outsideSwap } from "../browser/cdp.ts";
import { boundsOf } from "../browser/network/file-requests.ts";
import type { Tab } from "../browser/tab.ts";
import { looksLikeAddress } from "../dispatch/address-like.ts";
import { currentBounds } from "../policy/files.ts";
import { hasCode } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import { type BarCommand, parseBarCommand } from "./bar-commands.ts";
import { person, withPage } from "./person-script.ts";
import { searchAddress } from "./search.ts";
import type { TabWindow } from "./window.ts";

const ZOOM_STEPS = [0.25, 0.33, 0.5, 0.67, 0.75, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4];

const RUN: Record<BarCommand, (window: TabWindow, argument: string) => unknown> = {
  open: (window, text) => go(window.top, addressOrSearch(window, text)),
  search: (window, words) => go(window.top, searchAddress(words)),
  window(window, text) {
    if (!window.settings.openBeside || !window.desktopWindow) throw new Error("This viewer holds one tab. Use open.");
    return window.settings.openBeside(addressOrSearch(window, text));
  },
  find(window, text) {
    window.lastSought = text;
    return seek(window, false);
  },
  next: (window) => seek(window, false),
  previous: (window) => seek(window, true),
  back: ({ top }) => traverse(top, -1),
  forward: ({ top }) => traverse(top, 1),
  reload: ({ top }) => outsideSwap(() => revived(top).cdp.send("Page.reload")),
  zoom(window, how) {
    window.setZoom(zoomed(window.zoom, how));
    window.tell({ type: "notice", text: `${Math.round(window.zoom * 100)}%` });
  },
  bar: (window, text) => window.tell({ type: "bar", text }),
  close: (window) => (window.top === window.tab ? window.end("window closed") : window.top.close()),
};

/** Runs a line that was typed into the bar, or bound to a key. */
export async function runBarCommand(window: TabWindow, line: string): Promise<void> {
  const { name, argument } = parseBarCommand(line);
  await RUN[name](window, argument);
}

/** An address of a kind that Oriel cannot open may hold a password, so it is an error and never a search. */
function addressOrSearch({ tab }: TabWindow, text: string): string {
  if (!looksLikeAddress(text) && !/^\S+:\/\//.test(text)) return searchAddress(text);
  // A model can open its own window's address, and so be the one at the bar.
  return currentBounds.run(boundsOf.get(tab.session), () => toAddress(text, homedir()));
}

function revived(tab: Tab): Tab {
  if (hasCode(tab.blocked.reason, "crashed")) tab.unblock();
  return tab;
}

/** Starts a navigation, and resolves to Chrome's code if it fails. The window shows the failure by itself. */
export async function go(tab: Tab, url: string): Promise<string | undefined> {
  const { errorText, isDownload } = await revived(tab).cdp.send("Page.navigate", { url });
  return isDownload || /ABORTED|RESPONSE_CODE/.test(errorText ?? "") ? undefined : errorText;
}

async function traverse({ cdp }: Tab, step: -1 | 1): Promise<void> {
  const { currentIndex, entries } = await outsideSwap(() => cdp.send("Page.getNavigationHistory"));
  const entry = entries[currentIndex + step];
  if (entry && entry.url !== "about:blank") await cdp.send("Page.navigateToHistoryEntry", { entryId: entry.id });
}

async function seek({ top, lastSought }: TabWindow, isBackwards: boolean): Promise<void> {
  if (!lastSought) return;
  const isFound = await withPage(top, (page) => page.callIn(top.frames.main, person, "seek", lastSought, isBackwards));
  if (!isFound) throw new Error(`${quote(lastSought, 80)} is not in this page.`);
}

function zoomed(zoom: number, how: string): number {
  if (how === "reset") return 1;
  if (how === "in") return ZOOM_STEPS.find((step) => step > zoom) ?? zoom;
  if (how === "out") return ZOOM_STEPS.findLast((step) => step < zoom) ?? zoom;
  return Math.min(Math.max(Number.parseInt(how, 10) / 100, Math.min(...ZOOM_STEPS)), Math.max(...ZOOM_STEPS));
}
