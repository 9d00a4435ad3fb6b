import { z } from "zod";
import { shortAddress } from "../browser/address.ts";
import { openBridge } from "../browser/bridge.ts";
import { endpointName } from "../browser/remote.ts";
import type { Session } from "../browser/session.ts";
import { keeperOf } from "../browser/state/keeper.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional, toggle } from "../dispatch/fields.ts";
import { count, quote } from "../protocol/wording.ts";
import { SavedSession } from "../store/saved-session.ts";

const MOST_OTHER_TABS = 20;

const close = defineCommand({
  name: "close",
  summary: "End the session, and discard its tabs, cookies and storage",
  details: "A profile, a state kept by --restore, and an attached browser with its tabs all stay.",
  examples: ["close", "close --all"],
  input: z.object({ all: toggle("Every session, also those that are only saved") }),
  effect: "acts",
  scope: "daemon",
  timeout: "load",
  async run({ all }, { host: { sessions }, sessionName }) {
    return { closed: all ? await sessions.closeAll() : (await sessions.closeNamed(sessionName)) ? [sessionName] : [] };
  },
  text: ({ closed }) => (closed.length > 0 ? `closed session ${closed.join(", ")}` : "no session was open"),
});

const current = defineCommand({
  name: "session",
  summary: "Print the name of the session that commands here go to",
  examples: ["session"],
  input: z.object({}),
  effect: "reads",
  scope: "daemon",
  async run(_, { host, sessionName }) {
    const isSaved = SavedSession.named(sessionName).isCurrent;
    return {
      session: sessionName,
      state: (await host.sessions.find(sessionName)) ? "running" : isSaved ? "saved" : "new",
    };
  },
  text: ({ session }) => session,
});

interface Summary {
  name: string;
  state: "running" | "saved";
  tabs: number;
  /** Of the active tab. */
  url: string | null;
}

function summarize({ name, tabs }: Session): Summary {
  return { name, state: "running", tabs: tabs.list().length, url: tabs.active(true)?.url ?? null };
}

const list = defineCommand({
  name: "session list",
  summary: "List the sessions that are running or saved",
  examples: ["session list"],
  input: z.object({}),
  effect: "reads",
  scope: "daemon",
  async run(_, { host, sessionName }) {
    const byName = new Map<string, Summary>();
    for (const { name, tabs, secrets } of await SavedSession.records()) {
      const url = secrets.length > 0 ? null : (tabs.find(({ isActive }) => isActive)?.url ?? null);
      byName.set(name, { name, state: "saved", tabs: tabs.length, url });
    }
    for (const session of host.sessions.list()) {
      const summary = summarize(session);
      byName.set(session.name, { ...summary, url: summary.url && session.secrets.mask(summary.url) });
    }
    const sessions = [...byName.values()].sort((a, b) => a.name.localeCompare(b.name));
    return { sessions: sessions.map((each) => ({ ...each, current: each.name === sessionName })) };
  },
  text: ({ sessions }) =>
    sessions
      .map(
        ({ current: isCurrent, name, state, tabs, url }) =>
          `${isCurrent ? "*" : " "} ${name}: ${state}, ${count(tabs, "tab")}${url ? `, ${shortAddress(url)}` : ""}`,
      )
      .join("\n") || "no sessions",
});

const connect = defineCommand({
  name: "connect",
  summary: "Attach the session to a running browser, in a tab of its own",
  details:
    "Start Chrome with --remote-debugging-port. Its other tabs are left alone, unless `oriel tab TARGETID` takes one. `close` detaches.",
  examples: ["connect 9222", "connect ws://127.0.0.1:9222/devtools/browser/ID"],
  input: z.object({
    url: positional(z.coerce.string().min(1), "The browser's port or address", { hint: "PORT|URL", secret: true }),
  }),
  effect: "acts",
  scope: "daemon",
  timeout: "none",
  async run({ url }, { host, sessionName, globals, given, caller, notes }) {
    const use = { caller, given: { ...given, cdp: url } };
    const session = await host.sessions.use(sessionName, { ...globals, cdp: url }, use);
    const { connection } = session.browser;
    const [{ product }, { targetInfos }] = await Promise.all([
      connection.send("Browser.getVersion"),
      connection.send("Target.getTargets"),
    ]);
    const tabId = session.tabs.active(true)?.id ?? null;
    const otherTabs = targetInfos
      .filter(({ type, targetId }) => session.isGuest && type === "page" && !session.tabs.find(targetId))
      .map(({ targetId, title, url: address }) => ({ targetId, title, url: address }));
    await keeperOf(session).beforeReply();
    notes.push(...session.takeNotes());
    return { browser: product, host: endpointName(url), tabId, otherTabs };
  },
  text({ browser, host, tabId, otherTabs }) {
    const others = otherTabs
      .slice(0, MOST_OTHER_TABS)
      .map(({ targetId, title, url }) => `  ${targetId} ${quote(title, 60)} ${shortAddress(url)}`);
    const heading = `${count(otherTabs.length, "other tab")}, left alone unless \`oriel tab TARGETID\` takes one:`;
    return [
      `attached to ${browser} at ${host}${tabId ? `, in tab ${tabId}` : ""}`,
      ...(others.length > 0 ? [heading, ...others] : []),
    ].join("\n");
  },
});

const cdpUrl = defineCommand({
  name: "get cdp-url",
  summary: "Print an address at which Playwright or Puppeteer can drive this session",
  details: "It is on loopback, holds a token, and works until the session ends.",
  examples: ["get cdp-url"],
  input: z.object({}),
  effect: "acts",
  scope: "session",
  run: (_, { session }) => ({ cdpUrl: openBridge(session) }),
  text: ({ cdpUrl: url }) => url,
});

export const sessionCommands = [close, current, list, connect, cdpUrl];
