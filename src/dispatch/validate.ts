import { resolve } from "node:path";
import type { z } from "zod";
import { messageOf, OrielError } from "../protocol/errors.ts";
import type { Environment, Params } from "../protocol/messages.ts";
import type { Caller, Command, Invocation } from "./command.ts";
import { configuredFlags } from "./config.ts";
import { type Field, fieldsOf, labelOf } from "./fields.ts";
import { type Globals, globalFlags } from "./globals.ts";
import { didYouMean } from "./suggest.ts";
import { usageOf } from "./usage.ts";
import { setFromText } from "./values.ts";

/** In the daemon, these would be its own log and its pipes to the browser. `<(…)` gives one. */
const OWN_STREAM = /^\/(?:dev\/(?:std(?:in|out|err)$|fd\/)|proc\/self\/)/;

export interface Validated {
  input: Params;
  given: Globals;
  globals: Globals;
  notes: string[];
}

/** Checks an invocation, fills the gaps in its global flags, and makes its paths absolute. */
export function validate({ command, input, globals }: Invocation, caller: Caller): Validated {
  const given = check(globalFlags, globals, caller.cwd);
  const defaults = check(globalFlags, flagsFromVariables(caller.env), caller.cwd);
  const notes: string[] = [];
  const configured = configFor(command, caller, notes);
  return {
    input: check(command.input, input, caller.cwd, command),
    given,
    globals: { ...configured, ...defaults, ...given },
    notes,
  };
}

/** A broken config file stops every command but those that one would mend things with, such as `help`. */
function configFor(command: Command, { cwd }: Caller, notes: string[]): Globals {
  try {
    return configuredFlags(cwd, notes);
  } catch (error) {
    if (command.scope !== "local" && !command.withoutDaemon) throw error;
    notes.push(messageOf(error));
    return {};
  }
}

export function variableOf(field: Field): string {
  return field.variable ?? `ORIEL_${field.flag.replaceAll("-", "_").toUpperCase()}`;
}

function flagsFromVariables(env: Environment): Params {
  const params: Params = {};
  if (Object.keys(env).length === 0) return params;
  for (const field of fieldsOf(globalFlags)) {
    const value = env[variableOf(field)];
    if (value) setFromText(params, field, value, variableOf(field));
  }
  return params;
}

function check<Schema extends z.ZodObject>(
  schema: Schema,
  params: Params,
  cwd: string,
  command?: Command,
): z.output<Schema> {
  const { data, error } = schema.safeParse(params);
  if (error) {
    const problems = error.issues.slice(0, 3).map((issue) => explain(issue, fieldsOf(schema), params));
    throw new OrielError("usage", `${problems.join(" ")}${command ? `\nUsage: oriel ${usageOf(command)}` : ""}`);
  }
  const checked: Params = data;
  const absolute = (written: string): string => {
    const path = resolve(cwd, written);
    if (command?.scope === "local" || !OWN_STREAM.test(path)) return path;
    throw new OrielError("usage", `${path} is a stream of this shell, which the daemon cannot open. Name a file.`);
  };
  for (const { key, path } of fieldsOf(schema)) {
    const value = checked[key];
    if (path && typeof value === "string") checked[key] = absolute(value);
    else if (path && Array.isArray(value)) checked[key] = value.map(absolute);
  }
  return data;
}

function explain(issue: z.core.$ZodIssue, fields: Field[], params: Params): string {
  const field = fields.find(({ key }) => key === issue.path[0]);
  if (!field) return `${issue.message}.`;
  const value = params[field.key];
  if (value === undefined && issue.code !== "custom") return `${labelOf(field)} is missing.`;
  if (field.choices && issue.code === "invalid_value") {
    return `${labelOf(field)} must be one of: ${field.choices.join(", ")}.${didYouMean(String(value), field.choices)}`;
  }
  return `${labelOf(field)}: ${issue.message}.`;
}
