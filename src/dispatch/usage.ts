import type { Command } from "./command.ts";
import { type Field, fieldsOf, labelOf } from "./fields.ts";

/** "fill TARGET TEXT" */
export function signatureOf(command: Command): string {
  const positionals = fieldsOf(command.input).filter((field) => field.positional);
  const words = positionals.map((field) => {
    const word = `${field.hint ?? field.choices?.join("|") ?? labelOf(field)}${field.list ? "…" : ""}`;
    return field.required ? word : `[${word}]`;
  });
  return [command.name, ...words].join(" ");
}

/** "click TARGET [--new-tab] [--button left|middle|right]" */
export function usageOf(command: Command): string {
  const flags = fieldsOf(command.input).filter((field) => !field.positional);
  return [signatureOf(command), ...flags.map((field) => `[${flagUsage(field)}]`)].join(" ");
}

export function flagUsage(field: Field): string {
  if (field.kind === "boolean") return labelOf(field);
  return field.bare ? `${labelOf(field)}[=${valueHint(field)}]` : `${labelOf(field)} ${valueHint(field)}`;
}

export function valueHint(field: Field): string {
  const byKind = { boolean: "", number: "N", json: "JSON", string: field.path ? "PATH" : "TEXT" };
  return field.hint ?? field.choices?.join("|") ?? byKind[field.kind];
}
