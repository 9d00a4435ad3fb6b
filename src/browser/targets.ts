import type { Protocol } from "puppeteer-core";
import { within } from "../protocol/deadline.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import type { CDPSession } from "./cdp.ts";
import { Notifier } from "./notifier.ts";
import type { Session } from "./session.ts";
import { Tab } from "./tab.ts";

const NEW_TAB_TIMEOUT_MS = 30_000;

/** A page that we are attached to. A new one is still paused. */
export interface Arrived {
  cdp: CDPSession;
  info: Protocol.Target.TargetInfo;
}

/** Sorts the targets that appear in a session's context: those it asked for, its popups and workers, and others'. */
export class Arrivals {
  private readonly arrived = new Notifier();
  private readonly unclaimed = new Map<string, Arrived>();
  private readonly named = new Set<string>();
  private awaited = 0;

  constructor(private readonly session: Session) {}

  create(options: Partial<Protocol.Target.CreateTargetRequest>): Promise<Arrived> {
    const { browser, contextId: browserContextId } = this.session;
    const request = { url: "about:blank", browserContextId, ...options };
    return this.claim(browser.connection.send("Target.createTarget", request).then(({ targetId }) => targetId));
  }

  /** A page that is already open. */
  attach(targetId: string): Promise<Arrived> {
    this.named.add(targetId);
    const attached = this.session.browser.connection.send("Target.attachToTarget", { targetId, flatten: true });
    return this.claim(attached.then(() => targetId)).finally(() => this.named.delete(targetId));
  }

  receive({ cdp, info }: Arrived): void {
    const mayBeAwaited = this.named.has(info.targetId) || (this.awaited > 0 && info.type === "page" && !info.openerId);
    if (mayBeAwaited) {
      this.unclaimed.set(info.targetId, { cdp, info });
      this.arrived.notify();
    } else {
      this.takeUninvited({ cdp, info });
    }
  }

  private async claim(made: Promise<string>): Promise<Arrived> {
    const take = async (targetId: string): Promise<Arrived | undefined> => {
      await this.arrived.until(() => this.unclaimed.has(targetId));
      return this.unclaimed.get(targetId);
    };
    this.awaited++;
    try {
      const page = await within(NEW_TAB_TIMEOUT_MS, made.then(take));
      if (!page) throw new OrielError("timeout", "the browser did not open a tab. `oriel daemon stop` restarts it.");
      this.unclaimed.delete(page.info.targetId);
      return page;
    } finally {
      if (--this.awaited === 0) {
        for (const page of this.unclaimed.values()) this.takeUninvited(page);
        this.unclaimed.clear();
      }
    }
  }

  private takeUninvited({ cdp, info }: Arrived): void {
    const { session } = this;
    if (session.isGuest && !this.stemsFromOurs(info)) {
      session.browser.letGo(cdp);
    } else if (info.type === "page") {
      session.tabs.addPopup(new Tab(session, cdp, info.targetId), info.openerId);
    } else {
      session.prepare(cdp, info.type).catch(ignore);
      cdp.send("Runtime.runIfWaitingForDebugger").catch(ignore);
    }
  }

  private stemsFromOurs({ type, openerId, url }: Protocol.Target.TargetInfo): boolean {
    const tabs = this.session.tabs.list();
    if (type === "page") return tabs.some(({ targetId }) => targetId === openerId);
    const origin = URL.parse(url)?.origin;
    return type.endsWith("worker") && tabs.some((tab) => URL.parse(tab.url)?.origin === origin);
  }
}
