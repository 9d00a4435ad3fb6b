import { messageOf } from "../protocol/errors.ts";
import { MASK, oneLine } from "../protocol/wording.ts";
import type { Parameter } from "./api.ts";
import { loadWorkflow } from "./load.ts";
import { filesIn, findWorkflow, nameOfFile, workflowsFolder } from "./location.ts";
import { parseReference } from "./vault.ts";

export interface Description {
  name: string;
  file: string;
  description: string;
  params: Record<string, Parameter>;
  /** Why it cannot be loaded. */
  error?: string;
}

export async function describeWorkflow(written: string, cwd: string): Promise<Description> {
  const { name, file, description, params } = await loadWorkflow(findWorkflow(written, cwd));
  const shown = Object.entries(params).map(([key, parameter]) => {
    const isLiteralSecret = parameter.secret && parameter.default && !parseReference(String(parameter.default));
    return [key, isLiteralSecret ? { ...parameter, default: MASK } : parameter];
  });
  return { name, file, description: oneLine(description), params: Object.fromEntries(shown) };
}

export async function listWorkflows(cwd: string): Promise<{ folder: string; workflows: Description[] }> {
  const folder = workflowsFolder(cwd);
  const describe = (file: string): Promise<Description> =>
    describeWorkflow(file, cwd).catch((error: unknown) => ({
      name: nameOfFile(file),
      file,
      description: "",
      params: {},
      error: messageOf(error),
    }));
  return { folder, workflows: await Promise.all(filesIn(folder).map(describe)) };
}
