import { ignore, OrielError } from "../protocol/errors.ts";
import { AUTO_ATTACH } from "./browser.ts";
import type { CDPSession } from "./cdp.ts";
import { whenDetached } from "./cdp.ts";
import { Dialogs } from "./dialogs.ts";
import { type Frame, Frames } from "./frames.ts";
import { Keyboard } from "./keyboard.ts";
import { Loading } from "./loading.ts";
import { Mouse } from "./mouse.ts";
import { Notifier } from "./notifier.ts";
import { Queue } from "./queue.ts";
import { Requests } from "./requests.ts";
import type { Session } from "./session.ts";
import type { View } from "./views.ts";

/** Something that happened in a tab, for the next reply. */
export interface TabEvent {
  type: string;
  text: string;
  [detail: string]: unknown;
}

const MOST_WAITING_EVENTS = 20;
/** What Chrome may keep of response bodies, for each tab. */
const BODY_BUFFERS = { maxTotalBufferSize: 32 * 2 ** 20, maxResourceBufferSize: 8 * 2 ** 20 };

/** A page in the browser, and all that is known of it between commands. */
export class Tab {
  /** Empty for a tab that is not listed. */
  id = "";
  label?: string;
  opener?: Tab;
  /** The frame that `oriel frame` chose. */
  chosenFrame?: Frame;
  /** The last whole view, which is the next action's "before" if nothing has changed since. */
  lastView?: View;
  /** Addresses that the page has asked to open in new tabs, which have not appeared yet. */
  readonly expectedPopups: string[] = [];
  readonly errorWatchers = new Set<(message: string) => void>();
  /** Told of every change to the loading state, the requests and the events. */
  readonly changed = new Notifier();
  readonly queue = new Queue();
  readonly frames: Frames;
  readonly loading: Loading;
  readonly requests: Requests;
  readonly dialogs: Dialogs;
  readonly keyboard: Keyboard;
  readonly mouse: Mouse;
  readonly ready: Promise<unknown>;
  isClosed = false;
  private readonly events: TabEvent[] = [];
  private blocker = new AbortController();
  private isClosing = false;

  constructor(
    readonly session: Session,
    readonly cdp: CDPSession,
    readonly targetId: string,
  ) {
    this.frames = new Frames(this);
    this.loading = new Loading(this);
    this.requests = new Requests(this);
    this.dialogs = new Dialogs(this);
    this.keyboard = new Keyboard(cdp);
    this.mouse = new Mouse(cdp, this.keyboard);
    cdp.on("Inspector.targetCrashed", () =>
      this.block(new OrielError("crashed", `tab ${this.id} crashed. \`oriel reload\` loads it again.`)),
    );
    whenDetached(cdp, () => this.onClosed());
    // So that a tab behaves the same whether or not it is in front.
    cdp.send("Emulation.setFocusEmulationEnabled", { enabled: true }).catch(ignore);
    this.ready = this.attach(cdp, "page");
    this.ready.catch(ignore);
  }

  get url(): string {
    return this.frames.main.url;
  }

  /** Aborted, with the reason, while the page cannot answer: under a dialog, crashed or closed. */
  get blocked(): AbortSignal {
    return this.blocker.signal;
  }

  block(reason: OrielError): void {
    this.unblock();
    this.blocker.abort(reason);
  }

  unblock(): void {
    if (this.blocked.aborted && !this.isClosed) this.blocker = new AbortController();
  }

  report(event: TabEvent): void {
    if (this.events.push(event) > MOST_WAITING_EVENTS) this.events.shift();
    this.changed.notify();
  }

  takeEvents(): TabEvent[] {
    return this.events.splice(0);
  }

  async close(): Promise<void> {
    this.isClosing = true;
    await this.session.browser.connection.send("Target.closeTarget", { targetId: this.targetId }).catch(ignore);
    await this.changed.until(() => this.isClosed);
  }

  /** Sets up the page, or a frame or worker of it, while it is paused, and lets it run. */
  private attach(cdp: CDPSession, type: string): Promise<unknown> {
    const isDocument = type === "page" || type === "iframe";
    cdp.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      const child = this.session.browser.connection.session(sessionId);
      if (child && targetInfo.type === "iframe") this.frames.moveTo(child, targetInfo.targetId);
      if (child) this.attach(child, targetInfo.type).catch(ignore);
    });
    if (isDocument) {
      this.requests.watch(cdp);
      cdp.on("Page.windowOpen", ({ url }) => this.expectedPopups.push(url));
      cdp.on("Runtime.exceptionThrown", ({ exceptionDetails: { exception, text } }) => {
        for (const watcher of this.errorWatchers) watcher(exception?.description ?? String(exception?.value ?? text));
      });
    }
    return Promise.all([
      isDocument && this.frames.watch(cdp),
      isDocument && cdp.send("Network.enable", BODY_BUFFERS),
      type !== "service_worker" && cdp.send("Target.setAutoAttach", AUTO_ATTACH),
      this.session.prepare(cdp, type, this),
      cdp.send("Runtime.runIfWaitingForDebugger"),
    ]);
  }

  private onClosed(): void {
    this.block(
      this.session.browser.isConnected
        ? new OrielError("no_such_tab", `tab ${this.id} has closed. \`oriel tab\` lists the open ones.`)
        : new OrielError("browser_closed", "the browser exited during the command. The next command starts it again."),
    );
    this.isClosed = true;
    this.frames.retire(this.frames.main, "its tab has closed");
    this.session.tabs.remove(this, this.isClosing);
    this.changed.notify();
  }
}
