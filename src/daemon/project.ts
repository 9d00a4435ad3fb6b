import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";

/** The top of the git work tree that holds a folder, if any does. */
export function workTreeOf(folder: string): string | undefined {
  if (existsSync(`${folder}/.git`)) return folder;
  return folder === dirname(folder) ? undefined : workTreeOf(dirname(folder));
}

/** The hash keeps two checkouts with one name apart. */
export function defaultSessionName(cwd: string): string {
  const workTree = workTreeOf(cwd);
  if (!workTree) return "default";
  return `${basename(workTree)}-${new Bun.CryptoHasher("sha256").update(workTree).digest("hex").slice(0, 6)}`;
}
