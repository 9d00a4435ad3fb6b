import type { Readable, Writable } from "node:stream";
import type { ConnectionTransport, Protocol } from "puppeteer-core";
import { CDPSessionEvent } from "puppeteer-core/internal/api/CDPSession.js";
import { Connection } from "puppeteer-core/internal/cdp/Connection.js";
import type { BrowserFlags } from "../dispatch/globals.ts";
import { within } from "../protocol/deadline.ts";
import { ignore, messageOf, OrielError } from "../protocol/errors.ts";
import type { CDPSession } from "./cdp.ts";
import { launchFailure } from "./process/diagnose.ts";
import { GatheringPipe } from "./process/pipe.ts";
import { awaitFreeProfile } from "./process/profile.ts";
import { type ChromeProcess, type StartOptions, startChrome } from "./process/spawn.ts";
import { endpointName, type Lease, openSocket, unreachable } from "./remote.ts";

const LAUNCH_TIMEOUT_MS = 30_000;
const CLOSE_TIMEOUT_MS = 3000;
const RELEASE_TIMEOUT_MS = 8000;
/** Commands have deadlines of their own. */
const NO_CALL_TIMEOUT = 0;

/** New targets wait, so that a session's settings hold from their first request. */
export const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

export type TargetOwner = (cdp: CDPSession, info: Protocol.Target.TargetInfo) => void;

/** One browser and the connection to it. It hands each new target to the owner of its context. */
export class Browser {
  readonly connection: Connection;
  /** By context. The owner under `undefined` has the browser's own. */
  readonly owners = new Map<string | undefined, TargetOwner>();
  readonly disconnected: Promise<void>;
  /** Each sees every raw message first, and keeps it from our connection by returning true. */
  readonly taps = new Set<(message: string) => boolean>();
  private closing?: Promise<void>;

  private constructor(
    readonly transport: ConnectionTransport,
    /** Only for a browser that we started. */
    readonly chrome?: ChromeProcess,
    /** Only for one that we attached to. */
    readonly lease?: Lease,
  ) {
    this.connection = new Connection("", transport, 0, NO_CALL_TIMEOUT, false, undefined, ignore);
    const deliver = transport.onmessage;
    transport.onmessage = (message) => {
      for (const tap of this.taps) if (tap(message)) return;
      deliver?.(message);
    };
    this.disconnected = new Promise((resolve) => this.connection.once(CDPSessionEvent.Disconnected, () => resolve()));
    this.connection.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      const cdp = this.connection.session(sessionId);
      if (!cdp || targetInfo.type === "browser") return;
      const owner = this.owners.get(targetInfo.browserContextId) ?? this.owners.get(undefined);
      if (owner) owner(cdp, targetInfo);
      else this.letGo(cdp);
    });
    void chrome?.ended.then(() => this.connection.dispose());
  }

  static async launch(flags: BrowserFlags, options: StartOptions = {}): Promise<Browser> {
    if (flags.profile) await awaitFreeProfile(flags.profile);
    const chrome = startChrome(flags, options);
    const [, , , toChrome, fromChrome] = chrome.child.stdio;
    const pipe = toChrome && fromChrome && new GatheringPipe(toChrome as Writable, fromChrome as Readable);
    const browser = pipe && new Browser(pipe, chrome);
    if (browser && (await browser.answers())) {
      for (const path of flags.extension ?? []) await browser.loadExtension(path);
      return browser;
    }
    await within(CLOSE_TIMEOUT_MS, chrome.ended);
    chrome.kill();
    throw launchFailure(chrome.executable, chrome.stderr);
  }

  /** Connects to a browser that runs already. The lease is released if that fails, and else by `close`. */
  static async attach(lease: Lease): Promise<Browser> {
    const transport = await openSocket(lease).catch(async (error: unknown) => {
      await release(lease);
      throw error;
    });
    const browser = new Browser(transport, undefined, lease);
    if (await browser.answers()) return browser;
    await browser.close();
    throw unreachable(endpointName(lease.url));
  }

  get isConnected(): boolean {
    return !this.connection._closed;
  }

  /** Whether a path means the same file to the browser as to us, as uploads and downloads need. */
  get sharesDisk(): boolean {
    return !this.lease || this.lease.sharesDisk === true;
  }

  /** Leaves a target that is none of ours as it was. */
  letGo(cdp: CDPSession): void {
    cdp.send("Runtime.runIfWaitingForDebugger").catch(ignore);
    this.connection.send("Target.detachFromTarget", { sessionId: cdp.id() }).catch(ignore);
  }

  /** Ends a browser that we started. From any other it only detaches. */
  close(): Promise<void> {
    this.closing ??= this.end();
    return this.closing;
  }

  private async end(): Promise<void> {
    if (!this.chrome) {
      this.connection.dispose();
      return release(this.lease);
    }
    this.connection.send("Browser.close").catch(ignore);
    await within(CLOSE_TIMEOUT_MS, this.chrome.ended);
    this.chrome.kill();
    await this.chrome.ended;
  }

  private async answers(): Promise<boolean> {
    const answer = this.connection.send("Target.setAutoAttach", AUTO_ATTACH).then(() => true, ignore);
    return (await within(LAUNCH_TIMEOUT_MS, answer)) === true;
  }

  /** Over the protocol, as branded Chrome ignores --load-extension, and no Chrome says there why it refused one. */
  private async loadExtension(path: string): Promise<void> {
    const loaded = this.connection.send("Extensions.loadUnpacked", { path }).then(() => "", messageOf);
    const failure = (await within(LAUNCH_TIMEOUT_MS, loaded)) ?? "the browser did not answer";
    if (!failure) return;
    await this.close();
    throw new OrielError(
      "launch_failed",
      `the extension in ${path} was not loaded (${failure.replace(/^Protocol error \S+ /, "")}). Name the folder that holds its manifest.json.`,
    );
  }
}

async function release(lease: Lease | undefined): Promise<void> {
  const released = Promise.try(() => lease?.release?.()).catch((error) => console.error("releasing a browser", error));
  await within(RELEASE_TIMEOUT_MS, released);
}
