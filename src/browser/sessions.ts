import { fieldsOf, labelOf } from "../dispatch/fields.ts";
import {
  type BrowserFlags,
  browserFlags,
  type Globals,
  pickFlags,
  type SessionFlags,
  sessionFlags,
} from "../dispatch/globals.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { Browser } from "./browser.ts";
import type { Feature } from "./feature.ts";
import { launchKey } from "./process/spawn.ts";
import { Session } from "./session.ts";

/** Warming a spare takes a core, so it waits for a pause between commands. */
const WARM_AFTER_MS = 150;
/** `close` is often followed by `open`, so an unused browser stays for a while. */
const UNUSED_BROWSER_MS = 60_000;

interface Launched {
  browser: Promise<Browser>;
  /** A context with a blank tab, made ahead of need. */
  spare?: Promise<Session | undefined>;
  timer?: Timer;
}

/** The daemon's sessions, and the browsers that they share. */
export class Sessions {
  private readonly starting = new Map<string, Promise<Session>>();
  private readonly live = new Map<string, Session>();
  private readonly launched = new Map<string, Launched>();
  private readonly lost = new Set<string>();

  constructor(private readonly features: Feature[]) {}

  list(): Session[] {
    return [...this.live.values()];
  }

  /** The session, if it is running or starting. */
  async find(name: string): Promise<Session | undefined> {
    return this.starting.get(name)?.catch(ignore);
  }

  /** The session of that name, started if need be, with these flags applied. */
  async use(name: string, globals: Globals): Promise<Session> {
    const launch = pickFlags(browserFlags, globals);
    const flags = pickFlags(sessionFlags, globals);
    let pending = this.starting.get(name);
    if (!pending) {
      pending = this.start(name, launch, flags);
      this.starting.set(name, pending);
      pending.catch(() => this.starting.delete(name));
    }
    const session = await pending;
    refuseConflict(session, launch);
    await session.applyFlags(flags);
    return session;
  }

  async close(session: Session): Promise<void> {
    if (!this.forget(session)) return;
    await session.end("closed");
    this.tendLater(launchKey(session.launch));
  }

  async shutDown(): Promise<void> {
    await Promise.allSettled(this.starting.values());
    await Promise.allSettled(this.list().map((session) => this.forget(session) && session.end("shutdown")));
    await Promise.allSettled([...this.launched.values()].map(async ({ browser }) => (await browser).close()));
  }

  private async start(name: string, launch: BrowserFlags, flags: SessionFlags): Promise<Session> {
    const key = launchKey(launch);
    const launched = this.launched.get(key) ?? this.launch(key, launch);
    clearTimeout(launched.timer);
    const browser = await launched.browser;
    try {
      const options = Object.assign(
        {},
        ...(await Promise.all(this.features.map((feature) => feature.contextOptions?.(flags)))),
      );
      const spare = Object.keys(options).length === 0 ? launched.spare : undefined;
      if (spare) launched.spare = undefined;
      const session = (await spare) ?? (await Session.create(browser, this.features, options));
      session.note(
        this.lost.delete(name)
          ? `the browser had exited, so session ${name} was started again`
          : `started session ${name}`,
      );
      await session.start(name, launch, flags);
      this.live.set(name, session);
      return session;
    } finally {
      this.tendLater(key);
    }
  }

  private launch(key: string, flags: BrowserFlags): Launched {
    const launched: Launched = { browser: Browser.launch(flags) };
    const forgetBrowser = (): void => {
      clearTimeout(launched.timer);
      if (this.launched.get(key) === launched) this.launched.delete(key);
    };
    this.launched.set(key, launched);
    launched.browser.then(async (browser) => {
      await browser.disconnected;
      forgetBrowser();
      for (const session of this.list().filter((each) => each.browser === browser)) {
        console.error(`lost session ${session.name}: its browser exited`);
        this.forget(session);
        this.lost.add(session.name);
        session.end("lost").catch(ignore);
      }
    }, forgetBrowser);
    return launched;
  }

  private forget(session: Session): boolean {
    if (this.live.get(session.name) !== session) return false;
    this.starting.delete(session.name);
    return this.live.delete(session.name);
  }

  /** Warms a spare context, and later closes the browser if no session has come to use it. */
  private tendLater(key: string): void {
    const launched = this.launched.get(key);
    if (!launched) return;
    const closeIfUnused = async (): Promise<void> => {
      if (this.list().some((session) => launchKey(session.launch) === key)) return;
      this.launched.delete(key);
      await (await launched.browser).close();
    };
    clearTimeout(launched.timer);
    launched.timer = setTimeout(() => {
      launched.spare ??= launched.browser.then((browser) => Session.create(browser, this.features, {})).catch(ignore);
      launched.timer = setTimeout(closeIfUnused, UNUSED_BROWSER_MS);
    }, WARM_AFTER_MS);
  }
}

/** A flag that is left out keeps its value. One that differs would need a new browser, which is never started silently. */
function refuseConflict(session: Session, wanted: BrowserFlags): void {
  for (const key of Object.keys(wanted) as (keyof BrowserFlags)[]) {
    if (launchKey({ [key]: wanted[key] }) === launchKey({ [key]: session.launch[key] })) continue;
    const labels = fieldsOf(browserFlags)
      .filter((field) => field.key === key)
      .map(labelOf);
    throw new OrielError(
      "conflict",
      `session ${session.name} is running with another ${labels}. Leave the flag out, \`oriel close\` the session first, or name a new one with --session.`,
    );
  }
}
