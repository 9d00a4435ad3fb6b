import type { Protocol } from "puppeteer-core";
import type { BrowserFlags, SessionFlags } from "../dispatch/globals.ts";
import type { Environment } from "../protocol/messages.ts";
import type { CDPSession } from "./cdp.ts";
import type { Lease } from "./remote.ts";
import type { Session } from "./session.ts";
import type { Tab } from "./tab.ts";

/** A page, an out-of-process frame or a worker, with its own channel to the browser. */
export interface Target {
  cdp: CDPSession;
  /** "page", "iframe", "worker", "service_worker"… */
  type: string;
  session: Session;
  /** Nothing for a worker that belongs to no one tab. */
  tab?: Tab;
}

/** A part of Oriel that follows sessions and their targets. `daemon/features.ts` lists them. */
export interface Feature {
  /** Settings that come back with a restored session. Session and browser flags do so by themselves. */
  saved?: SavedSettings;
  /** A browser elsewhere for a new session, if these flags ask this feature for one. */
  leaseBrowser?(launch: BrowserFlags, sessionName: string, env: Environment): Promise<Lease> | undefined;
  /** The tab must not be frozen now, idle as it is: it is being shown or recorded. */
  keepsAwake?(tab: Tab): boolean;
  /** Options that a browser context can only be given when it is made. */
  contextOptions?(flags: SessionFlags): Promise<Protocol.Target.CreateBrowserContextRequest | undefined>;
  /** Runs before the session's first command. */
  sessionStarted?(session: Session): Promise<unknown> | undefined;
  /** A later command gave session flags with new values. Throw to refuse them. */
  flagsChanged?(session: Session, changed: SessionFlags): Promise<unknown> | undefined;
  /** Runs while the target is paused. Send every call before the first await, as the target then resumes. */
  targetAttached?(target: Target): Promise<unknown> | undefined;
  /** "closed" by the user, at the daemon's "shutdown", or "lost" with its browser. */
  sessionEnding?(session: Session, how: Ending): Promise<unknown> | undefined;
}

/** A feature's part of a session's saved file, which is private and sealed, and so may hold passwords. */
export interface SavedSettings {
  /** Names the part. Change it when the JSON's shape changes. */
  key: string;
  /** Plain JSON, or nothing. It is asked for shortly after each command, so keep it cheap. */
  save(session: Session): unknown;
  /** Gets back what `save` gave. It runs before `targetAttached` and `sessionStarted`, so it only sets state. */
  restore(session: Session, value: unknown): void;
}

export type Ending = "closed" | "shutdown" | "lost";

/** Lets a feature keep its own state for each session or tab, which then need not know of it. */
export function stateFor<Owner extends object, State>(create: (owner: Owner) => State): (owner: Owner) => State {
  const states = new WeakMap<Owner, State>();
  return (owner) => {
    if (!states.has(owner)) states.set(owner, create(owner));
    return states.get(owner) as State;
  };
}
