import { join } from "node:path";
import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional } from "../dispatch/fields.ts";
import type { Parameter } from "../workflow/api.ts";
import { summaryText } from "../workflow/reporters.ts";

const MOST_WORKERS = 256;

/** Loading a workflow runs its code, so even listing them is for the command line alone. */
const loadsWorkflows = { scope: "local", effect: "acts" } as const;

const run = defineCommand({
  ...loadsWorkflows,
  name: "run",
  summary: "Run workflows, each in a session of its own",
  details:
    "A name is looked up in .oriel/workflows. `--timeout` is for each step. With `--session`, the run uses that session and leaves it open.",
  examples: [
    "run login.ts --param email=ada@example.com --param password=env://PASSWORD",
    "run checkout --params orders.csv --workers 8 --reporter junit",
  ],
  input: z.object({
    files: positional(z.array(z.string().min(1)).min(1), "Workflows, by path or name", { hint: "FILE" }),
    param: flag(z.array(z.string()).default([]), "A parameter; may be repeated", { hint: "K=V", secret: true }),
    params: flag(z.string().min(1).optional(), "A JSON or CSV file with a row of parameters for each run", {
      path: "read",
      hint: "FILE",
    }),
    workers: flag(z.number().int().min(1).max(MOST_WORKERS).default(1), "How many runs at once. Default: 1", {
      hint: "N",
    }),
    reporter: flag(z.enum(["junit", "json"]).optional(), "Print a report on stdout"),
  }),
  run: async (options, context) => (await import("../workflow/main.ts")).runWorkflows(options, context),
  text: (report, { reporter }) => (reporter ? "" : summaryText(report)),
});

const list = defineCommand({
  ...loadsWorkflows,
  name: "workflow list",
  summary: "List the workflows in .oriel/workflows",
  examples: ["workflow list"],
  input: z.object({}),
  run: async (_, { caller }) => (await import("../workflow/catalog.ts")).listWorkflows(caller.cwd),
  text: ({ folder, workflows }) =>
    workflows
      .map(({ name, description, error }) => `${name}  ${error ? `broken: ${error}` : description}`.trim())
      .join("\n") || `no workflows in ${folder}. \`oriel record start NAME\` begins one.`,
});

function parameterText([name, { required, secret, default: value, description }]: [string, Parameter]): string {
  const need = value === undefined ? (required ? "required" : "optional") : `default ${JSON.stringify(value)}`;
  return `  ${name} (${need}${secret ? ", secret" : ""})${description ? `: ${description}` : ""}`;
}

const describe = defineCommand({
  ...loadsWorkflows,
  name: "workflow describe",
  summary: "Print a workflow's description and parameters",
  examples: ["workflow describe login"],
  input: z.object({ name: positional(z.string().min(1), "A name or a path") }),
  run: async ({ name }, { caller }) => (await import("../workflow/catalog.ts")).describeWorkflow(name, caller.cwd),
  text: ({ name, file, description, params }) =>
    [description ? `${name}: ${description}` : name, file, ...Object.entries(params).map(parameterText)].join("\n"),
});

const types = defineCommand({
  scope: "local",
  effect: "acts",
  name: "workflow types",
  summary: "Write the types of workflows and pages, for an editor",
  examples: ["workflow types", "workflow types types/oriel.d.ts"],
  input: z.object({
    path: positional(
      z.string().endsWith(".d.ts").optional(),
      "Where to write them. Default: .oriel/workflows/oriel.d.ts",
      { path: "write" },
    ),
  }),
  async run(input, { caller, registry }) {
    const path =
      input.path ?? join((await import("../workflow/location.ts")).workflowsFolder(caller.cwd), "oriel.d.ts");
    await Bun.write(path, (await import("../workflow/typings.ts")).typings(registry));
    return { path };
  },
  text: ({ path }) => `wrote ${path}. In a workflow: import type { Workflow } from "oriel"`,
});

export const workflowCommands = [run, list, describe, types];
