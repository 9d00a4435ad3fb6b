import type { Protocol } from "puppeteer-core";
import type { SessionFlags } from "../dispatch/globals.ts";
import type { CDPSession } from "./cdp.ts";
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

export type Ending = "closed" | "shutdown" | "lost";

/** Lets a feature keep its own state for each session or tab, which then need not know of it. */
export function stateFor<Owner extends object, State>(create: (owner: Owner) => State): (owner: Owner) => State {
  const states = new WeakMap<Owner, State>();
  return (owner) => {
    if (!states.has(owner)) states.set(owner, create(owner));
    return states.get(owner) as State;
  };
}
