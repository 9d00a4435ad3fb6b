import { Database } from "bun:sqlite";
import { closeSync, openSync } from "node:fs";
import { lockPath } from "../protocol/paths.ts";

/** Kept here so that the garbage collector cannot release the lock. */
let held: Database | undefined;

/** Decides which daemon owns the socket. SQLite's file lock is one that the OS releases, even after `kill -9`. */
export function takeLock(): boolean {
  closeSync(openSync(lockPath(), "a", 0o600));
  held = new Database(lockPath());
  try {
    held.run("PRAGMA journal_mode = OFF");
    held.run("BEGIN EXCLUSIVE");
    return true;
  } catch (error) {
    if ((error as { code?: string }).code === "SQLITE_BUSY") return false;
    throw error;
  }
}

export function releaseLock(): void {
  held?.close();
}
