import { z } from "zod";
import { shortAddress, toAddress } from "../browser/address.ts";
import { type Arrival, arrivalText, look, open } from "../browser/navigation.ts";
import { Page } from "../browser/page.ts";
import { budgetOf } from "../dispatch/budget.ts";
import { defineCommand, type SessionContext } from "../dispatch/command.ts";
import { positional, toggle } from "../dispatch/fields.ts";
import { count, quote } from "../protocol/wording.ts";
import { isAgent } from "../window/desktop.ts";
import { windows } from "../window/holding.ts";
import { isPersonal } from "../window/personal.ts";
import { searchAddress } from "../window/search.ts";
import type { Shown } from "../window/show.ts";
import { shownText } from "../window/wording.ts";
import { listTabs } from "./tabs.ts";

type Browsed = (Arrival | { tabId?: string; url?: string }) & { windows: Shown[] };

const show = toggle("Open a window, also in a coding agent's environment");
const opensTab = { effect: "acts", scope: "session", timeout: "load", foldsItself: true } as const;

async function openFor(url: string | undefined, show: boolean | undefined, context: SessionContext): Promise<Browsed> {
  const { session, caller, deadline, globals, notes } = context;
  const { browse, freshTab } = await import("../window/browse.ts");
  if (show !== false && !caller.fence && !isAgent(caller.env)) {
    const windows = await browse(url, context);
    return { tabId: windows.at(-1)?.tabId, url, windows };
  }
  const tab = await freshTab(session);
  session.tabs.activate(tab);
  const page = new Page(tab, deadline, globals);
  const arrival = await (url ? open(page, url, budgetOf(globals)) : look(page, budgetOf(globals)));
  const shown = show && (await (await import("../window/show.ts")).showAndTell(tab, { env: caller.env, notes }));
  return { ...arrival, windows: shown ? [shown] : [] };
}

function browsedText(data: Browsed): string {
  return [...("snapshot" in data ? [arrivalText(data)] : []), ...data.windows.map(shownText)].join("\n");
}

const browse = defineCommand({
  ...opensTab,
  name: "browse",
  summary: "Open a page in a window of its own. `oriel URL` is short for it",
  details:
    "With no address it opens a launcher, or the windows that a crash took, as `oriel` alone does. In a coding agent's environment the tab stays hidden.",
  examples: ["browse example.com", "example.com", "browse"],
  input: z.object({ url: positional(z.string().min(1).optional(), "The address"), show }),
  run: ({ url, show }, context) => openFor(url && toAddress(url, context.caller.cwd), show, context),
  text: browsedText,
});

const search = defineCommand({
  ...opensTab,
  name: "search",
  summary: "Search the web, in a window of its own",
  examples: ["search tiling window managers"],
  input: z.object({ words: positional(z.array(z.string()).min(1), "What to look for", { text: true }), show }),
  run: ({ words, show }, context) => openFor(searchAddress(words.join(" ")), show, context),
  text: browsedText,
});

const list = defineCommand({
  name: "list",
  summary: "List the tabs of every session, and which have a window",
  examples: ["list"],
  input: z.object({}),
  effect: "reads",
  scope: "daemon",
  async run(_, { host }) {
    const shown = new Set([...windows.keys()].map(({ targetId }) => targetId));
    const lists = host.sessions.list().map(async (session) =>
      (await listTabs(session)).map(({ title, url, ...tab }) => ({
        ...tab,
        session: session.name,
        // This reply belongs to no one session, so each masks its own part.
        title: session.secrets.mask(title),
        url: session.secrets.mask(url),
        shown: shown.has(tab.targetId),
      })),
    );
    return { tabs: (await Promise.all(lists)).flat() };
  },
  text: ({ tabs }) =>
    tabs
      .map(
        ({ session, tabId, shown, title, url }) =>
          `${session} ${tabId} ${shown ? "shown " : "hidden"} ${quote(title, 80)} ${shortAddress(url)}`,
      )
      .join("\n") || "no tabs",
});

const quit = defineCommand({
  name: "quit",
  summary: "Close every window and the tabs that a person opened, and stop unless an agent still has a page",
  examples: ["quit"],
  input: z.object({}),
  effect: "acts",
  scope: "daemon",
  timeout: "load",
  withoutDaemon: () => ({ windows: 0, tabsLeft: 0, stopped: true }),
  async run(_, { host }) {
    const allTabs = () => host.sessions.list().flatMap(({ tabs }) => tabs.list());
    const open = [...new Set(windows.values())];
    await Promise.all(open.map((window) => window.end("hidden")));
    await Promise.all(
      allTabs()
        .filter(isPersonal)
        .map((tab) => tab.close()),
    );
    const tabsLeft = allTabs().filter(({ url }) => url !== "about:blank").length;
    if (tabsLeft === 0) await host.stop("quit");
    return { windows: open.length, tabsLeft, stopped: tabsLeft === 0 };
  },
  text: ({ windows, tabsLeft, stopped }) =>
    `closed ${count(windows, "window")}. ${stopped ? "Oriel is not running" : `Agents still have ${count(tabsLeft, "hidden tab")}: \`oriel daemon stop\` ends those too`}`,
});

export const browseCommands = [browse, search, list, quit];
