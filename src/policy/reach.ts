import type { Command } from "../dispatch/command.ts";
import { fieldsOf, labelOf } from "../dispatch/fields.ts";
import { globalFlags } from "../dispatch/globals.ts";
import type { Call } from "../dispatch/pipeline.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { quote } from "../protocol/wording.ts";
import type { Fence } from "./fence.ts";

// Which commands and flags a model may use. A command on a tab or a session is in reach unless it is listed
// here. Any other command, and any global flag, is out of reach unless it is listed.

export const OPEN_COMMANDS = ["batch", "close", "help", "read", "skills get", "skills list", "version"];
/** These would hand over the whole browser, put another one in its place, or have a program written. */
export const CLOSED_COMMANDS = ["connect", "get cdp-url", "record start"];
/** Inputs that reach past the session. */
export const CLOSED_INPUTS: Record<string, string[]> = { close: ["all"] };
export const OPEN_FLAGS = [
  ...["session", "tab", "json", "quiet", "timeout", "settle", "maxOutput", "force", "reveal"],
  ...["userAgent", "headers", "colorScheme", "noAutoDialog", "initScript", "allowedDomains", "state", "restore"],
  ...["downloadPath", "screenshotDir", "screenshotFormat", "screenshotQuality"],
];

export function isInReach({ name, scope }: Command): boolean {
  return scope === "tab" || scope === "session" ? !CLOSED_COMMANDS.includes(name) : OPEN_COMMANDS.includes(name);
}

export function checkReach({ command, input, given }: Call, fence: Fence): void {
  if (!isInReach(command)) throw outOfReach(`\`${command.name}\``, "Ask the user to run it in a terminal.");
  if (fence.approval && command.name === "batch") throw outOfReach("`batch`", "Send one command at a time.");
  for (const field of fieldsOf(command.input)) {
    if (input[field.key] && CLOSED_INPUTS[command.name]?.includes(field.key))
      throw outOfReach(`\`${command.name} ${labelOf(field)}\``, "Leave the flag out.");
  }
  const chosen = chosenFlags(given, fence);
  for (const field of fieldsOf(globalFlags)) {
    const isFixed = field.key === "allowedDomains" && fence.flags.allowedDomains !== undefined;
    if (field.key in chosen && (isFixed || !OPEN_FLAGS.includes(field.key)))
      throw outOfReach(labelOf(field), "Only the user can set it, when starting `oriel mcp` or `oriel chat`.");
  }
}

/** The flags that are the model's choice. A step of `batch` may repeat the user's own. */
export function chosenFlags(given: Params, { flags }: Fence): Params {
  const entries = Object.entries(given);
  return Object.fromEntries(
    entries.filter(([key, value]) => value !== undefined && !Bun.deepEquals(value, flags[key])),
  );
}

/** What the command would do that needs the user's yes, if anything. */
export function sensitiveAct({ command, input, given }: Call, fence: Fence): string | undefined {
  const { session = fence.session, state, restore, initScript } = chosenFlags(given, fence);
  const files = fieldsOf(command.input).flatMap(({ key, path }) => (path ? (input[key] ?? []) : []));
  const listed = (paths: unknown[]): string => paths.map((path) => quote(String(path))).join(", ");
  const readsCookies = command.name === "cookies set" && files.length > 0;
  const acts = [
    command.name === "upload" && `upload ${listed(files)}`,
    command.name === "webmcp invoke" && /^@/.test(String(input.params)) && `give the page ${listed([input.params])}`,
    initScript && `run ${listed([initScript].flat())} in the page`,
    (command.name === "state load" || readsCookies) && `use the logins in ${listed(files)}`,
    command.name === "state save" && `write the session's logins to ${listed(files)}`,
    state && `use the logins in ${listed([state])}`,
    restore && `use the saved login ${listed([restore === true ? session : restore])}`,
    session !== fence.session && `use session ${listed([session])}, with its logins`,
  ];
  return acts.filter(Boolean).join(" and ") || undefined;
}

export function outOfReach(what: string, instead: string): OrielError {
  return new OrielError("forbidden", `${what} is out of a model's reach, so nothing was done. ${instead}`);
}
