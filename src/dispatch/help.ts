import { stripVTControlCharacters } from "node:util";
import { type ArgDef, renderUsage } from "citty";
import type { Command } from "./command.ts";
import { type Field, fieldsOf } from "./fields.ts";
import { globalFlags } from "./globals.ts";
import type { Registry } from "./registry.ts";
import { flagUsage, signatureOf, valueHint } from "./usage.ts";

const COLUMN = 34;

function row(left: string, right: string): string {
  return left.length < COLUMN ? `  ${left.padEnd(COLUMN)}${right}` : `  ${left}  ${right}`;
}

function listCommands(commands: Command[]): string {
  return commands.map((command) => row(signatureOf(command), command.summary)).join("\n");
}

function overview(registry: Registry): string {
  const families = Object.entries(registry.families).map(([title, commands]) => `${title}\n${listCommands(commands)}`);
  return [
    "Oriel: the browser that coding agents drive.\nStart with `oriel open URL`, then act on what it shows: `oriel click @e3`.",
    ...families,
    "`oriel help COMMAND` has a command's flags and examples, and `oriel help flags` the global ones.",
  ].join("\n\n");
}

function listGlobalFlags(): string {
  const rows = fieldsOf(globalFlags).map((field) =>
    row(`${field.short ? `-${field.short}, ` : ""}${flagUsage(field)}`, field.description),
  );
  return ["Global flags stand before or after the command. Each has an ORIEL_* variable.", ...rows].join("\n");
}

function toCittyArg(field: Field): ArgDef {
  const description = field.choices ? `${field.description}: ${field.choices.join(", ")}` : field.description;
  if (field.positional) return { type: "positional", description, required: field.required };
  if (field.kind === "boolean") return { type: "boolean", description, alias: field.short };
  return { type: "string", description: field.description, alias: field.short, valueHint: valueHint(field) };
}

async function describeCommand(command: Command): Promise<string> {
  const args = Object.fromEntries(fieldsOf(command.input).map((field) => [field.flag, toCittyArg(field)]));
  const usage = await renderUsage({ meta: { name: `oriel ${command.name}`, description: command.summary }, args });
  const plain = stripVTControlCharacters(usage)
    .replace(/ +$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
  const aliases = command.aliases && `Also: ${command.aliases.join(", ")}`;
  const examples = `EXAMPLES\n\n${command.examples.map((example) => `  oriel ${example}`).join("\n")}`;
  return [plain, command.details, aliases, examples].filter(Boolean).join("\n\n");
}

/** Help on everything, on a family such as "daemon", or on one command. */
export async function helpFor(words: string[], registry: Registry): Promise<string> {
  const topic = words.join(" ");
  if (!topic) return overview(registry);
  if (topic === "flags") return listGlobalFlags();
  const related = registry.under(topic);
  const isOnlyAFamily = related.length > 0 && !registry.commands.some(({ name }) => name === topic);
  if (isOnlyAFamily) return listCommands(related);
  const description = await describeCommand(registry.match(topic.split(" ")).command);
  return related.length > 0 ? `${description}\n\nRELATED\n\n${listCommands(related)}` : description;
}
