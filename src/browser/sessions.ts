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
import type { Environment } from "../protocol/messages.ts";
import type { Ending, Feature } from "./feature.ts";
import { type Berth, Pool } from "./pool.ts";
import { launchKey } from "./process/spawn.ts";
import type { Session } from "./session.ts";

/** The daemon's sessions. */
export class Sessions {
  private readonly starting = new Map<string, Promise<Session>>();
  private readonly live = new Map<string, Berth>();
  private readonly lost = new Set<string>();
  private readonly pool: Pool;

  constructor(features: Feature[]) {
    this.pool = new Pool(features);
  }

  list(): Session[] {
    return [...this.live.values()].map(({ session }) => session);
  }

  /** The session, if it is running or starting. */
  async find(name: string): Promise<Session | undefined> {
    return this.starting.get(name)?.catch(ignore);
  }

  /** The session of that name, started if need be, with these flags applied. */
  async use(name: string, globals: Globals, { env = {} }: { env?: Environment } = {}): Promise<Session> {
    const launch = pickFlags(browserFlags, globals);
    const flags = pickFlags(sessionFlags, globals);
    let pending = this.starting.get(name);
    if (!pending) {
      pending = this.start(name, launch, flags, env);
      this.starting.set(name, pending);
      pending.catch(() => this.starting.delete(name));
    }
    const session = await pending;
    refuseConflict(session, launch);
    await session.applyFlags(flags);
    return session;
  }

  close(session: Session): Promise<void> {
    return this.end(session, "closed");
  }

  async shutDown(): Promise<void> {
    await Promise.allSettled(this.starting.values());
    await Promise.allSettled(this.list().map((session) => this.end(session, "shutdown")));
    await this.pool.shutDown();
  }

  private async start(name: string, launch: BrowserFlags, flags: SessionFlags, env: Environment): Promise<Session> {
    const berth = await this.pool.take(name, launch, flags, env);
    const { session } = berth;
    try {
      session.note(
        this.lost.delete(name)
          ? `the browser had exited, so session ${name} was started again`
          : `started session ${name}`,
      );
      await session.start(name, launch, flags);
    } catch (error) {
      await berth.release();
      throw error;
    }
    this.live.set(name, berth);
    berth.warmNext();
    void session.browser.disconnected.then(() => this.end(session, "lost"));
    return session;
  }

  private async end(session: Session, how: Ending): Promise<void> {
    const berth = this.live.get(session.name);
    if (berth?.session !== session) return;
    this.starting.delete(session.name);
    this.live.delete(session.name);
    if (how === "lost") {
      console.error(`lost session ${session.name}: its browser exited`);
      this.lost.add(session.name);
    }
    await session.end(how);
    await berth.release();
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
