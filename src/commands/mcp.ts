import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { fieldsOf, flag, labelOf, positional } from "../dispatch/fields.ts";
import { globalFlags } from "../dispatch/globals.ts";
import { CLIENTS } from "../mcp/clients.ts";
import { GROUPS } from "../mcp/groups.ts";
import type { Params } from "../protocol/messages.ts";

const serverFlags = z.object({
  tools: flag(z.array(z.enum(GROUPS)).optional(), `Groups of tools to add: ${GROUPS.join(", ")}`, {
    commas: true,
    hint: "GROUPS",
  }),
  project: flag(z.string().min(1).optional(), "The folder whose files the model may use. Default: this work tree", {
    path: "read",
    hint: "DIR",
  }),
});

const mcp = defineCommand({
  name: "mcp",
  summary: "Serve the browser to an MCP client",
  details:
    "Global flags given here hold for every call. The server has a session of its own, which ends with it, unless `--session` names one.",
  examples: ["mcp", "mcp --tools verify,network", "mcp --http 8931 --session work"],
  input: serverFlags.extend({
    http: flag(z.number().int().min(0).max(65_535).optional(), "Serve on this loopback port, in place of stdio", {
      hint: "PORT",
    }),
  }),
  effect: "acts",
  scope: "local",
  run: async (options, context) => (await import("../mcp/main.ts")).serveMcp(options, context),
  text: () => "",
});

const config = defineCommand({
  name: "mcp config",
  summary: "Print the entry that adds Oriel to an MCP client",
  details: "The entry starts `oriel mcp` with the flags that are given here.",
  examples: ["mcp config claude-code", "mcp config codex --tools verify"],
  input: serverFlags.extend({
    client: positional(z.enum(Object.keys(CLIENTS) as (keyof typeof CLIENTS)[]), "The client", { hint: "CLIENT" }),
  }),
  effect: "reads",
  scope: "local",
  async run({ client, ...options }, { given, notes }) {
    const { lastingPath } = await import("../setup/installation.ts");
    const { file, entry } = CLIENTS[client];
    const args = ["mcp", ...asFlags(serverFlags, options), ...asFlags(globalFlags, { ...given, json: undefined })];
    notes.push(`add this to ${file}`);
    // Desktop clients do not have the shell's PATH.
    return { file, entry: entry({ command: lastingPath(process.execPath), args }) };
  },
  text: ({ entry }) => entry,
});

function asFlags(group: z.ZodObject, values: Params): string[] {
  return fieldsOf(group).flatMap((field) => {
    const value = values[field.key] ?? [];
    const items = field.commas && values[field.key] ? [String(value)] : [value].flat();
    return items.map((item) =>
      item === true ? labelOf(field) : `${labelOf(field)}=${field.kind === "json" ? JSON.stringify(item) : item}`,
    );
  });
}

export const mcpCommands = [mcp, config];
