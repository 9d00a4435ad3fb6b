import { didYouMean } from "../dispatch/suggest.ts";
import { quote } from "../protocol/wording.ts";

/** The bar's commands, each with what it takes. An argument in brackets may be left out. */
const BAR_COMMANDS = {
  open: "ADDRESS or WORDS",
  window: "ADDRESS or WORDS",
  search: "WORDS",
  find: "TEXT",
  next: "",
  previous: "",
  back: "",
  forward: "",
  reload: "",
  zoom: "in, out, reset or PERCENT",
  bar: "[TEXT]",
  close: "",
};

export type BarCommand = keyof typeof BAR_COMMANDS;

const SHORT = new Map(Object.entries({ o: "open", w: "window", s: "search", f: "find", r: "reload", q: "close" }));
const ZOOM = /^(?:in|out|reset|\d{1,3}%?)$/i;

/** Nothing is guessed: a word that is not a command is an error, and never a search. */
export function parseBarCommand(line: string): { name: BarCommand; argument: string } {
  const [, word = "", argument = ""] = /^:?(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
  const names = Object.keys(BAR_COMMANDS) as BarCommand[];
  const name = names.find((each) => each === (SHORT.get(word.toLowerCase()) ?? word.toLowerCase()));
  if (!word) throw new Error(`a command is missing: one of ${names.join(", ")}.`);
  if (!name) throw new Error(`there is no command ${quote(word, 40)}.${didYouMean(word, names)}`);
  const takes = BAR_COMMANDS[name];
  if (argument && !takes) throw new Error(`${name} takes nothing after it.`);
  if (name === "zoom" ? !ZOOM.test(argument) : !argument && /^\w/.test(takes))
    throw new Error(`${name} needs ${takes}.`);
  // These two are followed by words of ours, which may be in any letter case.
  const isKeyword = name === "zoom" || name === "bar";
  return { name, argument: isKeyword ? argument.replace(/^\S+/, (first) => first.toLowerCase()) : argument };
}
