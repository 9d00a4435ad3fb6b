import { fstatSync, ftruncateSync, readFileSync, writeSync } from "node:fs";
import { format } from "node:util";
import { logPath } from "../protocol/paths.ts";

const MAX_LOG_BYTES = 1_000_000;
const STDERR = 2;

/** Sends `console.error` to the log, which is the daemon's stderr, with a time and within a bound. */
export function startLog(): void {
  console.error = (...parts: unknown[]): void => {
    try {
      if (fstatSync(STDERR).size > MAX_LOG_BYTES) dropOlderHalf();
      writeSync(STDERR, `${new Date().toISOString()} ${format(...parts)}\n`);
    } catch {
      // A full disk must not fail the command that was being logged.
    }
  };
}

function dropOlderHalf(): void {
  const newer = readFileSync(logPath()).subarray(-MAX_LOG_BYTES / 2);
  ftruncateSync(STDERR);
  writeSync(STDERR, newer.subarray(newer.indexOf("\n") + 1));
}
