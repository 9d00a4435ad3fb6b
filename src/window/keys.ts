import { existsSync } from "node:fs";
import { didYouMean } from "../dispatch/suggest.ts";
import { messageOf } from "../protocol/errors.ts";
import { configFolder } from "../protocol/paths.ts";
import { quote } from "../protocol/wording.ts";
import { readText } from "../store/text.ts";
import { parseBarCommand } from "./bar-commands.ts";
import { MODIFIERS, spellChord } from "./chord.ts";

export interface Keys {
  /** A bar command for each chord. */
  keys: Record<string, string>;
  problems: string[];
}

/** With Ctrl, and with a Mac's Command key. */
const PRIMARY_KEYS = {
  l: "bar open",
  k: "bar search",
  f: "bar find",
  ";": "bar",
  g: "next",
  "shift+g": "previous",
  r: "reload",
  t: "bar window",
  w: "close",
  "=": "zoom in",
  "+": "zoom in",
  "-": "zoom out",
  "0": "zoom reset",
};
const DEFAULT_KEYS: Record<string, string> = {
  ...Object.fromEntries(
    Object.entries(PRIMARY_KEYS).flatMap(([key, line]) => ["ctrl", "meta"].map((held) => [`${held}+${key}`, line])),
  ),
  ":": "bar",
  "/": "bar find",
  n: "next",
  "shift+n": "previous",
  "alt+arrowleft": "back",
  "alt+arrowright": "forward",
  f5: "reload",
};

const ALIASES = new Map(
  Object.entries({
    control: "ctrl",
    cmd: "meta",
    super: "meta",
    option: "alt",
    left: "arrowleft",
    right: "arrowright",
    up: "arrowup",
    down: "arrowdown",
    esc: "escape",
    return: "enter",
    plus: "+",
    hash: "#",
  }),
);
const NAMED_KEYS = [
  ..."arrowleft arrowright arrowup arrowdown escape enter tab space backspace delete insert home end pageup pagedown".split(
    " ",
  ),
  ...Array.from({ length: 12 }, (_, index) => `f${index + 1}`),
];
/** A "#" within a line starts a comment only if it stands alone, as an address may have one. */
const COMMENT = /^#.*|\s#(?:\s.*)?$/s;
const BINDING = /^(\S+)\s*(?:=\s+)?(.*)$/s;
const MOST_PROBLEMS = 10;
const MOST_MIB = 1;

export function readKeys(): Keys {
  const path = `${configFolder()}/keys.conf`;
  try {
    return parseKeys(existsSync(path) ? readText(path, MOST_MIB) : "", path);
  } catch (error) {
    return { keys: DEFAULT_KEYS, problems: [`keys.conf is left out, and the usual keys hold: ${messageOf(error)}`] };
  }
}

/** Each line is a chord and a bar command, or `none`. A bad line is named, and the others hold. */
export function parseKeys(text: string, path: string): Keys {
  const keys = { ...DEFAULT_KEYS };
  if (text.includes("\0")) return { keys, problems: [`${path} is not UTF-8 text. Save it as UTF-8.`] };
  const problems: string[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [, written, command = ""] = BINDING.exec(line.trim().replace(COMMENT, "").trim()) ?? [];
    if (!written) continue;
    try {
      const chord = parseChord(written);
      if (command.toLowerCase() === "none") {
        delete keys[chord];
      } else {
        const { name, argument } = parseBarCommand(command);
        keys[chord] = `${name} ${argument}`.trim();
      }
    } catch (error) {
      problems.push(`${path} line ${index + 1} is left out: ${messageOf(error)}`);
    }
  }
  const more = problems.length - MOST_PROBLEMS;
  return { keys, problems: more > 0 ? [...problems.slice(0, MOST_PROBLEMS), `… and ${more} more lines`] : problems };
}

function parseChord(written: string): string {
  const names = written
    .toLowerCase()
    .split(/(?<!^|\+)\+/)
    .map((name) => ALIASES.get(name) ?? name);
  const key = names.pop() ?? "";
  const stray = names.find((name) => !MODIFIERS.some((modifier) => modifier === name));
  if (stray !== undefined)
    throw new Error(`${quote(stray, 40)} is not a modifier.${didYouMean(stray, [...MODIFIERS])}`);
  if (key.length !== 1 && !NAMED_KEYS.includes(key))
    throw new Error(`there is no key ${quote(key, 40)}.${didYouMean(key, NAMED_KEYS)}`);
  // As in vim, a capital on its own means Shift.
  if (written.length === 1 && written !== key) names.push("shift");
  return spellChord(key, (modifier) => names.includes(modifier));
}
