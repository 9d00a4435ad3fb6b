import type { Command } from "../dispatch/command.ts";
import { fieldsOf } from "../dispatch/fields.ts";
import type { Registry } from "../dispatch/registry.ts";
import { nameArguments } from "../dispatch/values.ts";
import { OrielError } from "../protocol/errors.ts";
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

function isUsable(value: unknown): boolean {
  return value != null && !(value instanceof Promise);
}

/** Reads a method's arguments as the command line would: positional ones, then an object of flags. */
export function readArguments(registry: Registry, name: string, args: unknown[]): { command: Command; params: Params } {
  const positionals = fieldsOf(registry.match(name.split(" ")).command.input).filter((field) => field.positional);
  const last = args.at(-1);
  const hasFlags = isPlainObject(last) && positionals[args.length - 1]?.kind !== "json";
  const given = (hasFlags ? args.slice(0, -1) : args).flat();
  const words = given.map((arg) => (isPlainObject(arg) ? JSON.stringify(arg) : String(arg)));
  const allWords = [...name.split(" "), ...words];
  const { command, length } = registry.match(allWords);
  const flags: Params = hasFlags ? last : {};
  // Dropped in silence, `{ text: undefined }` would be a check that cannot fail.
  const unusable = [
    ...given.flatMap((arg, index) => (isUsable(arg) ? [] : `argument ${index + 1}`)),
    ...Object.keys(flags).filter((key) => Object.hasOwn(command.input.shape, key) && !isUsable(flags[key])),
  ];
  if (unusable.length > 0)
    throw new OrielError(
      "usage",
      `${methodName(name)}: ${unusable[0]} is undefined, null or a promise. Give it a value, or leave it out.`,
    );
  return { command, params: { ...nameArguments(command, allWords.slice(length), flags), ...flags } };
}
