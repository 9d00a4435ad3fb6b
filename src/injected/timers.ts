// Runs in the page's own world, for the length of one action, to learn which timers the action starts.

import { yieldToPage } from "./core/tasks.ts";

const LONGEST_TIMER_MS = 500;
/** A callback that has rescheduled itself this often is a clock or a poll, and will not end. */
const MOST_REPEATS = 3;
/** Unless it is writing styles from frame to frame: a script's fade or slide gets this long. */
const LONGEST_ANIMATION_MS = 700;

interface Scheduled {
  /** The source of each callback that led to this one, and its own. */
  lineage: string[];
  /** It descends from an event. Others may follow a response, or come from a timer that was already there. */
  isCaused: boolean;
  /** When it, or the run of frames that it is part of, was first scheduled. */
  since: number;
  /** It is a clock or a poll, or was started by one. */
  isEndless: boolean;
}

export interface Tracker {
  /** Resolves when the action's timers have fired, with whether there were any to wait for. */
  idle(alsoUnattributed: boolean): Promise<boolean>;
  stop(): void;
}

export function track(): Tracker {
  const native = { setTimeout, clearTimeout, requestAnimationFrame, cancelAnimationFrame };
  const pending = new Map<string, Scheduled>();
  let running: Scheduled | undefined;
  let onFired: (() => void) | undefined;
  let isStopped = false;
  let hasRestyled = false;
  const styleObserver = new MutationObserver(() => {
    hasRestyled = true;
  });

  /** Whether a loop of frames has written a style since this was last asked. */
  const isAnimating = ({ isCaused, since }: Scheduled): boolean => {
    const answer = hasRestyled && isCaused && performance.now() - since < LONGEST_ANIMATION_MS;
    hasRestyled = false;
    return answer;
  };

  const watch = <Id>(kind: string, callback: unknown, schedule: (callback: unknown) => Id): Id => {
    if (isStopped || typeof callback !== "function") return schedule(callback);
    const source = Function.prototype.toString.call(callback);
    let ancestors = running?.lineage ?? [];
    const repeats = ancestors.filter((each) => each === source).length;
    if (kind === "frame" && repeats === 1 && running?.isCaused)
      styleObserver.observe(document, { subtree: true, attributeFilter: ["style"] });
    let isEndless = running?.isEndless === true;
    if (repeats >= MOST_REPEATS) {
      isEndless = kind !== "frame" || !running || !isAnimating(running);
      ancestors = [];
    }

    const scheduled = {
      isEndless,
      lineage: isEndless ? [] : [...ancestors, source],
      isCaused: running?.isCaused ?? window.event !== undefined,
      since: (kind === "frame" ? running?.since : undefined) ?? performance.now(),
    };
    const id = schedule(function (this: unknown, ...args: unknown[]) {
      running = scheduled;
      try {
        return callback.apply(this, args);
      } finally {
        // Code that awaits this timer runs in the microtasks after it, and is still its descendant.
        void afterMicrotasks().then(() => {
          if (running === scheduled) running = undefined;
          forget(`${kind}${id}`);
        });
      }
    });
    if (!isEndless) pending.set(`${kind}${id}`, scheduled);
    return id;
  };

  const forget = (key: string): void => {
    if (pending.delete(key)) onFired?.();
  };

  const patched = {
    setTimeout: (callback: unknown, delay?: number, ...args: unknown[]): unknown => {
      const schedule = (run: unknown): unknown => Reflect.apply(native.setTimeout, window, [run, delay, ...args]);
      return Number(delay) > LONGEST_TIMER_MS ? schedule(callback) : watch("timer", callback, schedule);
    },
    clearTimeout: (id: number): void => {
      native.clearTimeout.call(window, id);
      forget(`timer${id}`);
    },
    requestAnimationFrame: (callback: unknown): number =>
      watch("frame", callback, (run) => native.requestAnimationFrame.call(window, run as FrameRequestCallback)),
    cancelAnimationFrame: (id: number): void => {
      native.cancelAnimationFrame.call(window, id);
      forget(`frame${id}`);
    },
  };
  // A fake clock's timers do not fire by themselves, so there would be no end to waiting for them.
  if (!("clock" in native.setTimeout)) Object.assign(window, patched);

  return {
    async idle(alsoUnattributed) {
      const isBusy = (): boolean =>
        !isStopped && [...pending.values()].some(({ isCaused }) => isCaused || alsoUnattributed);
      await yieldToPage();
      const wasBusy = isBusy();
      while (isBusy()) {
        await new Promise<void>((resolve) => {
          onFired = resolve;
        });
        await yieldToPage();
      }
      return wasBusy;
    },
    stop() {
      isStopped = true;
      styleObserver.disconnect();
      onFired?.();
      for (const name of Object.keys(native) as (keyof typeof native)[]) {
        if (window[name] === patched[name]) Object.assign(window, { [name]: native[name] });
      }
    },
  };
}

async function afterMicrotasks(): Promise<void> {
  for (let turn = 0; turn < 10; turn++) await undefined;
}
