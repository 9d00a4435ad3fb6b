import type { ConnectionTransport, Protocol } from "puppeteer-core";
import { CDPSessionEvent } from "puppeteer-core/internal/api/CDPSession.js";
import { Connection } from "puppeteer-core/internal/cdp/Connection.js";
import { PipeTransport } from "puppeteer-core/internal/node/PipeTransport.js";
import type { BrowserFlags } from "../dispatch/globals.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import type { CDPSession } from "./cdp.ts";
import { launchFailure } from "./process/diagnose.ts";
import { type ChromeProcess, startChrome } from "./process/spawn.ts";

const LAUNCH_TIMEOUT_MS = 30_000;
const CLOSE_TIMEOUT_MS = 3000;
/** Commands have deadlines of their own. */
const NO_CALL_TIMEOUT = 0;

/** New targets wait, so that a session's settings hold from their first request. */
export const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

export type TargetOwner = (cdp: CDPSession, info: Protocol.Target.TargetInfo) => void;

/** One browser and the connection to it. It hands each new target to the owner of its context. */
export class Browser {
  readonly connection: Connection;
  readonly owners = new Map<string | undefined, TargetOwner>();
  readonly disconnected: Promise<void>;

  private constructor(
    transport: ConnectionTransport,
    readonly chrome: ChromeProcess,
  ) {
    this.connection = new Connection("", transport, 0, NO_CALL_TIMEOUT, false, undefined, ignore);
    this.disconnected = new Promise((resolve) => this.connection.once(CDPSessionEvent.Disconnected, () => resolve()));
    this.connection.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      const cdp = this.connection.session(sessionId);
      const owner = this.owners.get(targetInfo.browserContextId);
      if (cdp && owner) owner(cdp, targetInfo);
      else cdp?.send("Runtime.runIfWaitingForDebugger").catch(ignore);
    });
    void chrome.ended.then(() => this.connection.dispose());
  }

  static async launch(flags: BrowserFlags): Promise<Browser> {
    const chrome = startChrome(flags);
    const [, , , toChrome, fromChrome] = chrome.child.stdio;
    const browser =
      toChrome && fromChrome
        ? new Browser(
            new PipeTransport(toChrome as NodeJS.WritableStream, fromChrome as NodeJS.ReadableStream, ignore),
            chrome,
          )
        : undefined;
    const answer = browser?.connection.send("Target.setAutoAttach", AUTO_ATTACH).then(() => browser, ignore);
    const started = answer && (await within(LAUNCH_TIMEOUT_MS, answer));
    if (started) return started;
    await within(CLOSE_TIMEOUT_MS, chrome.ended);
    chrome.kill();
    throw launchFailure(chrome.executable, chrome.stderr);
  }

  get isConnected(): boolean {
    return !this.connection._closed;
  }

  async close(): Promise<void> {
    this.connection.send("Browser.close").catch(ignore);
    await within(CLOSE_TIMEOUT_MS, this.chrome.ended);
    this.chrome.kill();
    await this.chrome.ended;
  }
}
