import { readFileSync } from "node:fs";

/** A macro: it runs at build time, and the binary holds its result. */
export function apiSource(): string {
  return readFileSync(`${import.meta.dir}/api.ts`, "utf8");
}
