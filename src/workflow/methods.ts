import type { Command } from "../dispatch/command.ts";
import { fieldsOf } from "../dispatch/fields.ts";
import type { Registry } from "../dispatch/registry.ts";
import { nameArguments } from "../dispatch/values.ts";
import type { Params } from "../protocol/messages.ts";

// How a page's methods and the declared commands map onto each other.

/** Every command that the daemon runs, but for those that manage the daemon itself. */
export function pageCommands({ commands }: Registry): Command[] {
  return commands.filter(({ scope, withoutDaemon }) => scope !== "local" && !withoutDaemon);
}

/** "diff screenshot" is `diffScreenshot`. */
export function methodName(words: string): string {
  return words.replace(/[ -](.)/g, (_, letter: string) => letter.toUpperCase());
}

function isPlainObject(value: unknown): value is Params {
  return value instanceof Object && Object.getPrototypeOf(value) === Object.prototype;
}

/** Reads a method's arguments as the command line would: positional ones, then an object of flags. */
export function readArguments(registry: Registry, name: string, args: unknown[]): { command: Command; params: Params } {
  const positionals = fieldsOf(registry.match(name.split(" ")).command.input).filter((field) => field.positional);
  const last = args.at(-1);
  const hasFlags = isPlainObject(last) && positionals[args.length - 1]?.kind !== "json";
  const words = (hasFlags ? args.slice(0, -1) : args)
    .flat()
    .filter((arg) => arg != null)
    .map((arg) => (isPlainObject(arg) ? JSON.stringify(arg) : String(arg)));
  const allWords = [...name.split(" "), ...words];
  const { command, length } = registry.match(allWords);
  const flags: Params = hasFlags ? last : {};
  return { command, params: { ...nameArguments(command, allWords.slice(length), flags), ...flags } };
}
