import { z } from "zod";
import { shortAddress, toAddress } from "../browser/address.ts";
import { find } from "../browser/find.ts";
import { frameHeldBy } from "../browser/focus.ts";
import { arrivalText, look, open } from "../browser/navigation.ts";
import { Page } from "../browser/page.ts";
import type { Session } from "../browser/session.ts";
import { budgetOf } from "../dispatch/budget.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional } from "../dispatch/fields.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";

interface TabSummary {
  tabId: string;
  label: string | null;
  url: string;
  title: string;
  active: boolean;
  targetId: string;
}

export async function listTabs({ tabs, browser }: Session): Promise<TabSummary[]> {
  // The browser knows the titles, also of tabs that are hung.
  const { targetInfos } = await browser.connection.send("Target.getTargets");
  const titles = new Map(targetInfos.map(({ targetId, title }) => [targetId, title]));
  return tabs.list().map((tab) => {
    const { id, label = null, url, targetId } = tab;
    return { tabId: id, label, url, title: titles.get(targetId) ?? "", active: tabs.isActive(tab), targetId };
  });
}

function tabsText({ tabs }: { tabs: TabSummary[] }): string {
  const lines = tabs.map(
    ({ active, tabId, label, title, url }) =>
      `${active ? "*" : " "} ${tabId}${label ? ` (${label})` : ""} ${quote(title, 80)} ${shortAddress(url)}`,
  );
  return lines.join("\n") || "no tabs";
}

const list = defineCommand({
  name: "tab list",
  aliases: ["tabs"],
  summary: "List the session's tabs",
  examples: ["tab list"],
  input: z.object({}),
  effect: "reads",
  scope: "session",
  run: async (_, { session }) => ({ tabs: await listTabs(session) }),
  text: tabsText,
});

const switchTo = defineCommand({
  name: "tab",
  summary: "Switch to a tab and print its first screen, or list the tabs",
  examples: ["tab", "tab t2", "tab docs"],
  input: z.object({ id: positional(z.string().optional(), "The tab", { hint: "ID|NAME" }) }),
  effect: "acts",
  scope: "session",
  timeout: "load",
  foldsItself: true,
  async run({ id }, { session, deadline, globals }) {
    if (id === undefined) return { tabs: await listTabs(session) };
    const tab = await session.tabFor(id);
    session.tabs.activate(tab);
    return { ...(await look(new Page(tab, deadline, globals), budgetOf(globals))), tabs: await listTabs(session) };
  },
  text: (data) => ("snapshot" in data ? arrivalText(data) : tabsText(data)),
});

const create = defineCommand({
  name: "tab new",
  summary: "Open a new tab, and switch to it",
  examples: ["tab new", "tab new example.com --label docs"],
  input: z.object({
    url: positional(z.string().optional(), "The address to load"),
    label: flag(z.string().min(1).max(200).optional(), "A name for the tab", { hint: "NAME" }),
  }),
  effect: "acts",
  scope: "session",
  timeout: "load",
  foldsItself: true,
  async run({ url, label }, { session, deadline, globals, caller }) {
    const address = url && toAddress(url, caller.cwd);
    const tab = await session.newTab(label);
    const page = new Page(tab, deadline, globals);
    try {
      const arrival = await (address ? open(page, address, budgetOf(globals)) : look(page, budgetOf(globals)));
      session.tabs.activate(tab);
      return { ...arrival, label: label ?? null, targetId: tab.targetId, tabs: await listTabs(session) };
    } catch (error) {
      await tab.close().catch(ignore);
      throw error;
    }
  },
  text: arrivalText,
});

const close = defineCommand({
  name: "tab close",
  summary: "Close a tab",
  examples: ["tab close", "tab close t2"],
  input: z.object({ id: positional(z.string().optional(), "The tab. Default: the active one", { hint: "ID|NAME" }) }),
  effect: "acts",
  scope: "session",
  async run({ id }, { session, globals }) {
    const named = id ?? globals.tab;
    const tab = named === undefined ? session.tabs.active() : await session.tabFor(named);
    if (!tab) throw new OrielError("no_such_tab", "there is no tab to close.");
    await tab.close();
    return { closed: tab.id, tabs: await listTabs(session) };
  },
  text: (data) => `closed ${data.closed}\n${tabsText(data)}`,
});

const frame = defineCommand({
  name: "frame",
  summary: "Keep selectors, snapshots and scripts to one frame",
  details: "Refs reach into frames without it, and so do selectors that match nothing outside them.",
  examples: ["frame '#payment'", "frame @e7", "frame main"],
  input: z.object({
    target: positional(z.string().min(1), "The iframe, or main", { target: true, hint: "TARGET|main" }),
  }),
  effect: "acts",
  async run({ target }, { page }) {
    const { tab } = page;
    const element = target === "main" ? undefined : await find(page, target);
    const chosen = element && (await frameHeldBy(page, element));
    if (element && !chosen)
      throw new OrielError(
        "wrong_element",
        `${element} is not a frame. \`oriel snapshot\` shows frames as [e7 iframe].`,
      );
    tab.chosenFrame = chosen;
    return { url: page.frame.url, main: chosen === undefined };
  },
  text: ({ url, main }) => `in ${main ? "the main frame" : "frame"} ${shortAddress(url)}`,
});

export const tabCommands = [switchTo, list, create, close, frame];
