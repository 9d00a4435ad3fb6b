import type { Caller } from "../dispatch/command.ts";
import { fieldsOf, labelOf } from "../dispatch/fields.ts";
import { type BrowserFlags, browserFlags, type Globals, pickFlags, sessionFlags } from "../dispatch/globals.ts";
import { projectOf } from "../policy/files.ts";
import { within } from "../protocol/deadline.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { type Counters, SavedSession, type SavedTab, type SessionRecord } from "../store/saved-session.ts";
import type { Ending, Feature } from "./feature.ts";
import { type Berth, Pool } from "./pool.ts";
import { launchKey } from "./process/spawn.ts";
import type { Session } from "./session.ts";
import { loadStateFlags } from "./state/feature.ts";
import { keeperOf } from "./state/keeper.ts";
import { restoreSession } from "./state/restore.ts";

/** What a command tells of itself, beside its flags. */
export interface Use {
  caller: Caller;
  /** The flags on its command line. They outlast variables and config files. */
  given?: Globals;
  /** It takes its tab to another page, so a restore need not load the old one. */
  leavesPage?: boolean;
}

/** The flags that say whose logins a session has. A saved session may come back with any others changed. */
const IDENTIFYING_FLAGS = ["profile", "cdp", "provider"];
/** A command's own deadline leaves out the start of its session. */
const START_MS = 120_000;
const SWEEP_AFTER_MS = 2000;
const SWEEP_EVERY_MS = 3_600_000;

/** The daemon's sessions: those that run, and those that are saved and come back on their next command. */
export class Sessions {
  private readonly starting = new Map<string, Promise<Session>>();
  private readonly live = new Map<string, Berth>();
  private readonly ending = new Map<string, Promise<void>>();
  /** Ephemeral sessions whose browser exited. Their settings stay, as one may be a fence. */
  private readonly lost = new Map<string, { record: SessionRecord; counters: Counters }>();
  private readonly pool: Pool;

  constructor(private readonly features: Feature[]) {
    this.pool = new Pool(features);
    setTimeout(SavedSession.sweep, SWEEP_AFTER_MS);
    setInterval(SavedSession.sweep, SWEEP_EVERY_MS);
  }

  list(): Session[] {
    return [...this.live.values()].map(({ session }) => session);
  }

  /** The session, if it is running or starting. */
  async find(name: string): Promise<Session | undefined> {
    return this.starting.get(name)?.catch(ignore);
  }

  /** What is kept of a session that is not running, for a command that must respect it and needs no browser. */
  async recordOf(name: string): Promise<SessionRecord | undefined> {
    await this.ending.get(name);
    return (
      this.lost.get(name)?.record ??
      SavedSession.named(name)
        .readRecord()
        .catch((error) => refuseRestore(name, error))
    );
  }

  /** The session of that name, started or restored if need be, with these flags applied. */
  async use(name: string, globals: Globals, use: Use): Promise<Session> {
    let pending = this.starting.get(name);
    if (!pending) {
      pending = this.start(name, globals, use);
      this.starting.set(name, pending);
      pending.catch(() => this.starting.delete(name));
    }
    const session = await pending;
    const given = use.given ?? globals;
    const wanted = notOverruled(globals, given, session.given);
    refuseConflict(name, "is running", session.launch, pickFlags(browserFlags, wanted));
    await session.applyFlags(pickFlags(sessionFlags, wanted));
    for (const key of Object.keys(given)) if (key in session.flags || key in session.launch) session.given.add(key);
    keeperOf(session).saveSoon();
    return session;
  }

  close(session: Session): Promise<void> {
    return this.end(session, "closed");
  }

  /** Closes the session of that name, or discards it if it is only saved. Returns whether there was one. */
  async closeNamed(name: string): Promise<boolean> {
    await this.ending.get(name);
    const session = await this.find(name);
    const saved = SavedSession.named(name);
    const existed = session !== undefined || this.lost.delete(name) || saved.isCurrent;
    await (session ? this.close(session) : saved.discard());
    return existed;
  }

  /** Returns their names. */
  async closeAll(): Promise<string[]> {
    const saved = SavedSession.all();
    const records = await Promise.all(saved.map((each) => each.readRecord().catch(ignore)));
    const names = new Set([
      ...this.starting.keys(),
      ...this.lost.keys(),
      ...records.flatMap((each) => each?.name ?? []),
    ]);
    await Promise.all([...names].map((name) => this.closeNamed(name)));
    await Promise.all(saved.filter((_, index) => !records[index]).map((each) => each.discard()));
    return [...names];
  }

  async shutDown(): Promise<void> {
    await Promise.allSettled(this.starting.values());
    await Promise.allSettled([...this.ending.values(), ...this.list().map((session) => this.end(session, "shutdown"))]);
    await this.pool.shutDown();
  }

