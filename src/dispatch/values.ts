import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { quote } from "../protocol/wording.ts";
import type { Command } from "./command.ts";
import { type Field, fieldsOf, labelOf } from "./fields.ts";
import { usageOf } from "./usage.ts";

const BOOLEANS: Record<string, boolean> = { true: true, 1: true, false: false, 0: false };

/** Adds a word from a command line or a variable to `params`, as the field's type. */
export function setFromText(params: Params, field: Field, text: string, label = labelOf(field)): void {
  if (!field.list) {
    params[field.key] = convert(field, text, label);
    return;
  }
  const items = field.commas ? text.split(",").map((item) => item.trim()) : [text];
  const list = (params[field.key] ?? []) as unknown[];
  for (const item of items) list.push(convert(field, item, label));
  params[field.key] = list;
}

function convert(field: Field, text: string, label: string): unknown {
  const refuse = (expected: string): never => {
    throw new OrielError("usage", `${label} takes ${expected}${field.secret ? "" : `, not ${quote(text, 80)}`}.`);
  };
  switch (field.kind) {
    case "boolean":
      return Object.hasOwn(BOOLEANS, text.toLowerCase()) ? BOOLEANS[text.toLowerCase()] : refuse("true or false");
    case "number":
      return text.trim() && Number.isFinite(Number(text)) ? Number(text) : refuse("a number");
    case "json":
      try {
        return JSON.parse(text);
      } catch {
        return refuse("JSON");
      }
    case "string":
      return text;
  }
}

/** Gives each argument its name. */
export function nameArguments(command: Command, words: string[], flags: Params = {}): Params {
  if (command.assign) return command.assign(words, flags);
  const positionals = fieldsOf(command.input).filter((field) => field.positional);
  const last = positionals.at(-1);
  const params: Params = {};
  words.forEach((word, index) => {
    const field = positionals[index] ?? (last?.list ? last : undefined);
    if (!field) throw tooManyArguments(command, words.length - index);
    setFromText(params, field, word);
  });
  return params;
}

/** The surplus is not echoed, as it may be the rest of a password. */
export function tooManyArguments(command: Command, surplus: number): OrielError {
  return new OrielError(
    "usage",
    `${surplus} too many arguments. Put text that has spaces in quotes.\nUsage: oriel ${usageOf(command)}`,
  );
}
