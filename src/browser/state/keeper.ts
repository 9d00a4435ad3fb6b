import { within } from "../../protocol/deadline.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Cookie } from "../../protocol/storage.ts";
import { SavedSession, type SavedTab, type SessionRecord } from "../../store/saved-session.ts";
import { type Ending, stateFor } from "../feature.ts";
import type { Session } from "../session.ts";
import type { Tab } from "../tab.ts";
import { readCookies } from "./cookies.ts";
import { namedStateOf, restoreName } from "./named.ts";
import { storageOriginOf, tabTrailOf, trailOf } from "./trail.ts";
import { knownOrigins, refreshSessionStorage, refreshSite } from "./transfer.ts";
import { Visitor } from "./visitor.ts";

/** A save waits for a pause between commands, but not so long that a kill could lose a second. */
const QUIET_MS = 120;
const LATEST_MS = 350;
/** For cookies that a script sets by itself, which Chrome does not announce. */
const POLL_MS = 10_000;
const LAST_SAVE_MS = 5000;
/** A `data:` address can be a whole document. */
const LONGEST_ADDRESS = 100_000;

/** Runs one at a time. Calls that come meanwhile share one further run. */
function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let running = Promise.resolve();
  let waiting: Promise<void> | undefined;
  return () => {
    waiting ??= running.then(() => {
      waiting = undefined;
      return work();
    });
    running = waiting;
    return waiting;
  };
}

/** Keeps a session's files up to date, between its commands. */
class Keeper {
  private saved?: SavedSession;
  private state: "waiting" | "keeping" | "ending" | "ended" = "waiting";
  private timer?: Timer;
  private dueAt?: number;
  private cookies: Cookie[] = [];
  private written = { counters: "", flags: "{}", record: "" };
  private lastFailure = "";
  /** Set once the files are cut down to what an ephemeral session keeps. */
  private reduced?: Promise<void>;
  // Apart, so that a hung page or a large database never holds up the cookies.
  private readonly saveRecord = oneAtATime(() => this.attempt(() => this.writeRecord()));
  private readonly saveStorage = oneAtATime(() => this.attempt(() => this.writeStorage()));

  constructor(private readonly session: Session) {}

  /** Nothing is written before this, so a restore that fails leaves the files as they were. */
  begin(saved: SavedSession): void {
    this.saved = saved;
    this.state = "keeping";
    trailOf(this.session).onChange = () => this.saveSoon();
    this.saveSoon();
  }

  /** Writes what a reply must not get ahead of: the numbers it gives out, and new flags, as one may be a fence. */
  async beforeReply(): Promise<void> {
    const { refs, tabs, flags } = this.session;
    if (this.state !== "keeping") return;
    if (this.reduced && !flags.ephemeral) this.startAfresh();
    this.saveSoon();
    if (flags.ephemeral) return this.reduced?.then(() => this.saved?.markUsed());
    const counters = `${refs.last} ${tabs.last}`;
    if (counters !== this.written.counters) {
      this.written.counters = counters;
      await this.attempt(async () => this.saved?.writeCounters([refs.last, tabs.last]));
    }
    if (JSON.stringify(flags) !== this.written.flags) await within(LAST_SAVE_MS, this.saveRecord());
  }

  async end(how: Ending): Promise<void> {
    const wasKeeping = this.state === "keeping";
    this.state = "ending";
    clearTimeout(this.timer);
    if (how === "closed") await this.forgetFiles();
    if (wasKeeping && (how === "shutdown" || (how === "closed" && restoreName(this.session)))) {
      for (const site of trailOf(this.session).sites.values()) if (site.isUnsure && how === "closed") site.markStale();
      await within(LAST_SAVE_MS, Promise.all([this.saveRecord(), this.saveStorage(), this.reduced]));
    }
    this.state = "ended";
    this.saved?.stopWriting();
  }

  describe(): SessionRecord {
    const { name, project, launch, flags, given, features, tabs, secrets } = this.session;
    const parts = features.flatMap(({ saved }) => (saved ? [[saved.key, saved.save(this.session)]] : []));
    const kept = { tabs: tabs.list().map(describeTab), cookies: this.session.isGuest ? [] : this.cookies };
    const trail = trailOf(this.session);
    const stored = [...trail.sites.values()].flatMap(({ localStorage, indexedDB }) => [localStorage, indexedDB]);
    return {
      name,
      project,
      launch,
      flags,
      given: [...given],
      settings: Object.fromEntries(parts),
      ...kept,
      secrets: [...new Set([kept, ...stored].flatMap((data) => secrets.foundIn(data)))],
      unkept: this.session.isGuest ? [] : [...trail.unkept],
      endedCleanly: this.state === "ending",
    };
  }

  saveSoon(): void {
    if (this.state !== "keeping") return;
    if (this.session.flags.ephemeral) {
      this.reduced ??= this.keepOnlyFence().catch((error) => this.reportFailure(error));
      return;
    }
    this.dueAt ??= performance.now() + LATEST_MS;
    this.saveIn(Math.min(QUIET_MS, this.dueAt - performance.now()));
  }

