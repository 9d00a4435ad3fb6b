import clockSource from "page-script:clock";
import type { Clock, Setting } from "../../injected/clock.ts";
import { ignore, OrielError } from "../../protocol/errors.ts";
import { count } from "../../protocol/wording.ts";
import { inEveryDocument } from "../documents.ts";
import { type Feature, stateFor, type Target } from "../feature.ts";
import type { Frame } from "../frames.ts";
import { isDocument } from "../network/targets.ts";
import type { Page } from "../page.ts";
import type { Tab } from "../tab.ts";

const CLOCK = 'globalThis[Symbol.for("oriel.clock")]';
/** Kept back from the deadline, to say how far a step got. */
const REPLY_MS = 500;

interface TabClock {
  /** What new documents start with. Nothing for the real time. */
  setting?: Setting;
  /** A date was chosen, which then outlasts `resume` and a reload. */
  wasSet?: boolean;
  /** The tab's document that was running before its clock was there. */
  lateDocument?: number;
}

const clockOf = stateFor((_: Tab): TabClock => ({}));
const scriptOf = stateFor((_: Target): { identifier?: Promise<string | undefined> } => ({}));

export interface ClockState {
  paused: boolean;
  now: string;
  /** The page was running before the clock, so timers that it had set by then are not held. */
  earlierTimers: boolean;
}

export const clock: Feature = {
  targetAttached: (target) => (target.tab && clockOf(target.tab).setting ? renewScript(target) : undefined),
};

/** Stops the tab's clock, where it is or at a time. */
export async function pauseClock(page: Page, at?: number): Promise<ClockState> {
  const { tab } = page;
  const state = clockOf(tab);
  const isLate = await page.read(() => inPage(page, tab.frames.main, `!${CLOCK} && document.scripts.length > 0`));
  if (isLate) state.lateDocument = tab.loading.documents;
  const now = at ?? (await page.read(() => callClock(page, tab.frames.main, "apply")));
  state.wasSet ||= at !== undefined;
  return setEverywhere(page, { now });
}

export async function stepClock(page: Page, ms: number): Promise<ClockState & { fired: number }> {
  const startedAt = Date.parse((await pauseClock(page)).now);
  const budget = Math.max(page.deadline.remaining - REPLY_MS, page.deadline.remaining / 2);
  const { documents } = page.tab.loading;
  // A timer may leave the page. The next one must not be stepped as well.
  const steps = await inEveryDocument(
    page,
    async ({ frame }) =>
      page.tab.loading.documents === documents ? callClock(page, frame, "step", ms, budget) : { stepped: ms, fired: 0 },
    { visitMs: budget },
  );
  const stepped = Math.min(...steps.map((step) => step.stepped));
  const state = await setEverywhere(page, { now: startedAt + stepped });
  const data = { ...state, fired: steps.reduce((sum, { fired }) => sum + fired, 0) };
  if (stepped === ms) return data;
  throw new OrielError(
    "timeout",
    `the page's timers took so long that the clock moved only ${count(stepped, "ms", "ms")}, to ${state.now}. Allow longer with --timeout, or jump with \`oriel clock set\`, which fires no timers.`,
    data,
  );
}

/** Lets the clock run on from where it stands, or with `toRealTime` from the real time. */
export async function resumeClock(page: Page, toRealTime = false): Promise<ClockState> {
  const state = clockOf(page.tab);
  const { setting } = state;
  if (toRealTime) state.wasSet = false;
  const isPresent = await page.read(() => inPage(page, page.tab.frames.main, `Boolean(${CLOCK})`));
  if (!isPresent && !setting) return { paused: false, now: new Date().toISOString(), earlierTimers: false };
  const now = toRealTime ? Date.now() : Number(await page.read(() => inPage(page, page.tab.frames.main, "Date.now()")));
  return setEverywhere(page, { offset: toRealTime ? 0 : now - Date.now() });
}

async function setEverywhere(page: Page, setting: Setting): Promise<ClockState> {
  const { tab, session } = page;
  const state = clockOf(tab);
  const paused = "now" in setting;
  state.setting = paused || state.wasSet ? setting : undefined;
  tab.lastView = undefined;
  const targets = [...session.targets].filter((target) => target.tab === tab);
  await page.guard(() =>
    Promise.all(targets.map((target) => (target.type === "page" ? renewScript(target) : void renewScript(target)))),
  );
  await inEveryDocument(page, ({ frame }) => callClock(page, frame, "apply", setting));
  const now = new Date(paused ? setting.now : Date.now() + setting.offset).toISOString();
  return { paused, now, earlierTimers: paused && state.lateDocument === tab.loading.documents };
}

/** Makes the target's next documents start with the tab's clock. */
function renewScript(target: Target): Promise<unknown> | undefined {
  const { cdp, tab } = target;
  if (!tab || !isDocument(target)) return undefined;
  const { setting } = clockOf(tab);
  const script = scriptOf(target);
  const removed = script.identifier?.then((identifier) =>
    identifier ? cdp.send("Page.removeScriptToEvaluateOnNewDocument", { identifier }).catch(ignore) : undefined,
  );
  const source = `void (${CLOCK} ??= (${clockSource}).install(${JSON.stringify(setting)}))`;
  script.identifier =
    setting &&
    cdp.send("Page.addScriptToEvaluateOnNewDocument", { source }).then(({ identifier }) => identifier, ignore);
  return Promise.all([removed, script.identifier]);
}

function callClock<Name extends keyof Clock>(
  page: Page,
  frame: Frame,
  name: Name,
  ...args: Parameters<Clock[Name]>
): Promise<Awaited<ReturnType<Clock[Name]>>> {
  const call = `(${CLOCK} ??= (${clockSource}).install()).${name}(...${JSON.stringify(args)})`;
  return inPage(page, frame, call) as Promise<Awaited<ReturnType<Clock[Name]>>>;
}

async function inPage(page: Page, frame: Frame, expression: string): Promise<unknown> {
  const request = { expression, uniqueContextId: frame.pageContext, awaitPromise: true, returnByValue: true };
  // A sandboxed frame that runs no scripts has no world of its own, and no clock to stop.
  if (frame.parent && !frame.pageContext) return undefined;
  const { result, exceptionDetails } = await page.guard(() => frame.cdp.send("Runtime.evaluate", request));
  if (exceptionDetails)
    throw new OrielError(
      "eval_error",
      `the page does not let its clock be replaced: ${exceptionDetails.exception?.description?.split("\n")[0]}`,
    );
  return result.value;
}
