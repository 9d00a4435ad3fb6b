import { OrielError } from "./errors.ts";

/** setTimeout fires at once past this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The one clock of a command. Every await is raced against it, so nothing hangs. */
export class Deadline {
  private readonly controller = new AbortController();
  private endsAt = performance.now();
  private timer?: Timer;
  explanation?: () => OrielError;
  private readonly cancel = (): void => this.abort(new OrielError("cancelled", "the caller cancelled the command."));

  constructor(
    readonly ms: number,
    private readonly caller?: AbortSignal,
  ) {
    this.extend(ms);
    if (caller?.aborted) this.cancel();
    caller?.addEventListener("abort", this.cancel);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get remaining(): number {
    return Math.max(0, this.endsAt - performance.now());
  }

  /** Adds time that the caller asked to have spent, such as a pause. */
  extend(ms: number): void {
    this.endsAt += ms;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.abort(this.timeoutError()), Math.min(this.remaining, LONGEST_TIMER_MS));
  }

  /** Sets the error to fail with if time runs out from here on, such as what was seen last. */
  explain(explanation: (() => OrielError) | undefined): void {
    this.explanation = explanation;
  }

  race<Result>(work: Promise<Result>): Promise<Result> {
    return raceSignal(work, this.signal);
  }

  pause(ms: number): Promise<void> {
    return this.race(Bun.sleep(Math.max(0, Math.min(ms, this.remaining + 1))));
  }

  abort(reason: OrielError): void {
    this.controller.abort(reason);
  }

  /** Ends the command. Work that it left running fails at its next await. */
  dispose(): void {
    clearTimeout(this.timer);
    this.caller?.removeEventListener("abort", this.cancel);
    this.abort(FINISHED);
  }

  private timeoutError(): OrielError {
    return (
      this.explanation?.() ??
      new OrielError(
        "timeout",
        `the page did not answer within ${this.ms} ms. Allow longer with --timeout, or end a hung tab with \`oriel tab close\`.`,
      )
    );
  }
}

const FINISHED = new OrielError("cancelled", "the command has ended.");

export function raceSignal<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** The work's result, or nothing if it takes longer than `ms`. The work is not stopped. */
export function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), Math.min(Math.max(0, ms), LONGEST_TIMER_MS));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
