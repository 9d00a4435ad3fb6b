import { lstatSync, renameSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { OrielError } from "../protocol/errors.ts";

let lastTemporary = 0;

/** Writes a file whole or not at all, for its owner alone. `isWanted` is asked at the last moment. */
export async function writePrivately(
  path: string,
  content: string | Uint8Array,
  isWanted = (): boolean => true,
): Promise<void> {
  // The rename would put a file in the place of a link or a device.
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw new OrielError("file_error", `${path} is a folder, a link or a device. Name a plain file.`);
  const temporary = `${path}.${process.pid}-${++lastTemporary}.tmp`;
  try {
    const file = await open(temporary, "wx", 0o600);
    try {
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    if (isWanted()) renameSync(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** A file's name for any text: short, with no path in it, and distinct also where letter case is not. */
export function digest(text: string): string {
  return new Bun.CryptoHasher("sha256").update(text).digest("hex").slice(0, 24);
}
