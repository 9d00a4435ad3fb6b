import { basename } from "node:path";
import { workTreeOf } from "../protocol/work-tree.ts";

/** The hash keeps two checkouts with one name apart. */
export function defaultSessionName(cwd: string): string {
  const workTree = workTreeOf(cwd);
  if (!workTree) return "default";
  return `${basename(workTree)}-${new Bun.CryptoHasher("sha256").update(workTree).digest("hex").slice(0, 6)}`;
}
