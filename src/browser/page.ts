import type { Refusal } from "../injected/core/state.ts";
import { type Deadline, raceSignal } from "../protocol/deadline.ts";
import { type ErrorCode, ignore, messageOf, OrielError } from "../protocol/errors.ts";
import { describeElement } from "../view/refs.ts";
import { type CDPSession, outsideSwap } from "./cdp.ts";
import { type ElementArgument, PageElement } from "./element.ts";
import type { Frame } from "./frames.ts";
import type { PageScript } from "./scripts.ts";
import type { Session } from "./session.ts";
import type { Tab } from "./tab.ts";
import { World } from "./world.ts";

export interface PageOptions {
  force?: boolean;
  quiet?: boolean;
  settle?: number;
  reveal?: boolean;
  /** The caller chose a timeout, and so wants all of it spent on any obstacle. */
  patient?: boolean;
}

/** A reason why an action cannot be done yet. Nothing has been sent, so `retry` may try again. */
export class Obstacle extends OrielError {
  constructor(
    code: ErrorCode,
    message: string,
    readonly wait: NonNullable<Refusal["wait"]> = "long",
  ) {
    super(code, message);
  }
}

/** The document went away during a call to it. */
export class DocumentGone extends Obstacle {
  constructor() {
    super("stale_ref", "the page navigated during the command. `oriel snapshot` shows where it is now.");
  }
}

/** For `catch`, where an element or document that has gone simply has nothing to say. */
export function unlessGone(error: unknown): undefined {
  if (!(error instanceof Obstacle && error.code === "stale_ref")) throw error;
}

type Argument<Type> = Type extends Element
  ? PageElement | ElementArgument
  : Type extends Element[]
    ? (PageElement | ElementArgument)[]
    : Type;
type Arguments<Method> = Method extends (...args: infer List) => unknown
  ? { [Index in keyof List]: Argument<List[Index]> }
  : never;
type Result<Method> = Method extends (...args: never[]) => infer Value ? Awaited<Value> : never;

/** Chrome has no codes for these, only sentences. */
const CONTEXT_GONE =
  /context was destroyed|Cannot find context|uniqueContextId not found|target navigated|No frame for given id|Frame with the given|Target closed|Session closed|Session with given id|Promise was collected|Could not find object|does not belong to the document|No node with given id/i;
/** How long an obstacle that needs an answer, such as a cookie banner, is given to leave by itself. */
const BRIEF_WAIT_MS = 500;
const RETRY_PAUSES_MS = [5, 15, 30, 50, 100];

/** One command's hold on a tab. Every wait through it ends at the deadline, or when a dialog or a crash blocks the page. */
export class Page {
  /** Set while a workflow is being recorded. */
  beforeActing?: (target: unknown, element: PageElement) => Promise<void>;

  constructor(
    readonly tab: Tab,
    readonly deadline: Deadline,
    readonly options: PageOptions = {},
  ) {}

  get session(): Session {
    return this.tab.session;
  }

  /** Where selectors and scripts start: the main frame, unless `oriel frame` chose another. */
  get frame(): Frame {
    const { chosenFrame, frames, id } = this.tab;
    if (!chosenFrame?.isDetached) return chosenFrame ?? frames.main;
    this.tab.chosenFrame = undefined;
    throw new OrielError(
      "not_found",
      `the frame chosen in ${id} is gone, so nothing was done. Commands now go to the main frame.`,
    );
  }

  /** Calls the browser on this tab's channel. Nothing is sent once the deadline has passed. */
  readonly send: CDPSession["send"] = (method, params) =>
    outsideSwap(() => this.guard(() => this.tab.cdp.send(method, params)));

  /** Starts work unless the command is over or the page is blocked, and waits for it no longer than that. */
  async guard<Value>(start: () => Promise<Value>): Promise<Value> {
    const { tab, deadline } = this;
    deadline.signal.throwIfAborted();
    tab.blocked.throwIfAborted();
    try {
      return await raceSignal(deadline.race(start()), tab.blocked);
    } catch (error) {
      if (error instanceof OrielError) throw error;
      tab.blocked.throwIfAborted();
      throw CONTEXT_GONE.test(messageOf(error)) ? new DocumentGone() : error;
    }
  }

  /** Waits for a condition on the tab's loading state, requests or events. */
  until(condition: () => boolean): Promise<void> {
    return this.guard(() => this.tab.changed.until(condition, this.deadline.signal));
  }

  /** Chrome holds back calls to a page that waits for its next document, so an answer is awaited only until then. */
  unlessLeaving<Value>(answer: Promise<Value>): Promise<Value | undefined> {
    return Promise.race([answer, this.until(() => this.tab.loading.pendingUrl !== undefined).then(ignore)]);
  }

  async worldOf(frame: Frame): Promise<World> {
    const world = frame.world ?? (await this.guard(() => World.of(frame)));
    if (!world) throw new DocumentGone();
    return world;
  }

  /** Calls an export of a page script, in the document of the first element among the arguments, or else in `frame`. */
  call<Exports, Name extends keyof Exports & string>(
    script: PageScript<Exports>,
    name: Name,
    ...args: Arguments<Exports[Name]>
  ): Promise<Result<Exports[Name]>> {
    const element = (args as unknown[]).find((arg) => arg instanceof PageElement);
    return this.callIn(element?.world ?? this.frame, script, name, ...args);
  }

  async callIn<Exports, Name extends keyof Exports & string>(
    where: Frame | World,
    script: PageScript<Exports>,
    name: Name,
    ...args: Arguments<Exports[Name]>
  ): Promise<Result<Exports[Name]>> {
    const world = where instanceof World ? where : (where.world ?? (await this.worldOf(where)));
    const { value, refused, gone } = await this.guard(() => world.invoke(script, name, args));
    const { refs } = this.session;
    if (gone) {
      const seen = refs.seenAs(gone);
      const element = seen ? describeElement({ ...seen.token, ref: seen.ref, state: "" }) : "the element";
      throw new Obstacle(
        "stale_ref",
        `${element} is gone: it was removed from the page. \`oriel snapshot\` shows what is there now.`,
      );
    }
    if (!refused) return value as Result<Exports[Name]>;
    const message = refs.publish(refused.message);
    throw refused.wait
      ? new Obstacle(refused.refusal, message, refused.wait)
      : new OrielError(refused.refusal, message);
  }

  /** The one retry loop: tries again after each obstacle, and at the deadline fails with the last one. */
  async retry<Value>(attempt: () => Promise<Value>, isWorthRetrying = (_: Obstacle): boolean => true): Promise<Value> {
    let briefSince: number | undefined;
    for (let round = 0; ; round++) {
      try {
        const value = await attempt();
        this.deadline.explain(undefined);
        return value;
      } catch (error) {
        if (!(error instanceof Obstacle && isWorthRetrying(error))) throw error;
        briefSince = error.wait === "brief" && !this.options.patient ? (briefSince ?? performance.now()) : undefined;
        if (briefSince !== undefined && performance.now() - briefSince > BRIEF_WAIT_MS) throw error;
        this.deadline.explain(() => error);
        await this.deadline.pause(RETRY_PAUSES_MS[Math.min(round, RETRY_PAUSES_MS.length - 1)] as number);
      }
    }
  }

  /** For reading: starts again if the page navigates midway, and waits for nothing else. */
  read<Value>(attempt: () => Promise<Value>): Promise<Value> {
    return this.retry(attempt, (obstacle) => obstacle instanceof DocumentGone);
  }
}
