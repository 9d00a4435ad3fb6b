import { OrielError } from "../protocol/errors.ts";
import type { Caller } from "./command.ts";

/** The caller's standard input. Call it before doing anything: the CLI sends it only when asked, by running the command again. */
export function readStdin({ stdin }: Caller, what: string): string {
  if (stdin === undefined)
    throw new OrielError("needs_stdin", `pipe ${what} to standard input, or give it as an argument.`);
  return stdin;
}