  private async start(name: string, globals: Globals, use: Use): Promise<Session> {
    await this.ending.get(name);
    if (!SavedSession.named(name).isCurrent) await SavedSession.named(name).discard();
    const saved = SavedSession.named(name);
    const lost = this.lost.get(name);
    const record = lost?.record ?? (await saved.readRecord().catch((error) => refuseRestore(name, error)));
    const wanted = notOverruled(globals, use.given ?? globals, new Set(record?.given));
    const launch = { ...record?.launch, ...pickFlags(browserFlags, wanted) };
    const flags = record?.flags ?? pickFlags(sessionFlags, wanted);
    if (record && !flags.ephemeral) refuseOtherIdentity(record, launch);
    this.refuseSharedProfile(launch);

    let berth: Berth | undefined;
    try {
      berth = await this.pool.take(name, launch, flags, use.caller.env);
      const { session } = berth;
      const [refs, tabs] = lost?.counters ?? saved.readCounters();
      session.project = record ? record.project : projectOf(use.caller);
      session.refs.last = refs;
      if (tabs > 0) session.tabs.carryOnFrom(tabs, record === undefined || flags.ephemeral === true);
      if (record) this.recallSettings(session, record);
      else session.note(`started session ${name}`);
      const fill = async (): Promise<true> => {
        await session.start(name, launch, flags);
        // Before any page loads, so that new flags hold for it, or are refused.
        await (record ? session.applyFlags(pickFlags(sessionFlags, wanted)) : loadStateFlags(session, flags));
        if (lost) session.note(`the browser exited. Session ${name} is ephemeral, so only its settings are back`);
        else if (record?.flags.ephemeral)
          session.note(`the daemon exited. Session ${name} is ephemeral, so only its allow-list and proxy are back`);
        else if (record) {
          const isAddressed = ({ id, label, isActive }: SavedTab): boolean =>
            globals.tab === undefined ? isActive : globals.tab === id || globals.tab === label;
          const origins = await saved.readOrigins();
          await restoreSession(session, { record, origins }, (tab) => use.leavesPage === true && isAddressed(tab));
        }
        return true;
      };
      if (!(await within(START_MS, fill())))
        throw new OrielError("timeout", "the browser did not answer while the session started.");
    } catch (error) {
      await berth?.session.abandon();
      await berth?.release();
      if (record) refuseRestore(name, error);
      throw error;
    }
    return this.admit(berth, saved);
  }

  private recallSettings(session: Session, { settings, secrets, given }: SessionRecord): void {
    for (const { saved } of this.features)
      if (saved && saved.key in settings) saved.restore(session, settings[saved.key]);
    for (const secret of secrets) session.secrets.add(secret);
    for (const key of given) session.given.add(key);
  }

  private admit(berth: Berth, saved: SavedSession): Session {
    const { session } = berth;
    this.lost.delete(session.name);
    this.live.set(session.name, berth);
    keeperOf(session).begin(saved);
    berth.warmNext();
    // By name, so that a browser that lives long does not hold on to every session that it ever had.
    const { name, browser } = session;
    void browser.disconnected.then(() => {
      const current = this.live.get(name)?.session;
      return current?.browser === browser ? this.end(current, "lost") : undefined;
    });
    return session;
  }

  private refuseSharedProfile({ profile }: BrowserFlags): void {
    const user = profile && this.list().find(({ launch }) => launch.profile === profile);
    if (!user) return;
    throw new OrielError(
      "conflict",
      `session ${user.name} is using the profile ${profile}. Work in it with --session ${user.name}, or close it first.`,
    );
  }

  private async end(session: Session, how: Ending): Promise<void> {
    const { name, flags, refs, tabs } = session;
    const berth = this.live.get(name);
    if (berth?.session !== session) return;
    this.starting.delete(name);
    this.live.delete(name);
    if (how === "lost") console.error(`lost session ${name}: its browser exited`);
    if (how === "lost" && flags.ephemeral)
      this.lost.set(name, { record: keeperOf(session).describe(), counters: [refs.last, tabs.last] });
    const ended = session.end(how).finally(berth.release);
    this.ending.set(name, ended.catch(ignore));
    await ended.finally(() => this.ending.delete(name));
  }
}

/** A flag that is left out keeps its value, so a variable or config file does not undo one that was given earlier. */
function notOverruled(globals: Globals, given: Globals, givenEarlier: Set<string>): Globals {
  return Object.fromEntries(Object.entries(globals).filter(([key]) => key in given || !givenEarlier.has(key)));
}

/** A flag that differs would need a new browser, which is never started silently. */
function refuseConflict(name: string, state: string, launch: BrowserFlags, wanted: BrowserFlags): void {
  for (const key of Object.keys(wanted) as (keyof BrowserFlags)[]) {
    if (launchKey({ [key]: wanted[key] }) === launchKey({ [key]: launch[key] })) continue;
    const labels = fieldsOf(browserFlags)
      .filter((field) => field.key === key)
      .map(labelOf);
    throw new OrielError(
      "conflict",
      `session ${name} ${state} ${launch[key] === undefined ? "without" : "with another"} ${labels}. Leave it out, \`oriel close\` the session first, or name a new one with --session.`,
    );
  }
}

/** An attached browser may have come back at another address. */
function refuseOtherIdentity(record: SessionRecord, launch: BrowserFlags): void {
  const identity = Object.entries(launch).filter(
    ([key]) => IDENTIFYING_FLAGS.includes(key) && !(key === "cdp" && record.launch.cdp),
  );
  refuseConflict(record.name, "was saved", record.launch, Object.fromEntries(identity));
}

function refuseRestore(name: string, thrown: unknown): never {
  const { code, message } = OrielError.from(thrown);
  throw new OrielError(
    code,
    `${message}\nSo the saved session ${name} was not restored. Its files are untouched; \`oriel close\` discards them.`,
  );
}
