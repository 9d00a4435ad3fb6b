import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import type { BrowserFlags } from "../../dispatch/globals.ts";
import { DESKTOP_VARIABLES } from "../../protocol/caller-variables.ts";
import { ignore, OrielError } from "../../protocol/errors.ts";
import { makePrivateFolder } from "../../protocol/folders.ts";
import type { Environment } from "../../protocol/messages.ts";
import { temporaryFolder } from "../../protocol/paths.ts";
import { chromeArguments } from "./arguments.ts";
import { findBrowser, type InstalledBrowser, installedBrowsers } from "./find.ts";
import { markProfile } from "./profile.ts";

const KEPT_STDERR = 4000;
const UNCLAIMED_MS = 10_000;

export interface StartOptions {
  /** The caller's variables, which say where a window goes. */
  env?: Environment;
  moreArguments?: string[];
}

/** A running browser, before anything has spoken to it. It exits by itself when its pipe closes. */
export class ChromeProcess {
  readonly executable: string;
  readonly child: ChildProcess;
  /** Resolves once the process has ended and its temporary profile is deleted. */
  readonly ended: Promise<void>;
  stderr = "";

  constructor(flags: BrowserFlags, { env = {}, moreArguments = [] }: StartOptions = {}) {
    const { path, isShell } = browserFor(flags);
    const profile = flags.profile ?? makeTemporaryFolder("profile");
    if (flags.profile) mkdirSync(profile, { recursive: true, mode: 0o700 });
    const desktop = flags.headed ? Object.fromEntries(DESKTOP_VARIABLES.map((name) => [name, env[name]])) : {};
    this.executable = path;
    // In a group of its own, so that a wrapper script's children can be ended with it.
    this.child = spawn(path, [...chromeArguments(flags, profile, isShell), ...moreArguments], {
      env: { ...process.env, ...desktop },
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
      detached: true,
    });
    if (flags.profile && this.child.pid) markProfile(profile, this.child.pid);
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
      return flags.profile ? undefined : rm(profile, { recursive: true, force: true, maxRetries: 5 }).catch(ignore);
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

function browserFor({ executablePath, headed, extension, profile }: BrowserFlags): InstalledBrowser {
  const needsFullChrome = Boolean(headed || extension);
  // A profile is also opened with --headed, and the shell does not keep it as full Chrome does.
  const full = profile && !executablePath ? installedBrowsers().find(({ isShell }) => !isShell) : undefined;
  const browser = full ?? findBrowser(executablePath, needsFullChrome);
  if (!(needsFullChrome && browser.isShell)) return browser;
  throw new OrielError(
    "no_browser",
    `${browser.path} is the headless shell, which has no windows or extensions. Name a full Chrome with --executable-path.`,
  );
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

export function startChrome(flags: BrowserFlags, options: StartOptions): ChromeProcess {
  const claimed = early?.key === launchKey(flags) ? early.chrome : undefined;
  if (claimed) early = undefined;
  discardPrelaunched();
  return claimed ?? new ChromeProcess(flags, options);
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
