import type { Protocol } from "puppeteer-core";
import type { BrowserFlags, SessionFlags } from "../dispatch/globals.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import type { Environment } from "../protocol/messages.ts";
import { Browser } from "./browser.ts";
import type { Feature } from "./feature.ts";
import { launchKey } from "./process/spawn.ts";
import { Queue } from "./queue.ts";
import { type Lease, leaseRunning } from "./remote.ts";
import { Session } from "./session.ts";

/** Warming a spare takes a core, so it waits for a pause between commands. */
const WARM_AFTER_MS = 150;
/** `close` is often followed by `open`, so an unused browser stays for a while. */
const UNUSED_BROWSER_MS = 60_000;

type ContextOptions = Protocol.Target.CreateBrowserContextRequest;

interface Shared {
  browser: Promise<Browser>;
  /** The sessions that run in it, or are starting to. */
  users: number;
  /** A context with a blank tab, made ahead of need. */
  spare?: Promise<Session | undefined>;
  timer?: Timer;
}

/** A session that is not started yet, and the way to give its browser back. */
export interface Berth {
  session: Session;
  /** The session has started, and spare time may go to making the next one. */
  warmNext(): void;
  release(): Promise<void>;
}

/** Finds each session a browser: one shared by all that agree on its flags, one of its own, or one elsewhere. */
export class Pool {
  private readonly shared = new Map<string, Shared>();
  /** A hundred tabs that start together would all miss their deadlines. */
  private readonly lanes = Array.from({ length: navigator.hardwareConcurrency * 2 }, () => new Queue());
  private created = 0;

  constructor(private readonly features: Feature[]) {}

  async take(name: string, launch: BrowserFlags, flags: SessionFlags, env: Environment): Promise<Berth> {
    const wishes = await Promise.all(this.features.map((feature) => feature.contextOptions?.(flags)));
    const options: ContextOptions = Object.assign({}, ...wishes);
    const lease = await this.lease(name, launch, env);
    if (lease) return this.alone(await Browser.attach(lease), options);
    if (!launch.profile && !launch.extension) return this.share(launch, options, env);
    // The browser's own context takes its proxy from the command line.
    const { proxyServer, proxyBypassList = "" } = options;
    const proxy = proxyServer ? [`--proxy-server=${proxyServer}`, `--proxy-bypass-list=${proxyBypassList}`] : [];
    return this.alone(await Browser.launch(launch, { env, moreArguments: proxy }), {});
  }

  async shutDown(): Promise<void> {
    await Promise.allSettled([...this.shared.values()].map(async ({ browser }) => (await browser).close()));
  }

  private async lease(name: string, launch: BrowserFlags, env: Environment): Promise<Lease | undefined> {
    if (launch.cdp && (launch.profile || launch.extension))
      throw new OrielError("usage", "--cdp attaches to a running browser, which takes no --profile or --extension.");
    for (const feature of this.features) {
      const lease = await feature.leaseBrowser?.(launch, name, env);
      if (lease) return lease;
    }
    return launch.cdp ? leaseRunning(launch.cdp) : undefined;
  }

  private async alone(browser: Browser, options: ContextOptions): Promise<Berth> {
    const isFenced = Object.keys(options).length > 0;
    try {
      const fenced = isFenced || browser.lease?.isShared ? { ...options, disposeOnDetach: true } : undefined;
      const session = await Session.create(browser, this.features, fenced);
      if (isFenced) session.note("a proxy or allow-list needs a context of its own, without the browser's logins");
      return { session, warmNext: ignore, release: () => browser.close() };
    } catch (error) {
      await browser.close();
      throw error;
    }
  }

  private async share(launch: BrowserFlags, options: ContextOptions, env: Environment): Promise<Berth> {
    const key = launchKey(launch);
    const shared = this.shared.get(key) ?? this.launch(key, launch, env);
    // A spare in a headed browser would be a stray window.
    const warmNext = (): void => this.tendLater(key, shared, !launch.headed);
    const release = async (): Promise<void> => {
      shared.users--;
      warmNext();
    };
    shared.users++;
    clearTimeout(shared.timer);
    const spare = Object.keys(options).length === 0 ? shared.spare : undefined;
    if (spare) shared.spare = undefined;
    try {
      const warm = await spare;
      const session = warm ?? (await this.createInTurn(await shared.browser, options));
      return { session, warmNext, release };
    } catch (error) {
      await release();
      throw error;
    }
  }

  private async createInTurn(browser: Browser, options: ContextOptions): Promise<Session> {
    const leave = await this.lanes[this.created++ % this.lanes.length]?.enter();
    return Session.create(browser, this.features, options).finally(leave);
  }

  private launch(key: string, flags: BrowserFlags, env: Environment): Shared {
    const shared: Shared = { browser: Browser.launch(flags, { env }), users: 0 };
    const forget = (): void => {
      clearTimeout(shared.timer);
      if (this.shared.get(key) === shared) this.shared.delete(key);
    };
    this.shared.set(key, shared);
    shared.browser.then((browser) => browser.disconnected.then(forget), forget);
    return shared;
  }

  /** Warms a spare context, and later closes the browser if no session has come to use it. */
  private tendLater(key: string, shared: Shared, warms: boolean): void {
    if (this.shared.get(key) !== shared) return;
    const closeIfUnused = async (): Promise<void> => {
      if (shared.users > 0) return;
      this.shared.delete(key);
      await (await shared.browser).close();
    };
    clearTimeout(shared.timer);
    shared.timer = setTimeout(() => {
      if (warms) shared.spare ??= shared.browser.then((each) => Session.create(each, this.features, {})).catch(ignore);
      shared.timer = setTimeout(closeIfUnused, UNUSED_BROWSER_MS);
    }, WARM_AFTER_MS);
  }
}
