import { z } from "zod";
import { type ClockState, pauseClock, resumeClock, stepClock } from "../browser/checks/clock.ts";
import { pinAnimations, releaseAnimations } from "../browser/pinning.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional, toggle } from "../dispatch/fields.ts";
import type { Moment } from "../injected/pin.ts";
import { OrielError } from "../protocol/errors.ts";
import { count, quote } from "../protocol/wording.ts";

const HOLDER = "seek";
const LONGEST_STEP_MS = 366 * 24 * 3_600_000;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?$/;

/** Programs give a number where a command line has text. */
const numberOrText = z.union([z.string(), z.number()]);

function parseMoment(written: string): Moment {
  const [, digits, unit] = /^(\d+(?:\.\d+)?|\.\d+)(%|ms|s|)$/.exec(written.trim()) ?? [];
  const amount = Number(digits);
  if (!(amount <= (unit === "%" ? 100 : LONGEST_STEP_MS)))
    throw new OrielError("usage", `${quote(written, 80)} is no time. Give milliseconds, such as 250, or 0% to 100%.`);
  return unit === "%" ? { percent: amount } : { ms: unit === "s" ? amount * 1000 : amount };
}

const seek = defineCommand({
  name: "seek",
  summary: "Hold every animation in the tab at one time",
  details:
    "MS counts from each animation's start, with its delay. N% is of each one's own length, or of one round if it loops. For motion that a script drives, use `clock`.",
  examples: ["seek 250", "seek 50%", "seek --resume"],
  input: z.object({
    time: positional(numberOrText.optional(), "The time to show", { hint: "MS|N%" }),
    resume: toggle("Let the animations go on from where they were"),
  }),
  effect: "acts",
  async run({ time, resume = false }, { page }) {
    if ((time === undefined) !== resume) throw new OrielError("usage", "give one of a time (250, 50%) and --resume.");
    page.tab.lastView = undefined;
    const animations = await (resume
      ? releaseAnimations(page.tab, HOLDER)
      : pinAnimations(page, HOLDER, parseMoment(String(time))));
    return { animations };
  },
  text({ animations }, { time, resume }) {
    if (resume) return animations > 0 ? `resumed ${count(animations, "animation")}` : "nothing was pinned";
    if (animations === 0) return "there is no animation to pin. `oriel clock pause` stops motion that a script drives.";
    return `pinned ${count(animations, "animation")} at ${time}${/\d$/.test(String(time)) ? " ms" : ""}`;
  },
});

function parseTime(written: string): number {
  const [, day] = ISO_TIME.exec(written) ?? [];
  // `Date` would read 30 February as a day in March.
  const isRealDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  const time = /^\d{1,15}$/.test(written) ? Number(written) : isRealDay ? Date.parse(written) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new OrielError(
    "usage",
    `${quote(written, 80)} is no time. Give one like 2030-01-31T09:00:00Z, or milliseconds since 1970.`,
  );
}

function clockText({ paused, now, earlierTimers }: ClockState): string {
  const warning = "\nTimers that this page had already set still fire. `oriel reload` puts them under the clock.";
  return `clock ${paused ? "paused at" : "running from"} ${now}${earlierTimers ? warning : ""}`;
}

const plain = { input: z.object({}), effect: "acts", text: clockText } as const;

const pause = defineCommand({
  ...plain,
  name: "clock pause",
  summary: "Stop the tab's timers, Date and requestAnimationFrame",
  details:
    "It holds in the tab's frames and later pages. Pause before `open` or `reload` to hold a page from its start.",
  examples: ["clock pause"],
  run: (_, { page }) => pauseClock(page),
});

const step = defineCommand({
  name: "clock step",
  summary: "Move the tab's clock on, firing the timers and frames that fall due, and leave it paused",
  examples: ["clock step 1000"],
  input: z.object({ ms: positional(z.number().int().min(0).max(LONGEST_STEP_MS), "How far") }),
  effect: "acts",
  timeout: "load",
  run: ({ ms }, { page }) => stepClock(page, ms),
  text: (data) => `${count(data.fired, "callback")} ran; ${clockText(data)}`,
});

const set = defineCommand({
  ...plain,
  name: "clock set",
  summary: "Pause the tab's clock at a date, firing no timers",
  examples: ["clock set 2030-01-31T09:00:00Z"],
  input: z.object({ time: positional(numberOrText, "An ISO date or time, or milliseconds since 1970") }),
  run: ({ time }, { page }) => pauseClock(page, parseTime(String(time).trim())),
});

const resume = defineCommand({
  ...plain,
  name: "clock resume",
  summary: "Let the tab's clock run on from where it stands",
  examples: ["clock resume", "clock resume --real"],
  input: z.object({ real: toggle("Go back to the real date") }),
  run: ({ real }, { page }) => resumeClock(page, real),
});

export const timeCommands = [seek, pause, step, set, resume];
