import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { constants } from "node:os";

const PREFIX = ".oriel-staging-";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function removePath(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}

/** What processes that are now dead left in `folder`, under names that are `prefix`, their id and a dash. */
export function leftoversIn(folder: string, prefix = PREFIX): string[] {
  if (!existsSync(`${folder}/.`)) return [];
  return readdirSync(folder)
    .filter((name) => name.startsWith(prefix) && hasEnded(Number.parseInt(name.slice(prefix.length), 10)))
    .map((name) => `${folder}/${name}`);
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/**
 * A hidden folder in which an install is put together, so that one rename can publish it. It is deleted at the end
 * of its scope or on a signal, and after `kill -9` by the next install.
 */
export class Staging implements Disposable {
  readonly path: string;

  constructor(parent: string, cannotWrite: (folder: string, cause: unknown) => Error) {
    try {
      mkdirSync(parent, { recursive: true, mode: 0o700 });
      this.path = mkdtempSync(`${parent}/${PREFIX}${process.pid}-`);
    } catch (error) {
      throw cannotWrite(parent, error);
    }
    leftoversIn(parent).forEach(removePath);
    for (const signal of SIGNALS) process.on(signal, this.interrupt);
  }

  private readonly interrupt = (signal: (typeof SIGNALS)[number]): void => {
    removePath(this.path);
    process.exit(128 + constants.signals[signal]);
  };

  [Symbol.dispose](): void {
    for (const signal of SIGNALS) process.off(signal, this.interrupt);
    removePath(this.path);
  }
}
