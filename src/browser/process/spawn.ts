import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import type { BrowserFlags } from "../../dispatch/globals.ts";
import { ignore } from "../../protocol/errors.ts";
import { makePrivateFolder } from "../../protocol/folders.ts";
import { temporaryFolder } from "../../protocol/paths.ts";
import { chromeArguments } from "./arguments.ts";
import { findBrowser } from "./find.ts";

const KEPT_STDERR = 4000;
const UNCLAIMED_MS = 10_000;

/** A running browser, before anything has spoken to it. It exits by itself when its pipe closes. */
export class ChromeProcess {
  readonly executable: string;
  readonly child: ChildProcess;
  /** Resolves once the process has ended and its temporary profile is deleted. */
  readonly ended: Promise<void>;
  stderr = "";

  constructor(flags: BrowserFlags) {
    const { path, isShell } = findBrowser(flags.executablePath);
    const profile = makeTemporaryFolder("profile");
    this.executable = path;
    // In a group of its own, so that a wrapper script's children can be ended with it.
    this.child = spawn(path, chromeArguments(flags, profile, isShell), {
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
      detached: true,
    });
    this.child.stderr?.on("data", (chunk) => {
      this.stderr = (this.stderr + chunk).slice(-KEPT_STDERR);
    });
    this.ended = new Promise<void>((resolve) => {
      this.child.on("exit", () => resolve());
      this.child.on("error", (error) => {
        this.stderr += error.message;
        resolve();
      });
    }).then(() => {
      this.kill();
      return rm(profile, { recursive: true, force: true, maxRetries: 5 }).catch(ignore);
    });
  }

  kill(): void {
    try {
      if (this.child.pid) process.kill(-this.child.pid, "SIGKILL");
    } catch {
      // It has already gone.
    }
  }
}

let early: { key: string; chrome: ChromeProcess } | undefined;

/** Flags that start the same browser have the same key. */
export function launchKey(flags: BrowserFlags): string {
  const isDefault = ([key, value]: [string, unknown]): boolean =>
    value === undefined || value === (key === "hideScrollbars");
  return JSON.stringify(
    Object.entries(flags)
      .filter((entry) => !isDefault(entry))
      .sort(),
  );
}

/** Starts the browser that the first command is likely to ask for. */
export function prelaunch(flags: BrowserFlags): void {
  try {
    early = { key: launchKey(flags), chrome: new ChromeProcess(flags) };
  } catch {
    // The command will meet the same error, and can report it.
    return;
  }
  setTimeout(discardPrelaunched, UNCLAIMED_MS);
}

function discardPrelaunched(): void {
  early?.chrome.kill();
  early = undefined;
}

export function startChrome(flags: BrowserFlags): ChromeProcess {
  const claimed = early?.key === launchKey(flags) ? early.chrome : undefined;
  if (claimed) early = undefined;
  discardPrelaunched();
  return claimed ?? new ChromeProcess(flags);
}

/** A folder that the next daemon deletes, if this one dies before it can. */
export function makeTemporaryFolder(purpose: string): string {
  return mkdtempSync(`${makePrivateFolder(temporaryFolder())}/${process.pid}-${purpose}-`);
}

export async function sweepTemporaryFolder(): Promise<void> {
  for (const name of (await readdir(temporaryFolder()).catch(ignore)) ?? []) {
    if (!name.startsWith(`${process.pid}-`))
      await rm(`${temporaryFolder()}/${name}`, { recursive: true, force: true }).catch(ignore);
  }
}
