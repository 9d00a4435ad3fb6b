import { z } from "zod";
import { actOn, type ElementReport, elementText } from "../browser/actions/action.ts";
import { type CheckReport, setChecked } from "../browser/actions/check.ts";
import { fill } from "../browser/actions/fill.ts";
import { clickOn, hover } from "../browser/actions/pointer.ts";
import { type } from "../browser/actions/type.ts";
import { find as findElement } from "../browser/find.ts";
import { untilParsed } from "../browser/navigation.ts";
import type { Page } from "../browser/page.ts";
import { core } from "../browser/scripts.ts";
import { readView } from "../browser/views.ts";
import { budgetOf } from "../dispatch/budget.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Locator } from "../protocol/markup.ts";
import type { Params } from "../protocol/messages.ts";
import { count, quote } from "../protocol/wording.ts";
import { describeElement, type ElementSummary } from "../view/refs.ts";
import { nearestLine, plainLine, searchLines } from "../view/search.ts";
import { checkText } from "./forms.ts";

const KINDS = ["role", "text", "label", "placeholder", "alt", "title", "testid", "first", "last", "nth"] as const;
const ACTIONS = ["click", "fill", "type", "check", "uncheck", "hover", "text"] as const;
const LINE_NUMBER_ROOM = 8;
const VERBS = { click: "clicked", fill: "filled", type: "typed into", hover: "hovering over" };

const input = z.object({
  kind: positional(z.enum(KINDS).optional(), "How to locate. With one argument alone, that is the text to search for", {
    hint: "KIND",
  }),
  value: positional(
    z.string().min(1).optional(),
    "What to look for: a role, some text, or for first, last and nth, CSS",
    { text: true },
  ),
  action: positional(z.enum(ACTIONS).optional(), "What to do with the element. Default: report it", { hint: "ACTION" }),
  text: positional(z.string().optional(), "The text to search for, or to fill or type", { text: true }),
  n: flag(z.number().int().optional(), "For nth: which match, from 0. On the command line it follows nth"),
  name: flag(z.string().optional(), "For role: the accessible name", { text: true }),
  exact: toggle("Match the whole text, in its letter case"),
});

type Input = z.output<typeof input>;

interface Matches {
  matches: { text: string; line: number; refs: ElementSummary[] }[];
  total: number;
}

type Found = Matches | CheckReport | ElementReport | { element: ElementSummary; text?: string };

function assign(words: string[]): Params {
  if (words.length <= 1) return { text: words[0] };
  const isNth = words[0] === "nth";
  const [value, action, text, ...surplus] = words.slice(isNth ? 2 : 1);
  if (!KINDS.some((kind) => kind === words[0]) || surplus.length > 0) {
    throw new OrielError(
      "usage",
      `put a search of several words in quotes. To locate, start with one of: ${KINDS.join(", ")}.`,
    );
  }
  return { kind: words[0], value, action, text, ...(isNth && { n: Number(words[1]) }) };
}

function toLocator({ kind, value, n, name, exact }: Input): Locator {
  if (!kind || !value || (kind === "nth" && n === undefined))
    throw new OrielError("usage", "VALUE is missing. See `oriel help find`.");
  if (name !== undefined && kind !== "role") throw new OrielError("usage", "--name goes with `find role`.");
  if (kind === "first" || kind === "last" || kind === "nth")
    return { kind: "css", value, nth: { first: 0, last: -1, nth: n }[kind] };
  return { kind, value, name, exact };
}

async function search(page: Page, text: string, budget: number): Promise<Matches> {
  await untilParsed(page);
  const { lines } = await readView(page, {}, page.frame);
  const found = searchLines(lines, text);
  if (found.length === 0) {
    const nearest = nearestLine(lines.map(plainLine), text);
    throw new OrielError(
      "not_found",
      `no visible text has ${quote(text, 100)}.${nearest ? ` Nearest: ${quote(nearest, 200)}` : ""}`,
    );
  }
  let room = budget;
  const fitting = found.filter((match, index) => {
    room -= match.text.length + LINE_NUMBER_ROOM;
    return index === 0 || room > 100;
  });
  const matches = fitting.map(({ at, text }) => {
    const refs: ElementSummary[] = [];
    return { text: page.session.refs.publishView(text, refs), line: at + 1, refs };
  });
  return { matches, total: found.length };
}

function matchesText({ matches, total }: Matches): string {
  const rest =
    total > matches.length
      ? [
          `… ${count(total - matches.length, "more match", "more matches")} (search for more words, or add --max-output 0)`,
        ]
      : [];
  return [...matches.map(({ text, line }) => `${line}: ${text}`), ...rest].join("\n");
}

async function locateAndDo(page: Page, options: Input): Promise<Found> {
  const locator = toLocator(options);
  const { action, text } = options;
  if ((action === "fill" || action === "type") === (text === undefined)) {
    throw new OrielError("usage", text === undefined ? `${action} needs TEXT.` : "only fill and type take TEXT.");
  }
  switch (action) {
    case "click":
      return clickOn(page, locator);
    case "hover":
      return actOn(page, locator, hover);
    case "fill":
      return fill(page, locator, text ?? "");
    case "type":
      return type(page, locator, text ?? "");
    case "check":
    case "uncheck":
      return setChecked(page, locator, action === "check");
    default: {
      const element = await findElement(page, locator);
      return { element: element.summary(), text: action && (await page.call(core, "textOf", element)) };
    }
  }
}

function foundText(data: Found, { action }: Input): string {
  if ("matches" in data) return matchesText(data);
  if ("already" in data) return checkText(data);
  if ("changes" in data) return elementText(VERBS[action as keyof typeof VERBS])(data);
  return data.text ?? describeElement(data.element);
}

const find = defineCommand({
  name: "find",
  summary: "Search the page for text, or locate an element and act on it",
  details: "A search prints each match in its row or paragraph, after its line number, which `snapshot --from` takes.",
  examples: [
    "find 'Blue kettle'",
    "find role button click --name Save",
    "find label Email fill ada@example.com",
    "find nth 2 .card hover",
  ],
  input,
  assign,
  effect: "acts",
  run(options, { page, globals }): Promise<Found> {
    if (options.kind !== undefined) return locateAndDo(page, options);
    if (!options.text?.trim()) throw new OrielError("usage", "TEXT is missing. See `oriel help find`.");
    return search(page, options.text, budgetOf(globals));
  },
  text: foundText,
});

export const findCommands = [find];
