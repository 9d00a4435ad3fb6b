import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { didYouMean } from "../dispatch/suggest.ts";
import { OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import { workTreeOf } from "../protocol/work-tree.ts";

const FOLDER = ".oriel/workflows";
const SOURCE = /(?<!\.d)\.m?[jt]s$/i;

export const WORKFLOW_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,99}$/u;

/** The caller's own folder of workflows if it has one, or else that of its git work tree. */
export function workflowsFolder(cwd: string): string {
  return existsSync(join(cwd, FOLDER)) ? join(cwd, FOLDER) : join(workTreeOf(cwd) ?? cwd, FOLDER);
}

export function nameOfFile(file: string): string {
  return basename(file, extname(file));
}

export function filesIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => SOURCE.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/** The file that a path or a name means. A path starts from `base`. */
export function findWorkflow(written: string, cwd: string, base = cwd): string {
  const path = resolve(base, written);
  if (SOURCE.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  const folder = workflowsFolder(cwd);
  const files = filesIn(folder);
  const named = files.find((file) => nameOfFile(file) === written || basename(file) === written);
  if (named) return named;
  throw new OrielError(
    "bad_workflow",
    `${quote(written, 200)} is neither a .ts or .js file nor a workflow in ${folder}.${didYouMean(written, files.map(nameOfFile))} \`oriel workflow list\` names them.`,
  );
}
