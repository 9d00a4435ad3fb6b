// Runs in the page's own world, and puts its timers, frames and dates under a clock that can be stopped.

import { yieldToPage } from "./core/tasks.ts";

/** A stopped clock shows `now`. A running one is `offset` ms ahead of the real time. */
export type Setting = { now: number } | { offset: number };

interface Scheduled {
  id: number;
  kind: "timeout" | "interval" | "frame";
  callback: (time: number) => void;
  /** On the scale of `performance.now()`. */
  due: number;
  delay: number;
  /** How many timers led to it. */
  depth: number;
  /** Ends the real timer that stands for it while the clock runs. */
  disarm?: () => void;
}

export interface Clock {
  /** Stops the clock where it is, or sets it. Returns its time. */
  apply(setting?: Setting): Promise<number>;
  /** Moves a stopped clock on, firing what falls due, for at most `budgetMs` of real time. */
  step(ms: number, budgetMs: number): Promise<{ stepped: number; fired: number }>;
}

const FRAME_MS = 16;
/** Far from the ids of real timers, which the page may still hold. */
const FIRST_ID = 2 ** 30;
/** As in browsers, so that a chain of zero delays cannot stop time. */
const NESTED = { depth: 5, leastDelay: 4 };
const THROTTLED_FRAME_MS = 100;

