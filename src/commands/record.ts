import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { count } from "../protocol/wording.ts";
import type { Saved } from "../recording/recorder.ts";

const start = defineCommand({
  name: "record start",
  summary: "Start turning this session's actions into a workflow",
  details: "It records commands from any interface, and what a person does in a window. Failed actions are left out.",
  examples: ["record start checkout"],
  input: z.object({ name: positional(z.string().min(1), "The workflow's name") }),
  effect: "acts",
  scope: "session",
  async run({ name }, context) {
    await (await import("../recording/recorder.ts")).startRecording(name, context);
    return { name };
  },
  text: ({ name }) => `recording ${name}. \`oriel record stop\` saves it`,
});

function savedText({ path, actions, secrets, warnings }: Saved): string {
  if (!path) return "stopped. Nothing was recorded, so no file was written";
  const given = secrets
    .map((secret) => ` --param ${secret}=env://${secret.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, "_").toUpperCase()}`)
    .join("");
  return [`saved ${count(actions, "action")}. Replay with: oriel run ${path}${given}`, ...warnings].join("\n");
}

const stop = defineCommand({
  name: "record stop",
  summary: "Stop recording, and save the workflow",
  details: "A file that exists is replaced only with `--force`.",
  examples: ["record stop", "record stop tests/checkout.ts"],
  input: z.object({
    file: positional(
      z
        .string()
        .regex(/\.m?[jt]s$/, "must end in .ts or .js")
        .optional(),
      "Where to save it. Default: .oriel/workflows/NAME.ts",
      { path: "write" },
    ),
  }),
  effect: "acts",
  scope: "daemon",
  run: async ({ file }, { sessionName, globals }) =>
    (await import("../recording/recorder.ts")).stopRecording(sessionName, file, globals.force === true),
  text: savedText,
});

export const recordCommands = [start, stop];
