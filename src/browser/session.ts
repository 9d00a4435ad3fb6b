import type { Protocol } from "puppeteer-core";
import type { BrowserFlags, SessionFlags } from "../dispatch/globals.ts";
import { within } from "../protocol/deadline.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import { Refs } from "../view/refs.ts";
import type { Browser } from "./browser.ts";
import type { CDPSession } from "./cdp.ts";
import { whenDetached } from "./cdp.ts";
import type { Ending, Feature, Target } from "./feature.ts";
import { Notifier } from "./notifier.ts";
import { Secrets } from "./secrets.ts";
import { Tab } from "./tab.ts";
import { Tabs } from "./tabs.ts";
import type { World } from "./world.ts";

const NEW_TAB_TIMEOUT_MS = 30_000;

/** One isolated browser context: its cookies, storage, tabs and refs. */
export class Session {
  /** Empty while the session is a spare. */
  name = "";
  launch: BrowserFlags = {};
  flags: SessionFlags = {};
  readonly tabs = new Tabs();
  readonly refs = new Refs();
  readonly secrets = new Secrets();
  /** Every live page, frame and worker, for a setting that must reach them all. */
  readonly targets = new Set<Target>();
  /** Every live document, by the key that its handles begin with. */
  readonly worlds = new Map<number, World>();
  private readonly attached = new Notifier();
  private readonly opening = new Map<string, Promise<Tab>>();
  private readonly unclaimed = new Map<string, Tab>();
  private tabsBeingMade = 0;
  private notes: string[] = [];

  private constructor(
    readonly browser: Browser,
    readonly contextId: string,
    private readonly features: Feature[],
  ) {
    browser.owners.set(contextId, (cdp, info) => this.adopt(cdp, info));
  }

  /** Makes a context with one blank tab. */
  static async create(
    browser: Browser,
    features: Feature[],
    options: Protocol.Target.CreateBrowserContextRequest,
  ): Promise<Session> {
    const { browserContextId } = await browser.connection.send("Target.createBrowserContext", options);
    const session = new Session(browser, browserContextId, features);
    session.tabs.activate(await session.newTab());
    return session;
  }

  async start(name: string, launch: BrowserFlags, flags: SessionFlags): Promise<void> {
    Object.assign(this, { name, launch, flags });
    try {
      await Promise.all([...this.targets].map((target) => this.applyFeatures(target)));
      for (const feature of this.features) await feature.sessionStarted?.(this);
    } catch (error) {
      await this.dispose();
      throw error;
    }
  }

  async applyFlags(flags: SessionFlags): Promise<void> {
    const entries = Object.entries(flags).filter(
      ([key, value]) => !Bun.deepEquals(value, this.flags[key as keyof SessionFlags]),
    );
    if (entries.length === 0) return;
    const changed = Object.fromEntries(entries);
    for (const feature of this.features) await feature.flagsChanged?.(this, changed);
    this.flags = { ...this.flags, ...changed };
  }

  /** The tab that a command means: the one it names, or the active one. */
  async tabFor(idOrLabel: string | undefined, { create = false } = {}): Promise<Tab> {
    const existing = idOrLabel === undefined ? this.tabs.active(create) : this.tabs.find(idOrLabel);
    if (existing) return existing;
    if (idOrLabel !== undefined && !(create && Tabs.isLabel(idOrLabel))) throw this.tabs.missing(idOrLabel);
    // Two commands that arrive together get the same new tab.
    const key = idOrLabel ?? "";
    const opening = this.opening.get(key) ?? this.newTab(idOrLabel).finally(() => this.opening.delete(key));
    this.opening.set(key, opening);
    const tab = await opening;
    if (idOrLabel === undefined) this.tabs.activate(tab);
    return tab;
  }

  async newTab(label?: string): Promise<Tab> {
    if (label !== undefined && (!Tabs.isLabel(label) || this.tabs.find(label))) {
      throw new OrielError("usage", `${quote(label)} is taken, or cannot name a tab. Choose another name.`);
    }
    const tab = await this.newUnlistedTab();
    this.tabs.add(tab, label);
    return tab;
  }

  /** A tab with the session's logins and settings, and no id, for Oriel's own use. */
  async newUnlistedTab(): Promise<Tab> {
    this.tabsBeingMade++;
    try {
      const made = this.browser.connection.send("Target.createTarget", {
        url: "about:blank",
        browserContextId: this.contextId,
        newWindow: true,
      });
      const tab = await within(
        NEW_TAB_TIMEOUT_MS,
        made.then(({ targetId }) => this.claim(targetId)),
      );
      if (!tab) throw new OrielError("timeout", "the browser did not open a tab. `oriel daemon stop` restarts it.");
      return tab;
    } finally {
      this.tabsBeingMade--;
    }
  }

  /** Registers a new target and applies the session's settings to it. The caller then resumes it. */
  prepare(cdp: CDPSession, type: string, tab?: Tab): Promise<unknown> {
    const target = { cdp, type, tab, session: this };
    this.targets.add(target);
    whenDetached(cdp, () => this.targets.delete(target));
    return this.name ? this.applyFeatures(target) : Promise.resolve();
  }

  /** Adds a line to the next reply. */
  note(text: string): void {
    this.notes.push(text);
  }

  takeNotes(): string[] {
    return this.notes.splice(0);
  }

  async end(how: Ending): Promise<void> {
    for (const feature of this.features) {
      await Promise.try(() => feature.sessionEnding?.(this, how)).catch((error) =>
        console.error("ending a session", error),
      );
    }
    if (how === "closed") await this.dispose();
  }

  private async dispose(): Promise<void> {
    this.browser.owners.delete(this.contextId);
    await this.browser.connection
      .send("Target.disposeBrowserContext", { browserContextId: this.contextId })
      .catch(ignore);
  }

  private applyFeatures(target: Target): Promise<unknown> {
    return Promise.all(this.features.map((feature) => feature.targetAttached?.(target)));
  }

  private async claim(targetId: string): Promise<Tab> {
    await this.attached.until(() => this.unclaimed.has(targetId));
    const tab = this.unclaimed.get(targetId) as Tab;
    this.unclaimed.delete(targetId);
    await tab.ready;
    return tab;
  }

  private adopt(cdp: CDPSession, { type, targetId, openerId }: Protocol.Target.TargetInfo): void {
    if (type !== "page") {
      this.prepare(cdp, type).catch(ignore);
      cdp.send("Runtime.runIfWaitingForDebugger").catch(ignore);
      return;
    }
    const tab = new Tab(this, cdp, targetId);
    if (this.tabsBeingMade > 0 && !openerId) {
      this.unclaimed.set(targetId, tab);
      this.attached.notify();
    } else {
      this.tabs.addPopup(tab, openerId);
    }
  }
}
