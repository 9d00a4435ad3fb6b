import { z } from "zod";
import { reportText } from "../browser/actions/action.ts";
import { defineCommand, type TabContext } from "../dispatch/command.ts";
import { positional, toggle } from "../dispatch/fields.ts";
import { quote } from "../protocol/wording.ts";
import { windows } from "../window/holding.ts";
import type { PersonRequest } from "../window/messages.ts";
import { shownText } from "../window/wording.ts";

const LONGEST_MESSAGE = 4000;

const tab = positional(z.string().min(1).optional(), "The tab. Default: the active one");
const printUrl = toggle("Open no window, and print a one-time address for the person's own browser");
const words = z.string().trim().min(1).max(LONGEST_MESSAGE);
const waitsForPerson = { effect: "acts", timeout: "person", queue: "turn", worksWhenBlocked: true } as const;

const show = defineCommand({
  name: "show",
  summary: "Put a tab in a window for a person, as it is",
  details:
    "The page is not reloaded. While the window is open, actions on the tab are refused. With no display it prints a one-time address.",
  examples: ["show", "show t2", "show --print-url"],
  input: z.object({ tab, printUrl }),
  effect: "acts",
  scope: "session",
  timeout: "load",
  async run({ tab, printUrl }, { session, globals, caller: { env }, notes }) {
    const target = await session.tabFor(tab ?? globals.tab);
    return (await import("../window/show.ts")).showAndTell(target, { env, notes, printUrl });
  },
  text: shownText,
});

const hide = defineCommand({
  name: "hide",
  summary: "Take a tab back from its window",
  examples: ["hide", "hide t2"],
  input: z.object({ tab }),
  effect: "acts",
  scope: "session",
  async run({ tab }, { session, globals }) {
    const target = await session.tabFor(tab ?? globals.tab);
    const window = windows.get(target);
    await window?.end("hidden");
    return { tabId: target.id, wasShown: window !== undefined };
  },
  text: ({ tabId, wasShown }) => (wasShown ? `hid ${tabId}` : `${tabId} was already hidden`),
});

async function handOver(request: PersonRequest, printUrl: boolean | undefined, context: TabContext) {
  return (await import("../window/handoff.ts")).handOver(request, printUrl, context);
}

const handoff = defineCommand({
  ...waitsForPerson,
  name: "handoff",
  summary: "Hand the tab to a person, wait for Done, and print what changed",
  details: "For a CAPTCHA, a second factor or a look. It fails if the person closes the window.",
  examples: ["handoff 'Please sign in, then press Done'"],
  input: z.object({
    message: positional(words.default("Press Done when you have finished."), "What the person should do", {
      text: true,
    }),
    printUrl,
  }),
  async run({ message, printUrl }, context) {
    const { events, changes } = await handOver({ kind: "handoff", text: message }, printUrl, context);
    return { events, changes };
  },
  text: (report) => {
    const isSame = report.events.length + report.changes.length === 0;
    return reportText(`the person has finished${isSame ? ", and the page is as it was" : ""}`, report);
  },
});

const ask = defineCommand({
  ...waitsForPerson,
  name: "ask",
  summary: "Show the tab with a question, and print the person's answer",
  examples: ["ask 'Which of these plans do you want?'"],
  input: z.object({ question: positional(words, "The question", { text: true }), printUrl }),
  run: ({ question, printUrl }, context) => handOver({ kind: "ask", text: question }, printUrl, context),
  text: (data) => reportText(`the person answered ${quote(data.answer)}`, data),
});

export const windowCommands = [show, hide, handoff, ask];
