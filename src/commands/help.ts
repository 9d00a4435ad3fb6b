import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { isInReach } from "../policy/reach.ts";

const help = defineCommand({
  name: "help",
  summary: "List the commands, or explain one",
  examples: ["help", "help click", "help flags"],
  input: z.object({ command: positional(z.array(z.string()).default([]), "A command, or flags") }),
  effect: "reads",
  scope: "local",
  foldsItself: true,
  run: async ({ command }, { registry, caller }) => {
    const { helpFor } = await import("../dispatch/help.ts");
    // A model's list leaves out what it would be refused.
    return { help: await helpFor(command, caller.fence && command.length === 0 ? registry.only(isInReach) : registry) };
  },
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
