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
import { wake } from "./freezing.ts";
import { Secrets } from "./secrets.ts";
import { Tab } from "./tab.ts";
import { Tabs } from "./tabs.ts";
import { Arrivals, type Arrived } from "./targets.ts";
import type { World } from "./world.ts";

const NEW_PAGE_ANSWER_MS = 60_000;
const OPEN_PAGE_ANSWER_MS = 3000;
const TIDY_MS = 2000;
const TARGET_ID = /^[\dA-F]{32}$/;

/** One isolated browser context: its cookies, storage, tabs and refs. */
export class Session {
  /** Empty while the session is a spare. */
  name = "";
  /** Whose models may name it: see `projectOf`. Nobody's, once a person has browsed in it. */
  project?: string;
  launch: BrowserFlags = {};
  flags: SessionFlags = {};
  /** The keys of those that came from a command line. */
  readonly given = new Set<string>();
  readonly tabs = new Tabs();
  readonly refs = new Refs();
  readonly secrets = new Secrets();
  /** Every live page, frame and worker, for a setting that must reach them all. */
  readonly targets = new Set<Target>();
  /** Every live document, by the key that its handles begin with. */
  readonly worlds = new Map<number, World>();
  readonly arrivals = new Arrivals(this);
  private readonly opening = new Map<string, Promise<Tab>>();
  private notes: string[] = [];

  private constructor(
    readonly browser: Browser,
    /** Nothing for the browser's own context, which a profile, extensions and an attached browser use. */
    readonly contextId: string | undefined,
    readonly features: Feature[],
  ) {
    browser.owners.set(contextId, (cdp, info) => this.arrivals.receive({ cdp, info }));
  }

  /** Makes a context with one blank tab. With no options, it uses the browser's own context. */
  static async create(
    browser: Browser,
    features: Feature[],
    options?: Protocol.Target.CreateBrowserContextRequest,
  ): Promise<Session> {
    const context = options && (await browser.connection.send("Target.createBrowserContext", options));
    const session = new Session(browser, context?.browserContextId, features);
    session.tabs.activate(await session.newTab());
    return session;
  }

  /** It runs among a person's own tabs and logins, and must touch only what it opened. */
  get isGuest(): boolean {
    return this.browser.lease?.isPersonal === true && this.contextId === undefined;
  }

  async start(name: string, launch: BrowserFlags, flags: SessionFlags): Promise<void> {
    Object.assign(this, { name, launch, flags });
    await Promise.all([...this.targets].map((target) => this.applyFeatures(target)));
    for (const feature of this.features) await feature.sessionStarted?.(this);
  }

  /** Undoes a start that failed. */
  async abandon(): Promise<void> {
    await this.end("lost");
    await this.dispose();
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
    if (existing) {
      await wake(existing);
      return existing;
    }
    if (this.isGuest && idOrLabel && TARGET_ID.test(idOrLabel)) return this.takeOver(idOrLabel);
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
    return this.toTab(await this.arrivals.create({ newWindow: true }));
  }

  /** A page that is open already. Nothing if it has gone, or cannot answer: crashed, hung or under a dialog. */
  async attachTab(targetId: string): Promise<Tab | undefined> {
    const page = await this.arrivals.attach(targetId).catch(ignore);
    return page && this.toTab(page, OPEN_PAGE_ANSWER_MS).catch(() => void this.browser.letGo(page.cdp));
  }

  private async toTab({ cdp, info }: Arrived, ms = NEW_PAGE_ANSWER_MS): Promise<Tab> {
    const tab = new Tab(this, cdp, info.targetId);
    if (await within(ms, tab.ready)) return tab;
    throw new OrielError("timeout", "a new tab did not answer. `oriel daemon stop` restarts the browser.");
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

  /** One of the person's own tabs, which a command has named. */
  private async takeOver(targetId: string): Promise<Tab> {
    const tab = await this.attachTab(targetId);
    if (!tab)
      throw new OrielError(
        "no_such_tab",
        `tab ${targetId} has closed, or does not answer. \`oriel connect\` lists the browser's tabs.`,
      );
    this.tabs.add(tab);
    return tab;
  }

  /** Pages stay open in a person's browser. Blank tabs go, unless that would close its last window, and so end it. */
  private async closeBlankTabs(): Promise<void> {
    const blank = this.tabs.list().filter(({ url, loading }) => url === "about:blank" && loading.documents === 0);
    const { targetInfos } = await this.browser.connection.send("Target.getTargets");
    if (targetInfos.filter(({ type }) => type === "page").length > blank.length)
      await Promise.all(blank.map((tab) => tab.close()));
  }

  private async dispose(): Promise<void> {
    if (this.isGuest) await within(TIDY_MS, this.closeBlankTabs().catch(ignore));
    this.browser.owners.delete(this.contextId);
    if (this.contextId === undefined) return;
    await this.browser.connection
      .send("Target.disposeBrowserContext", { browserContextId: this.contextId })
      .catch(ignore);
  }

  private applyFeatures(target: Target): Promise<unknown> {
    return Promise.all(this.features.map((feature) => feature.targetAttached?.(target)));
  }
}
