import { z } from "zod";
import { shortAddress } from "../browser/address.ts";
import { catchUp, type Entry, journalsOf, LEVELS, type Message } from "../browser/checks/console-log.ts";
import { maskAddress } from "../browser/network/masking.ts";
import type { Tab } from "../browser/tab.ts";
import { budgetOf } from "../dispatch/budget.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, toggle } from "../dispatch/fields.ts";
import { clip, count, oneLine } from "../protocol/wording.ts";

const LONGEST_LINE = 1000;
const CALLS_SHOWN = 3;

interface Shown extends Message {
  /** It is from a page that the tab has since left or reloaded. */
  earlierPage?: true;
  /** Its address without the tab's origin, and its line. */
  place?: string;
}

function show(tab: Tab, { message, document }: Entry): Shown {
  const { url, line, source } = message;
  const place = url && source !== "network" ? `${shortAddress(url, tab.url)}${line ? `:${line}` : ""}` : undefined;
  // A page that fails to load does so before it has replaced the one before.
  const isEarlier = document !== tab.loading.documents && !(source === "network" && url === maskAddress(tab.url));
  return { ...message, place, earlierPage: isEarlier || undefined };
}

/** On one line and with nothing like a ref in it, so that a page cannot forge a message. */
function plain(text: string): string {
  return clip(oneLine(text), LONGEST_LINE).replace(/\[(?=e\d)/g, "\\[");
}

function lineOf({ level, text, place, count: times, earlierPage }: Shown): string {
  const facts = [place, times > 1 && `×${times}`, earlierPage && "earlier page"].filter(Boolean).join(", ");
  return `${level}: ${plain(text)}${facts && ` (${facts})`}`;
}

/** How many of the oldest messages have no room in the text. */
function countFolded(messages: Shown[], budget: number): number {
  let room = budget;
  return Math.max(
    0,
    Math.min(
      messages.length - 1,
      1 +
        messages.findLastIndex((message) => {
          room -= lineOf(message).length + 1;
          return room < 0;
        }),
    ),
  );
}

function droppedLines(dropped: number): string[] {
  return dropped > 0 ? [`… ${count(dropped, "older one")} not kept`] : [];
}

const readsLog = { effect: "reads", worksWhenBlocked: true, queue: "turn" } as const;

const consoleCommand = defineCommand({
  ...readsLog,
  name: "console",
  summary: "Print the tab's console messages, errors and failed requests since the last call",
  examples: ["console", "console --level error", "console --all"],
  input: z.object({
    all: toggle("Also those that were printed before"),
    level: flag(z.enum([...LEVELS, "warn"]).optional(), "Only this level and the more severe ones"),
    clear: toggle("Forget all messages, after printing these"),
  }),
  foldsItself: true,
  async run({ all, level = "debug", clear }, { page: { tab }, globals }) {
    await catchUp(tab);
    const journal = journalsOf(tab).messages;
    const least = LEVELS.indexOf(level === "warn" ? "warning" : level);
    const entries = journal.entries.filter(
      ({ isRead, message }) => (all || !isRead) && LEVELS.indexOf(message.level) >= least,
    );
    for (const entry of entries) entry.isRead = true;
    const { dropped } = journal;
    journal.dropped = 0;
    if (clear) journal.entries = [];
    const messages = entries.map((entry) => show(tab, entry));
    return { messages, dropped, folded: clear ? 0 : countFolded(messages, budgetOf(globals)) };
  },
  text({ messages, dropped, folded }, { all }) {
    const errors = messages.slice(0, folded).filter(({ level }) => level === "error").length;
    const fold = `… ${count(folded, "earlier message")}, with ${count(errors, "error")} (oriel console --all ${errors > 0 ? "--level error" : "--max-output 0"})`;
    const lines = [...droppedLines(dropped), ...(folded > 0 ? [fold] : []), ...messages.slice(folded).map(lineOf)];
    return lines.join("\n") || (all ? "no messages" : "no new messages");
  },
});

const errorsCommand = defineCommand({
  ...readsLog,
  name: "errors",
  summary: "Print every uncaught error and unhandled rejection in the tab",
  examples: ["errors", "errors --clear"],
  input: z.object({ clear: toggle("Forget them, after printing them") }),
  async run({ clear }, { page: { tab } }) {
    await catchUp(tab);
    const journal = journalsOf(tab).errors;
    const data = { errors: journal.entries.map((entry) => show(tab, entry)), dropped: journal.dropped };
    if (clear) Object.assign(journal, { entries: [], dropped: 0 });
    return data;
  },
  text({ errors, dropped }, { clear }) {
    const lines = errors.flatMap((error) => [
      lineOf(error),
      ...(error.stack?.split("\n", CALLS_SHOWN) ?? []).map((call) => `  ${plain(call)}`),
    ]);
    return (
      [...droppedLines(dropped), ...lines, ...(clear && lines.length > 0 ? ["cleared"] : [])].join("\n") || "no errors"
    );
  },
});

export const consoleCommands = [consoleCommand, errorsCommand];
