import type { Command } from "../dispatch/command.ts";
import { type Field, fieldsOf } from "../dispatch/fields.ts";
import { perCommandFlags } from "../dispatch/globals.ts";
import type { Registry } from "../dispatch/registry.ts";
import { methodName, pageCommands } from "./methods.ts";

const NOT_FOR_PAGES = ["session", "json"];
const KINDS = { boolean: "boolean", number: "number", string: "string", json: "Record<string, unknown>" };

function comment(text: string): string {
  return `/** ${text.replaceAll("*/", "*\\/")} */`;
}

function itemType({ choices, kind }: Field): string {
  return choices ? choices.map((choice) => JSON.stringify(choice)).join(" | ") : KINDS[kind];
}

function property(field: Field): string {
  const type = field.list ? `Array<${itemType(field)}>` : itemType(field);
  return `${comment(field.description)} ${field.key}?: ${type}${field.bare ? " | true" : ""};`;
}

/** One overload for each number of arguments, as the flags come after however many there are. */
function signatures({ name, summary, input, assign }: Command): string[] {
  const fields = fieldsOf(input);
  const positionals = fields.filter((field) => field.positional);
  const own = fields.filter((field) => !field.positional);
  const ownKeys = own.map(({ key }) => JSON.stringify(key)).join(" | ");
  const flags = own.length > 0 ? `Omit<Flags, ${ownKeys}> & { ${own.map(property).join(" ")} }` : "Flags";
  const argument = (field: Field): string =>
    `${field.key}: ${itemType(field)}${field.list ? ` | Array<${itemType(field)}>` : ""}`;

  const fewest = positionals.findLastIndex(({ required }) => required) + 1;
  const lists = Array.from({ length: positionals.length - fewest + 1 }, (_, extra) =>
    [...positionals.slice(0, fewest + extra).map(argument), `flags?: ${flags}`].join(", "),
  );
  // These take any number of words, or give them their names by what they look like.
  if (assign || positionals.some(({ list }) => list))
    lists.push("...words: Word[]", `...wordsThenFlags: [...Word[], ${flags}]`);
  return lists.map((list) => `${comment(summary)}\n  ${methodName(name)}(${list}): Promise<Data>;`);
}

/** A declaration file for the module "oriel", which has types only. */
export function typings(registry: Registry): string {
  const flags = fieldsOf(perCommandFlags).filter(({ key }) => !NOT_FOR_PAGES.includes(key));
  return `// Written by \`oriel workflow types\`, version ${BUILD_VERSION}.
declare module "oriel" {
${BUILD_WORKFLOW_API.replace(/^\/\/.*\n/, "")}
export type Word = string | number;

/** A command's \`data\`, as \`--json\` prints it. */
export type Data = Record<string, any>;

export interface Flags {
  ${flags.map(property).join("\n  ")}
}

export interface Page {
  ${pageCommands(registry).flatMap(signatures).join("\n  ")}
}

export type Workflow<Params = Record<string, any>> = Definition<Page, Params>;
}
`;
}
