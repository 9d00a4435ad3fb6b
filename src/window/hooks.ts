import type { Feature } from "../browser/feature.ts";
import type { Tab } from "../browser/tab.ts";
import { mapStrings } from "../dispatch/budget.ts";
import type { Call, Stage } from "../dispatch/pipeline.ts";
import { OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import type { Attendant } from "./attendant.ts";
import { attendants, isHeld, windows } from "./holding.ts";
import { personsSecrets } from "./typed-secrets.ts";

/** Commands that count as acting, yet do not compete with a person for the page. */
const ALLOWED_WHILE_HELD = ["handoff", "ask", "eval", "frame"];

/** Keeps the agent's hands off a tab that a person holds, and what the person typed out of its replies. */
export const yieldToPerson: Stage = async (call, next) => {
  const { command, session, globals } = call;
  const tab = windows.size > 0 && tabActedOn(call);
  if (tab && isHeld(tab)) throw refusal(command.name, tab);
  const own = (): Attendant[] => [...attendants].filter((each) => !session || each.tab.session === session);
  for (const attendant of own()) await attendant.caughtUp();
  const data = await next().finally(() => {
    for (const { secret } of own()) secret.keep();
  });
  // The pipeline leaves a script's value whole, yet one that dumps a form should not print a person's password.
  const secrets = command.name === "eval" && !globals.reveal && session && personsSecrets(session);
  return secrets && !secrets.isEmpty ? mapStrings(data, (text) => secrets.mask(text)) : data;
};

function tabActedOn({ command, input, globals, session, tab }: Call): Tab | undefined {
  if (command.effect === "reads" || ALLOWED_WHILE_HELD.includes(command.name)) return undefined;
  if (command.name === "find" && (input.action ?? "text") === "text") return undefined;
  if (command.name !== "tab close") return tab;
  const named = (input.id as string | undefined) ?? globals.tab;
  return named === undefined ? session?.tabs.active() : session?.tabs.find(named);
}

function refusal(command: string, tab: Tab): OrielError {
  const request = windows.get(tab)?.request;
  const reason = request ? `and was asked ${quote(request.text, 120)}` : "in a window";
  return new OrielError(
    "held_by_person",
    `a person holds ${tab.id} ${reason}, so ${command} did nothing. Wait for them with \`oriel handoff\`, work in \`oriel tab new\`, or take it back with \`oriel hide ${tab.id}\`.`,
  );
}

/** Brings a shown tab's new frames and popups into its window. */
export const shownTabs: Feature = {
  keepsAwake: (tab) => windows.has(tab),
  targetAttached({ tab, type, cdp }) {
    if (!tab || windows.size === 0) return;
    if (type === "iframe") windows.get(tab)?.attendantOf(tab)?.watch(cdp);
    // A popup learns of its opener just after it is attached.
    if (type === "page") queueMicrotask(() => tab.opener && windows.get(tab.opener)?.follow(tab));
  },
  async sessionEnding(session, how) {
    const ending = [...new Set(windows.values())].filter((window) => window.tab.session === session);
    await Promise.all(ending.map((window) => window.end(how === "closed" ? "tab closed" : "interrupted")));
  },
};
