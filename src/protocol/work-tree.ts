import { existsSync } from "node:fs";
import { dirname } from "node:path";

/** The top of the git work tree that holds a folder, if any does. */
export function workTreeOf(folder: string): string | undefined {
  if (existsSync(`${folder}/.git`)) return folder;
  return folder === dirname(folder) ? undefined : workTreeOf(dirname(folder));
}