/** `first` is the setting of a document that is born under the clock. */
export function install(first?: Setting): Clock {
  const real = {
    setTimeout: setTimeout.bind(window),
    clearTimeout: clearTimeout.bind(window),
    requestFrame: requestAnimationFrame.bind(window),
    cancelFrame: cancelAnimationFrame.bind(window),
    elapsed: performance.now.bind(performance),
    now: Date.now,
  };
  const byId = new Map<number, Scheduled>();
  /** While stopped: what is scheduled, the next one last. Cleared timers stay until their turn. */
  let queue: Scheduled[] = [];
  let stoppedAt = first && "now" in first ? 0 : undefined;
  let skew = 0;
  let setting = first ?? { offset: 0 };
  let [lastId, depth] = [FIRST_ID, 0];

  const elapsed = (): number => stoppedAt ?? real.elapsed() + skew;
  const now = (): number => ("now" in setting ? setting.now : real.now() + setting.offset);

  function arm(timer: Scheduled): void {
    if (stoppedAt !== undefined) {
      if (timer.kind === "frame") timer.due = (Math.floor(stoppedAt / FRAME_MS) + 1) * FRAME_MS;
      queue.splice(queue.findLastIndex(({ due }) => due > timer.due) + 1, 0, timer);
    } else if (timer.kind === "frame") {
      const id = real.requestFrame((time) => fire(timer, time + skew));
      timer.disarm = () => real.cancelFrame(id);
    } else {
      const id = real.setTimeout(() => fire(timer, elapsed()), Math.ceil(timer.due - elapsed()));
      timer.disarm = () => real.clearTimeout(id);
    }
  }

  function fire(timer: Scheduled, time: number): void {
    if (timer.kind === "interval") {
      timer.due = Math.max(timer.due + Math.max(timer.delay, NESTED.leastDelay), time);
      arm(timer);
    } else byId.delete(timer.id);
    depth = timer.depth;
    try {
      timer.callback(time);
    } catch (error) {
      reportError(error);
    }
    if (stoppedAt === undefined) depth = 0;
  }

  function schedule(kind: Scheduled["kind"], callback: Scheduled["callback"], wanted: unknown = 0): number {
    const delay = Math.max(Number(wanted) | 0, depth > NESTED.depth ? NESTED.leastDelay : 0);
    const timer = {
      id: ++lastId,
      kind,
      callback,
      delay,
      due: elapsed() + delay,
      depth: kind === "frame" ? 0 : depth + 1,
    };
    byId.set(timer.id, timer);
    arm(timer);
    return timer.id;
  }

  const setter =
    (kind: Scheduled["kind"]) =>
    (handler: unknown, delay?: number, ...args: unknown[]): number =>
      schedule(
        kind,
        () => Reflect.apply(typeof handler === "function" ? handler : Function(String(handler)), window, args),
        delay,
      );
  const clearer = (clearReal: (id: number) => void) => (id: number) => {
    byId.get(Number(id))?.disarm?.();
    if (!byId.delete(Number(id))) clearReal(id);
  };
  const timers = {
    setTimeout: setter("timeout"),
    setInterval: setter("interval"),
    requestAnimationFrame: (callback: FrameRequestCallback) => schedule("frame", callback),
    clearTimeout: clearer(real.clearTimeout),
    clearInterval: clearer(real.clearTimeout),
    cancelAnimationFrame: clearer(real.cancelFrame),
  };
  Object.assign(window, timers);
  performance.now = elapsed;
  replaceDates(now);

  /** The mark tells an action not to wait for timers. */
  function markStopped(): void {
    if (stoppedAt === undefined) Reflect.deleteProperty(timers.setTimeout, "clock");
    else Object.assign(timers.setTimeout, { clock: true });
  }
  markStopped();

  return {
    async apply(wanted) {
      const stops = !wanted || "now" in wanted;
      // A loop of frames that began before the clock comes under it as it asks for its next one.
      if (stops && stoppedAt === undefined)
        await new Promise((resolve) => [real.requestFrame(resolve), real.setTimeout(resolve, THROTTLED_FRAME_MS)]);
      setting = wanted ?? { now: now() };
      if (stops === (stoppedAt !== undefined)) return now();
      if (!stops) skew = elapsed() - real.elapsed();
      stoppedAt = stops ? Math.ceil(elapsed()) : undefined;
      queue = [];
      for (const timer of byId.values()) {
        timer.disarm?.();
        arm(timer);
      }
      markStopped();
      return now();
    },
    async step(ms, budgetMs) {
      const [start, startedAt, givesUpAt] = [elapsed(), now(), real.elapsed() + budgetMs];
      const moveTo = (time: number): void => {
        stoppedAt = Math.max(time, elapsed());
        setting = { now: startedAt + Math.floor(stoppedAt - start) };
      };
      let fired = 0;
      for (let timer = queue.at(-1); timer && timer.due <= start + ms; timer = queue.at(-1)) {
        if (real.elapsed() > givesUpAt) return { stepped: Math.floor(elapsed() - start), fired };
        queue.pop();
        if (!byId.has(timer.id)) continue;
        moveTo(timer.due);
        fire(timer, elapsed());
        fired++;
        // Code that awaits this timer, and a framework's render, may set the next one.
        await yieldToPage();
        depth = 0;
      }
      moveTo(start + ms);
      return { stepped: ms, fired };
    },
  };
}

/** Every way in which a page learns the date. */
function replaceDates(now: () => number): void {
  const RealDate = Date;
  RealDate.now = now;
  window.Date = new Proxy(RealDate, {
    construct: (_, args, newTarget) => Reflect.construct(RealDate, args.length > 0 ? args : [now()], newTarget),
    apply: () => new RealDate(now()).toString(),
  });
  RealDate.prototype.constructor = window.Date;

  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const realFormat = Object.getOwnPropertyDescriptor(formats, "format")?.get;
  formats.formatToParts = function (this: Intl.DateTimeFormat, date: Date | number = now()) {
    return formatToParts.call(this, date);
  } as typeof formatToParts;
  Object.defineProperty(formats, "format", {
    get() {
      const format = realFormat?.call(this);
      return (date = now()) => format(date);
    },
  });

  if (typeof Temporal === "undefined") return;
  const instant = (): Temporal.Instant => Temporal.Instant.fromEpochMilliseconds(now());
  const zoned = (zone = Temporal.Now.timeZoneId()): Temporal.ZonedDateTime => instant().toZonedDateTimeISO(zone);
  Object.assign(Temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone?: string) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone?: string) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone?: string) => zoned(zone).toPlainTime(),
  });
}
