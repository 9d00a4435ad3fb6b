import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { clip } from "../protocol/wording.ts";
import { looksLikeAddress } from "./address-like.ts";
import type { Command, Invocation } from "./command.ts";
import { type Field, fieldsOf, labelOf } from "./fields.ts";
import { globalFlags } from "./globals.ts";
import { LONGEST_NAME_IN_WORDS, type Registry } from "./registry.ts";
import { didYouMean } from "./suggest.ts";
import { usageOf, valueHint } from "./usage.ts";
import { nameArguments, setFromText } from "./values.ts";

const HELP_FLAGS = ["--help", "-h"];
const VERSION_FLAGS = ["--version", "-V"];
/** Words that the thin client must not simply forward, beside the names of local commands. */
export const LOCAL_FLAGS = [...HELP_FLAGS, ...VERSION_FLAGS];

/** Reads a command line. Nothing is guessed: an unknown word is an error. */
export function parseArgv(argv: string[], registry: Registry): Invocation {
  const leading = leadingWords(argv);
  const words = leading.map((index) => argv[index] as string);
  const instead = (name: string, input: Params): Invocation => ({
    command: registry.match([name]).command,
    input,
    globals: {},
  });
  const flagsEnd = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const has = (flags: string[]): boolean => argv.slice(0, flagsEnd).some((word) => flags.includes(word));
  if (words.length === 0) {
    if (has(VERSION_FLAGS)) return instead("version", {});
    if (has(HELP_FLAGS) || argv.length === 0) return instead("help", {});
    const { globals } = readFlags(argv, undefined, []);
    return { ...instead("help", {}), globals };
  }
  if (has(["--help"]) && registry.under(words[0] as string).length > 0) return instead("help", { command: words });

  if (looksLikeAddress(words[0] as string))
    return parseArgv(argv.toSpliced(leading[0] as number, 0, "browse"), registry);

  const { command, length } = registry.match(words);
  if (has(takesText(command) ? ["--help"] : HELP_FLAGS)) return instead("help", { command: [command.name] });
  const { input, globals, positionals } = readFlags(argv, command, leading.slice(0, length));
  return { command, input: { ...nameArguments(command, positionals, input), ...input }, globals };
}

/** The positions of the words that may name the command, with global flags between them passed over. */
function leadingWords(argv: string[]): number[] {
  const positions: number[] = [];
  for (let index = 0; index < argv.length && positions.length < LONGEST_NAME_IN_WORDS; index++) {
    const word = argv[index] as string;
    if (!isFlagLike(word)) {
      positions.push(index);
      continue;
    }
    const field = findFlag(fieldsOf(globalFlags), word);
    if (!field) break;
    if (takesNextWord(field, word, argv[index + 1])) index++;
  }
  return positions;
}

function readFlags(
  argv: string[],
  command: Command | undefined,
  nameAt: number[],
): { input: Params; globals: Params; positionals: string[] } {
  const ownFlags = command ? fieldsOf(command.input).filter((field) => !field.positional) : [];
  const read = { input: {}, globals: {}, positionals: [] as string[] };
  for (let index = 0; index < argv.length; index++) {
    const word = argv[index] as string;
    if (nameAt.includes(index)) continue;
    if (word === "--") {
      read.positionals = read.positionals.concat(argv.slice(index + 1));
      break;
    }
    const own = index > (nameAt[0] ?? 0) ? findFlag(ownFlags, word) : undefined;
    const field = own ?? findFlag(fieldsOf(globalFlags), word);
    if (!field) {
      if (isFlagLike(word) && !isDashedText(word, command)) throw unknownFlag(word, command, ownFlags);
      read.positionals.push(word);
      continue;
    }
    const params: Params = own ? read.input : read.globals;
    if (takesNextWord(field, word, argv[index + 1])) setFromText(params, field, valueAfter(field, argv[++index]));
    else if (word.includes("=")) setFromText(params, field, word.slice(word.indexOf("=") + 1));
    else params[field.key] = true;
  }
  return read;
}

function isFlagLike(word: string): boolean {
  return word.length > 1 && word.startsWith("-");
}

export function findFlag(fields: Field[], word: string): Field | undefined {
  const written = word.split("=", 1)[0] as string;
  if (!written.startsWith("--")) return fields.find(({ short }) => short !== undefined && written === `-${short}`);
  const name = written.slice(2);
  return fields.find((field) => field.flag === name || field.aliases?.includes(name));
}

export function takesNextWord(field: Field, word: string, next: string | undefined): boolean {
  if (word.includes("=") || field.bare) return false;
  // The one switch that is on by default, and so is only ever given to turn it off.
  if (field.key === "hideScrollbars") return next === "true" || next === "false";
  return field.kind !== "boolean";
}

function valueAfter(field: Field, next: string | undefined): string {
  if (next !== undefined && (field.text || !/^--[a-z]/.test(next))) return next;
  throw new OrielError("usage", `${labelOf(field)} needs a value: ${labelOf(field)} ${valueHint(field)}.`);
}

function takesText(command: Command): boolean {
  return fieldsOf(command.input).some((field) => field.positional && field.text);
}

function isDashedText(word: string, command: Command | undefined): boolean {
  if (!command || word.startsWith("--")) return false;
  return takesText(command) || Number.isFinite(Number(word));
}

function unknownFlag(word: string, command: Command | undefined, ownFlags: Field[]): OrielError {
  const name = word.split("=", 1)[0] as string;
  const suggestion = didYouMean(name, [...ownFlags, ...fieldsOf(globalFlags)].map(labelOf));
  const asText = command && takesText(command) ? " To pass it as text, put -- before it." : "";
  const usage = command ? `\nUsage: oriel ${usageOf(command)}` : " A command's own flags go after its name.";
  return new OrielError("usage", `unknown flag ${clip(name, 80)}.${suggestion}${asText}${usage}`);
}
