import { z } from "zod";
import { messageOf, OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import type { Definition, Parameter } from "./api.ts";
import { nameOfFile } from "./location.ts";
import type { WorkflowPage } from "./pages.ts";
import { siteOf } from "./site.ts";

export interface Workflow {
  name: string;
  file: string;
  description: string;
  params: Record<string, Parameter>;
  run: Definition<WorkflowPage, Params>["run"];
}

const parameterSchema = z.strictObject({
  description: z.string().optional(),
  required: z.boolean().optional(),
  default: z.union([z.string(), z.number(), z.boolean()]).optional(),
  secret: z.boolean().optional(),
});

const definitionSchema = z.object({
  description: z.string().default(""),
  params: z.record(z.string(), parameterSchema).default({}),
  run: z.custom<Workflow["run"]>((value) => typeof value === "function", "must be a function"),
});

export async function loadWorkflow(file: string): Promise<Workflow> {
  const module: { default?: unknown } = await import(file).catch((thrown: unknown) => {
    throw new OrielError("bad_workflow", explainLoadError(thrown, file));
  });
  const { data, error } = definitionSchema.safeParse(module.default);
  if (data) return { ...data, run: data.run.bind(module.default), name: nameOfFile(file), file };
  const problems = error.issues.map(({ path, message }) => `${path.join(".") || "its default export"}: ${message}`);
  throw new OrielError(
    "bad_workflow",
    `${file} is not a workflow (${problems.join("; ")}). It must \`export default { params, async run({ params, step, page }) {…} }\`.`,
  );
}

function explainLoadError(thrown: unknown, file: string): string {
  const first: unknown = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
  const { message = messageOf(first), position } = (first ?? {}) as Partial<BuildMessage>;
  // The line's text is left out, as a secret's default may stand in it.
  if (position?.file) return `${position.file}:${position.line}:${position.column}: ${message}. Nothing was run.`;
  const site = siteOf(first);
  return `${site ? `${site.file}:${site.line}` : file}: ${message}. Nothing was run.`;
}
