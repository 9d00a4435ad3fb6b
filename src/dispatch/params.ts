import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { quote } from "../protocol/wording.ts";
import type { Invocation } from "./command.ts";
import { globalFlags } from "./globals.ts";
import type { Registry } from "./registry.ts";
import { didYouMean } from "./suggest.ts";
import { nameArguments } from "./values.ts";

/** Reads a method and its named parameters. Words past the command's name are arguments, as in "get title". */
export function parseMethod(method: string, params: Params, registry: Registry): Invocation {
  const words = method.trim().split(/\s+/);
  const { command, length } = registry.match(words);
  const input = length < words.length ? nameArguments(command, words.slice(length)) : {};
  const globals: Params = {};
  for (const [key, value] of Object.entries(params)) {
    if (Object.hasOwn(command.input.shape, key)) input[key] = value;
    else if (Object.hasOwn(globalFlags.shape, key)) globals[key] = value;
    else {
      const own = Object.keys(command.input.shape);
      const suggestion = didYouMean(key, [...own, ...Object.keys(globalFlags.shape)]);
      const takes = own.length > 0 ? ` It takes: ${own.join(", ")}.` : "";
      throw new OrielError("usage", `${command.name} has no parameter ${quote(key, 80)}.${suggestion}${takes}`);
    }
  }
  return { command, input, globals };
}
