import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";

const help = defineCommand({
  name: "help",
  summary: "List the commands, or explain one",
  examples: ["help", "help click", "help flags"],
  input: z.object({ command: positional(z.array(z.string()).default([]), "A command, or flags") }),
  effect: "reads",
  scope: "local",
  foldsItself: true,
  run: async ({ command }, { registry }) => ({
    help: await (await import("../dispatch/help.ts")).helpFor(command, registry),
  }),
  text: ({ help }) => help,
});

const version = defineCommand({
  name: "version",
  summary: "Print Oriel's version",
  examples: ["version", "--version"],
  input: z.object({}),
  effect: "reads",
  scope: "local",
  run: () => ({ version: BUILD_VERSION }),
  text: ({ version }) => `oriel ${version}`,
});

export const helpCommands = [help, version];
