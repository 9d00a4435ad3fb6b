import { AsyncLocalStorage } from "node:async_hooks";
import { within } from "../protocol/deadline.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Vault } from "./vault.ts";

/** Commands end at the step's deadline by themselves, and their errors say more than ours. */
const EXPLANATION_MS = 500;
const CANCEL_MS = 5000;

const scopes = new AsyncLocalStorage<Scope>();

/** What went wrong, and the places in the source that led to it, innermost first. */
export interface Fault {
  thrown: unknown;
  step?: string;
  traces: Error[];
}

/** One try of a step, or a whole run. Once it has stopped, its code never gets past its next command. */
export class Scope {
  fault?: Fault;
  private readonly controller = new AbortController();
  private readonly stopped = Promise.withResolvers<undefined>();
  private readonly pending = new Set<Promise<unknown>>();
  private readonly endsAt: number;
  readonly signal: AbortSignal;

  constructor(
    readonly vault: Vault,
    readonly parent?: Scope,
    readonly step?: { name: string; trace: Error; timeout?: number },
  ) {
    this.endsAt = Math.min(parent?.endsAt ?? Infinity, performance.now() + (step?.timeout ?? Infinity));
    this.signal = parent ? AbortSignal.any([parent.signal, this.controller.signal]) : this.controller.signal;
  }

  /** The scope of the workflow code that is running now. */
  static get current(): Scope | undefined {
    return scopes.getStore();
  }

  get remaining(): number {
    return this.endsAt - performance.now();
  }

  /** Runs the body, and returns only when nothing that it started is under way. Look at `fault` afterwards. */
  async run<Value>(body: () => Value | Promise<Value>): Promise<Value | undefined> {
    const stop = (): void => this.stopped.resolve(undefined);
    this.signal.addEventListener("abort", stop);
    const timeout = this.step?.timeout;
    const timer = timeout === undefined ? undefined : setTimeout(() => this.expire(timeout), timeout);
    const finished = scopes.run(this, () => this.finish(body)).catch((thrown: unknown) => this.fail(thrown));
    const value = await Promise.race([finished, this.stopped.promise]);
    clearTimeout(timer);
    this.signal.removeEventListener("abort", stop);
    this.controller.abort();
    if (this.pending.size > 0) await within(CANCEL_MS, Promise.allSettled(this.pending));
    return value;
  }

  /** Starts a command or an inner step. If the scope has stopped, by now or by its end, the result never comes. */
  start<Value>(work: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.signal.aborted) return;
      if (this.remaining <= 0) return;
      const deliver = (settle: () => void): void => {
        this.pending.delete(tracked);
        if (!this.signal.aborted) settle();
      };
      const tracked: Promise<unknown> = work().then(
        (value) => deliver(() => resolve(value)),
        (thrown: unknown) => {
          if (thrown instanceof Error) owners.set(thrown, this);
          if (this.remaining <= 0) this.fail(thrown);
          deliver(() => reject(thrown));
        },
      );
      this.pending.add(tracked);
    });
  }

  fail(thrown: unknown): undefined {
    const traces = [thrown instanceof CommandError ? thrown.trace : thrown, this.step?.trace];
    this.adopt({ thrown, step: this.step?.name, traces: traces.filter((trace) => trace instanceof Error) });
  }

  adopt(fault: Fault): void {
    if (this.signal.aborted) return;
    this.fault = fault;
    this.controller.abort(fault.thrown);
  }

  /** A command that was not awaited still counts: it is waited for, and its failure is this scope's. */
  private async finish<Value>(body: () => Value | Promise<Value>): Promise<Value> {
    const value = await body();
    do {
      await Promise.allSettled(this.pending);
      await new Promise(setImmediate);
    } while (this.pending.size > 0);
    return value;
  }

  private async expire(timeout: number): Promise<void> {
    await within(EXPLANATION_MS, Promise.allSettled(this.pending));
    this.fail(new OrielError("timeout", `the step did not finish within ${timeout} ms, and was stopped.`));
  }
}

const owners = new WeakMap<object, Scope>();

/** The scope that an error which nothing caught came from, if that can be known. */
export function ownerOf(thrown: unknown): Scope | undefined {
  return (thrown instanceof Error && owners.get(thrown)) || Scope.current;
}

/** A command's failure, with the place where the workflow called it. */
export class CommandError extends OrielError {
  constructor(
    { code, message, data }: OrielError,
    readonly trace: Error,
  ) {
    super(code, message, data);
  }
}
