// Writes docs/reference.md from the command declarations. With --check, fails if that page is out of date.

import { registry } from "../src/commands/registry.ts";
import type { Command } from "../src/dispatch/command.ts";
import { type Field, fieldsOf, labelOf } from "../src/dispatch/fields.ts";
import { browserFlags, perCommandFlags, sessionFlags } from "../src/dispatch/globals.ts";
import { flagUsage, signatureOf } from "../src/dispatch/usage.ts";
import { variableOf } from "../src/dispatch/validate.ts";
import { ERROR_CODES } from "../src/protocol/errors.ts";

const PAGE = `${import.meta.dir}/../docs/reference.md`;

function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(headings), line(headings.map(() => "---")), ...rows.map(line)].join("\n");
}

function usage(field: Field): string {
  return `\`${field.positional ? labelOf(field) : `${field.short ? `-${field.short}, ` : ""}${flagUsage(field)}`}\``;
}

function describeCommand(command: Command): string {
  const rows = fieldsOf(command.input).map((field) => [usage(field), `\`${field.key}\``, field.description]);
  return [
    `### ${signatureOf(command)}`,
    [`${command.summary}.`, command.details, command.aliases && `Also \`${command.aliases.join("`, `")}\`.`]
      .filter(Boolean)
      .join(" "),
    rows.length > 0 && table(["Input", "On the socket", "Meaning"], rows),
    `\`\`\`sh\n${command.examples.map((example) => `oriel ${example}`).join("\n")}\n\`\`\``,
  ]
    .filter(Boolean)
    .join("\n\n");
}

const flagGroups = {
  "For one command": perCommandFlags,
  "Kept by the session": sessionFlags,
  "Choosing the browser": browserFlags,
};

const page = `${[
  "# Command reference",
  "Generated from the command declarations by `npm run docs`.",
  ...Object.entries(registry.families).flatMap(([title, commands]) => [
    `## ${title}`,
    ...commands.map(describeCommand),
  ]),
  "## Global flags",
  ...Object.entries(flagGroups).flatMap(([title, group]) => [
    `### ${title}`,
    table(
      ["Flag", "Variable", "Meaning"],
      fieldsOf(group).map((field) => [usage(field), `\`${variableOf(field)}\``, field.description]),
    ),
  ]),
  "## Error codes",
  "Exit code 1 is a failed command, 2 is wrong usage, and 3 is a fault of the environment.",
  table(
    ["Code", "Exit", "Meaning"],
    Object.entries(ERROR_CODES).map(([code, [exit, meaning]]) => [`\`${code}\``, String(exit), meaning]),
  ),
].join("\n\n")}\n`;

if (!process.argv.includes("--check")) {
  await Bun.write(PAGE, page);
} else if ((await Bun.file(PAGE).text()) !== page) {
  console.error("docs/reference.md is out of date. Run `npm run docs`.");
  process.exit(1);
}