  private saveIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => {
        this.dueAt = undefined;
        this.saveIn(POLL_MS);
        void this.saveRecord();
        void this.saveStorage();
      },
      Math.max(0, ms),
    );
  }

  private async forgetFiles(): Promise<void> {
    const { saved } = this;
    this.saved = undefined;
    clearTimeout(this.timer);
    await saved?.discard();
  }

  /** Without its allow-list and proxy, the command after a restart would reach any host, and directly. */
  private async keepOnlyFence(): Promise<void> {
    const { name, project, flags, given } = this.session;
    const { allowedDomains, proxy, proxyBypass } = flags;
    if (!allowedDomains && !proxy) return this.forgetFiles();
    const fence = { ephemeral: true, allowedDomains, proxy, proxyBypass };
    const record: SessionRecord = {
      ...{ launch: {}, settings: {}, tabs: [], cookies: [], secrets: [], endedCleanly: false },
      ...{ name, project, flags: fence, given: [...given].filter((key) => key in fence) },
    };
    clearTimeout(this.timer);
    this.saved?.stopWriting();
    this.saved = SavedSession.named(name);
    await this.saved.replaceWith(JSON.stringify(record));
  }

  /** `--ephemeral=false` has come. */
  private startAfresh(): void {
    this.reduced = undefined;
    this.written = { counters: "", flags: "", record: "" };
    for (const site of trailOf(this.session).sites.values()) site.isUnsaved = true;
    this.saved ??= SavedSession.named(this.session.name);
  }

  /** A browser that has gone looks like one with no tabs. */
  private get isWorthSaving(): boolean {
    return this.state !== "ended" && this.session.browser.isConnected && !this.session.flags.ephemeral;
  }

  /** A person's own browser keeps its logins itself. */
  private get keepsLogins(): boolean {
    return !this.session.isGuest || restoreName(this.session) !== undefined;
  }

  private async attempt(write: () => Promise<void>): Promise<void> {
    try {
      if (this.isWorthSaving) await write();
    } catch (error) {
      if (this.isWorthSaving) this.reportFailure(error);
    }
  }

  private reportFailure(error: unknown): void {
    if (messageOf(error) === this.lastFailure) return;
    this.lastFailure = messageOf(error);
    console.error(`saving session ${this.session.name}`, error);
    this.session.note(`the session could not be saved, so a crash would lose it: ${this.lastFailure}`);
  }

  private async writeRecord(): Promise<void> {
    if (this.keepsLogins) this.cookies = await readCookies(this.session);
    // First, as a restored session takes it that the named state has all that was saved.
    await this.attempt(() => this.writeNamedState());
    if (!this.isWorthSaving) return;
    this.written.flags = JSON.stringify(this.session.flags);
    const record = JSON.stringify(this.describe());
    if (record === this.written.record) await this.saved?.markUsed();
    else await this.saved?.writeRecord(record);
    this.written.record = record;
  }

  private async writeNamedState(): Promise<void> {
    const name = restoreName(this.session);
    if (!name) return;
    const state = { cookies: this.cookies, origins: knownOrigins(this.session) };
    await namedStateOf(this.session).save(name, state, () => this.state !== "ended");
  }

  private async writeStorage(): Promise<void> {
    if (!this.keepsLogins) return;
    const { session } = this;
    using visitor = new Visitor(session);
    const staleTabs = session.tabs.list().filter((tab) => tabTrailOf(tab).isSessionStorageStale);
    const tabsRead = Promise.all(staleTabs.map(refreshSessionStorage));
    const failures: unknown[] = [];
    let isNew = false;
    for (const site of [...trailOf(session).sites.values()]) {
      await refreshSite(session, site, visitor, this.state === "keeping").catch((error) => failures.push(error));
      if (site.stale.size > 0 && failures.length === 0) this.saveSoon();
      if (!site.isUnsaved || !this.isWorthSaving) continue;
      const { origin, localStorage, indexedDB, skipped } = site;
      site.isUnsaved = false;
      isNew = true;
      if (restoreName(session)) await this.saveRecord();
      if (session.isGuest) continue;
      await this.saved?.writeOrigin({ origin, localStorage, indexedDB, skipped }).catch((error) => {
        site.isUnsaved = true;
        failures.push(error);
      });
    }
    await tabsRead;
    if (isNew || staleTabs.length > 0) await this.saveRecord();
    if (failures.length > 0) throw failures[0];
  }
}

export const keeperOf = stateFor((session: Session) => new Keeper(session));

function describeTab(tab: Tab): SavedTab {
  const { id, label, targetId, session, loading } = tab;
  const { postedTo, sessionStorage } = tabTrailOf(tab);
  const url = (tab.url === "about:blank" ? (reopening.get(tab) ?? tab.url) : tab.url).slice(0, LONGEST_ADDRESS);
  if (loading.documents > 0) reopening.delete(tab);
  return {
    id,
    label,
    url: url.length < LONGEST_ADDRESS ? url : "about:blank",
    targetId,
    isActive: session.tabs.isActive(tab),
    wasPosted: postedTo !== undefined && postedTo === url.split("#")[0],
    sessionStorage: sessionStorage?.origin === storageOriginOf(url) ? sessionStorage?.items : undefined,
  };
}

/** The address of each restored tab whose server has not answered yet. */
export const reopening = new WeakMap<Tab, string>();
