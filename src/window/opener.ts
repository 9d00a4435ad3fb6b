import { spawn } from "node:child_process";
import { rm } from "node:fs/promises";
import { Connection } from "puppeteer-core/internal/cdp/Connection.js";
import { PipeTransport } from "puppeteer-core/internal/node/PipeTransport.js";
import { Notifier } from "../browser/notifier.ts";
import { installedBrowsers } from "../browser/process/find.ts";
import { makeTemporaryFolder } from "../browser/process/spawn.ts";
import { DESKTOP_VARIABLES } from "../protocol/caller-variables.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import type { Environment } from "../protocol/messages.ts";

/** A viewer's window on the desktop. */
export interface DesktopWindow {
  raise(): void;
  close(): Promise<unknown>;
}

export interface Extent {
  width: number;
  height: number;
}

const APPEAR_MS = 20_000;
const CLOSE_MS = 2000;
const ARGUMENTS = [
  "--class=oriel",
  "--no-first-run",
  "--no-default-browser-check",
  "--no-proxy-server",
  "--password-store=basic",
  "--use-mock-keychain",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-dev-shm-usage",
  "--disable-features=Translate,MediaRouter,OptimizationHints",
  "--overscroll-history-navigation=0",
  "--ozone-platform-hint=auto",
  // A person may start to type before the first paint.
  "--allow-pre-commit-input",
  // Without it, a warning about flags takes up the top of the window.
  "--test-type",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const chromes = new Map<string, ViewerChrome>();
let lastWindow = 0;

/**
 * The Chrome that draws all of one desktop's windows. It exits with its last window, or when the daemon's end of its
 * pipe closes. Addresses reach it by that pipe, as other users can read a command line.
 */
class ViewerChrome {
  private readonly profile = makeTemporaryFolder("viewer");
  private readonly pages = new Map<string, string>();
  private readonly changed = new Notifier();
  private connection?: Connection;
  private started?: Promise<unknown>;
  private opening = 0;
  private hasExited = false;

  constructor(
    private readonly executable: string,
    private readonly env: Environment,
    private readonly onExit: () => void,
  ) {}

  async open(address: string, { width, height }: Extent): Promise<DesktopWindow | undefined> {
    // The gate refuses this address. It only names the window until the real one is sent.
    const placeholder = `${address.split("?")[0]}?window=${++lastWindow}`;
    const args = [...ARGUMENTS, `--user-data-dir=${this.profile}`, `--app=${placeholder}`];
    this.opening++;
    if (this.started) {
      await this.started;
      // A second Chrome on the same profile passes its window to the first, and exits.
      if (!this.hasExited) spawn(this.executable, args, { env: this.env, stdio: "ignore" }).on("error", ignore);
    } else {
      this.started = this.start([...args, `--window-size=${width},${height}`]);
    }
    const find = (): string | undefined => [...this.pages].find(([, url]) => url === placeholder)?.[0];
    await within(
      APPEAR_MS,
      this.changed.until(() => this.hasExited || find() !== undefined),
    );
    this.opening--;
    const { connection } = this;
    const targetId = find();
    if (!connection || !targetId) return undefined;
    const { sessionId } = await connection.send("Target.attachToTarget", { targetId, flatten: true });
    const cdp = connection.session(sessionId);
    await cdp?.send("Page.navigate", { url: address });
    return {
      raise: () => void cdp?.send("Page.bringToFront").catch(ignore),
      close: () => within(CLOSE_MS, connection.send("Target.closeTarget", { targetId }).catch(ignore)),
    };
  }

  private start(args: string[]): Promise<unknown> {
    const child = spawn(this.executable, [...args, "--remote-debugging-pipe"], {
      env: this.env,
      stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
    });
    const [, , , toChrome, fromChrome] = child.stdio;
    const transport = new PipeTransport(toChrome as NodeJS.WritableStream, fromChrome as NodeJS.ReadableStream, ignore);
    const connection = new Connection("", transport, 0, APPEAR_MS, false, undefined, ignore);
    this.connection = connection;
    for (const event of ["Target.targetCreated", "Target.targetInfoChanged"] as const) {
      connection.on(event, ({ targetInfo: { type, targetId, url } }) => {
        if (type === "page") this.pages.set(targetId, url);
        this.changed.notify();
      });
    }
    connection.on("Target.targetDestroyed", ({ targetId }) => {
      if (!this.pages.delete(targetId) || this.pages.size + this.opening > 0) return;
      this.onExit();
      connection.send("Browser.close").catch(ignore);
    });
    for (const event of ["exit", "error"]) {
      child.on(event, () => {
        this.hasExited = true;
        this.onExit();
        this.changed.notify();
        connection.dispose();
        rm(this.profile, { recursive: true, force: true, maxRetries: 5 }).catch(ignore);
      });
    }
    return connection.send("Target.setDiscoverTargets", { discover: true }).catch(ignore);
  }
}

function desktopEnvironment(caller: Environment): Environment {
  return { ...process.env, ...Object.fromEntries(DESKTOP_VARIABLES.map((name) => [name, caller[name]])) };
}

/** Opens the address as a bare Chrome window on the caller's desktop. Nothing if that cannot be done. */
export async function openAppWindow(
  address: string,
  caller: Environment,
  extent: Extent,
): Promise<DesktopWindow | undefined> {
  const key = `${caller.DISPLAY} ${caller.WAYLAND_DISPLAY}`;
  let chrome = chromes.get(key);
  const wasRunning = chrome !== undefined;
  if (!chrome) {
    const full = installedBrowsers().find(({ isShell }) => !isShell);
    if (!full) return undefined;
    chrome = new ViewerChrome(full.path, desktopEnvironment(caller), () => {
      if (chromes.get(key) === chrome) chromes.delete(key);
    });
    chromes.set(key, chrome);
  }
  const opened = await chrome.open(address, extent).catch(ignore);
  // A Chrome that was there may have been on its way out with its last window.
  return opened ?? (wasRunning && chromes.get(key) !== chrome ? openAppWindow(address, caller, extent) : undefined);
}

/** Hands the address to the person's own browser. Resolves if that fails, as a launcher may otherwise run on. */
export function openInDefaultBrowser(address: string, caller: Environment): Promise<void> {
  const launcher = caller.BROWSER || (process.platform === "darwin" ? "open" : "xdg-open");
  const child = spawn(launcher, [address], { env: desktopEnvironment(caller), stdio: "ignore", detached: true });
  child.unref();
  return new Promise((failed) => child.on("error", () => failed()).on("exit", (code) => code !== 0 && failed()));
}
