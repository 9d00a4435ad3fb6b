import type { Tool } from "@modelcontextprotocol/server";
import type { Command } from "../dispatch/command.ts";
import { type Field, fieldsOf } from "../dispatch/fields.ts";
import { browserFlags, globalFlags, perCommandFlags, sessionFlags } from "../dispatch/globals.ts";
import type { Registry } from "../dispatch/registry.ts";
import { didYouMean } from "../dispatch/suggest.ts";
import { setFromText } from "../dispatch/values.ts";
import type { Request } from "../policy/client.ts";
import { CLOSED_INPUTS, isInReach } from "../policy/reach.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { quote } from "../protocol/wording.ts";
import { CORE_TOOLS, type Group, groupOf } from "./groups.ts";

type Schema = NonNullable<Tool["inputSchema"]["properties"]>[string];

/** The one tool that reaches every other command. */
const ANY_COMMAND = "oriel";
/** Inputs with which a command that reads also runs a script or empties a log. */
const ACTING_INPUTS = ["js", "fn", "eval", "clear", "click"];

/** The tools of one server, made from the command declarations. */
export class Toolbox {
  readonly tools: Tool[] = [];
  private readonly commands = new Map<string, Command>();

  constructor(registry: Registry, groups: Group[]) {
    const others: Command[] = [];
    for (const [family, commands] of Object.entries(registry.families)) {
      for (const command of commands.filter(isInReach)) {
        const isChosen = groups.includes("all") || groups.includes(groupOf(command, family));
        const shown = isChosen ? undefined : CORE_TOOLS[command.name];
        if (command.scope !== "local" && (isChosen || shown)) this.add(command, shown);
        else others.push(command);
      }
    }
    this.tools.push(anyCommandTool(others));
  }

  /** The command that a tool call means. The pipeline validates it. */
  requestFor(name: string, params: Params): Request {
    if (name === ANY_COMMAND) return { line: commandLine(params) };
    const command = this.commands.get(name);
    if (!command) {
      const suggestion = didYouMean(name, [...this.commands.keys()]);
      throw new OrielError(
        "unknown_command",
        `there is no tool ${quote(name, 80)}.${suggestion} The tool ${ANY_COMMAND} runs any command.`,
      );
    }
    // Clients run a read-only tool without asking, so it must not take a flag that changes the session.
    const setting = Object.keys(params).find(
      (key) => !(key in command.input.shape) && (key in sessionFlags.shape || key in browserFlags.shape),
    );
    if (setting && isReadOnly(command))
      throw new OrielError("usage", `${name} only reads, and ${setting} changes the session. Give it to open.`);
    return { method: command.name, params: asDeclared(command, withoutNulls(params)) };
  }

  private add(command: Command, shown: string[] | undefined): void {
    const name = command.name.replaceAll(" ", "_");
    const fields = fieldsOf(command.input).filter(
      ({ key, required }) =>
        required || (shown?.includes(key) ?? (key !== "stdin" && !CLOSED_INPUTS[command.name]?.includes(key))),
    );
    const common = fieldsOf(perCommandFlags).filter(({ key }) => key === "session" || (!shown && key === "tab"));
    const required = fields.filter((field) => field.required).map(({ key }) => key);
    this.commands.set(name, command);
    this.tools.push({
      name,
      description: command.summary,
      inputSchema: {
        type: "object",
        properties: Object.fromEntries([
          ...fields.map((field) => [field.key, schemaOf(field)]),
          ...common.filter(({ key }) => !(key in command.input.shape)).map(({ key }) => [key, { type: "string" }]),
        ]),
        ...(required.length > 0 && { required }),
      },
      // The other hints default to the truth: a page is an open world, and an action there may destroy.
      annotations: { readOnlyHint: isReadOnly(command) },
    });
  }
}

function isReadOnly({ effect, input }: Command): boolean {
  return (
    effect === "reads" && !fieldsOf(input).some(({ key, path }) => path === "write" || ACTING_INPUTS.includes(key))
  );
}

/** Only what every client can read: a type, its choices and what it means. */
function schemaOf({ kind, list, choices, description, target, positional }: Field): Schema {
  const item = { type: kind === "json" ? "object" : kind, ...(choices && { enum: choices }) };
  const meaning = target && positional ? "@e5, CSS, text= or label=" : description;
  return { ...(list ? { type: "array", items: item } : item), description: meaning };
}

function anyCommandTool(others: Command[]): Tool {
  const words = new Set(others.map(({ name }) => name.split(" ")[0]));
  return {
    name: ANY_COMMAND,
    description: `Run any Oriel command: ${[...words].join(", ")}. "help COMMAND" explains one`,
    inputSchema: {
      type: "object",
      properties: { command: { type: "string", description: "One command, quoted as in a shell: find 'Total'" } },
      required: ["command"],
    },
    annotations: { readOnlyHint: false },
  };
}

function commandLine({ command, ...rest }: Params): string {
  const [other] = Object.keys(withoutNulls(rest));
  if (typeof command === "string" && other === undefined) return command;
  throw new OrielError(
    "usage",
    `${ANY_COMMAND} takes only command, a string with the flags in it: {"command": "scroll down --session docs"}.`,
  );
}

/** A model guesses the type of a parameter that the schema leaves out, and some clients then send it as text. */
function asDeclared({ input }: Command, params: Params): Params {
  const declared = { ...params };
  const fields = [...fieldsOf(input), ...fieldsOf(globalFlags)];
  for (const [key, value] of Object.entries(params)) {
    const field = fields.find((each) => each.key === key);
    const isWord = typeof value === "string" || (typeof value === "number" && field?.schema.safeParse(value).error);
    if (!field || !isWord) continue;
    delete declared[key];
    setFromText(declared, field, String(value), key);
  }
  return declared;
}

/** Clients in a strict mode send null for each input that they leave out. */
function withoutNulls(params: Params): Params {
  return Object.fromEntries(Object.entries(params).filter(([, value]) => value !== null));
}
