import { lstatSync, mkdirSync } from "node:fs";
import { messageOf, OrielError } from "./errors.ts";

export function makePrivateFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw unusableFolder(path, error);
  }
  return path;
}

export function unusableFolder(path: string, cause: unknown): OrielError {
  return new OrielError(
    "file_error",
    `cannot write in ${path} (${messageOf(cause)}). Fix its permissions, or set ORIEL_HOME to a writable folder.`,
  );
}

/** Makes a folder in a place that all users can write, and refuses one that is not ours alone. */
export function claimSharedFolder(path: string): void {
  const stats = lstatSync(makePrivateFolder(path));
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0) {
    throw new OrielError(
      "file_error",
      `${path} is open to other users. Remove it, or set ORIEL_HOME to a shorter path.`,
    );
  }
}
