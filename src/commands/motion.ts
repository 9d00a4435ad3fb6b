import { z } from "zod";
import { find } from "../browser/find.ts";
import { Page } from "../browser/page.ts";
import { defineCommand, type TabContext } from "../dispatch/command.ts";
import { flag, targetFlag } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Motion } from "../protocol/motion.ts";
import { clip, count, oneLine } from "../protocol/wording.ts";
import type { Difference } from "../vision/motions.ts";

const LONGEST_OBSERVATION_MS = 60_000;
/** Some still frames before a click show that the motion began with it. */
const LEAD_IN_MS = 200;
const LONGEST_KEYFRAMES = 200;

const input = z.object({
  selector: targetFlag("Only this element and what is in it", { short: "s", aliases: ["scope"] }),
  observe: flag(
    z.number().int().min(100).max(LONGEST_OBSERVATION_MS).optional(),
    "Also watch for this long what scripts move",
    { hint: "MS" },
  ),
  click: targetFlag("With --observe: click this once the watching has begun", {}),
  other: flag(z.string().min(1).optional(), "List only what differs from this tab, the reference", { hint: "TAB" }),
});

async function readMotion(
  page: Page,
  { selector, observe, click }: z.output<typeof input>,
  context: TabContext,
): Promise<Motion[]> {
  const { declaredMotion, observeMotion } = await import("../browser/checks/motion.ts");
  const scope = selector ? await find(page, selector) : undefined;
  if (!observe) return declaredMotion(page, scope);
  page.deadline.extend(observe + LEAD_IN_MS);
  const finish = await observeMotion(page, scope, context.notes);
  if (click) await clickIn(page, click, context);
  await page.guard(() => page.deadline.pause(observe));
  return [...(await finish()), ...(await declaredMotion(page, scope))];
}

async function clickIn(
  { tab, deadline }: Page,
  target: string,
  { host, registry, caller, sessionName }: TabContext,
): Promise<void> {
  await deadline.pause(LEAD_IN_MS);
  const globals = { session: sessionName, tab: tab.id, settle: 0, quiet: true };
  const { command } = registry.match(["click"]);
  const { error } = await host.execute({ command, input: { target }, globals }, { ...caller, signal: deadline.signal });
  if (error) throw new OrielError(error.code, error.message);
}

function keyframesText(keyframes: Motion["keyframes"]): string {
  const steps = keyframes.map(({ offset, ...styles }) => {
    const place = offset === 0 || offset === 1 ? "" : `${Number((Number(offset) * 100).toFixed(2))}% `;
    return (
      place +
      Object.entries(styles)
        .map(([name, value]) => `${name} ${value}`)
        .join("; ")
    );
  });
  return clip(steps.join(" → "), LONGEST_KEYFRAMES);
}

function motionText(motion: Motion): string {
  const { kind, name, state, duration, delay, easing, iterations, direction, keyframes, pxPerSecond } = motion;
  const facts = [
    duration === null ? kind === "observed" && "start or end not seen" : `${duration}ms`,
    easing === "unknown" ? "unknown easing" : easing,
    delay !== 0 && `after ${delay}ms`,
    iterations === "infinite" ? iterations : iterations !== null && iterations !== 1 && `${iterations} times`,
    direction !== "normal" && direction,
    pxPerSecond !== null && `${pxPerSecond} px/s`,
    state !== "running" && state,
    motion.frame && `in frame ${clip(motion.frame, 80)}`,
  ];
  const subject = `${motion.selector}${motion.count > 1 ? ` ×${motion.count}` : ""}`;
  return oneLine(
    `${subject} ${kind} ${name}: ${facts.filter(Boolean).join(", ")}${keyframes.length > 0 ? ` | ${keyframesText(keyframes)}` : ""}`,
  );
}

function differenceText({ selector, name, property, actual, expected }: Difference, other?: string): string {
  if (property === "presence") return oneLine(`${selector} ${name}: ${actual ? "only here" : `only in ${other}`}`);
  const shown = (value: unknown): string => (Array.isArray(value) ? `(${keyframesText(value)})` : `${value ?? "none"}`);
  return oneLine(`${selector} ${name}: ${property} ${shown(actual)} → ${shown(expected)}`);
}

const motion = defineCommand({
  name: "motion",
  summary: "List the page's animations and transitions as numbers",
  details:
    "Transitions that are only declared and animations that have ended are listed too. `--observe` fits a speed, a duration and an easing to what scripts move.",
  examples: [
    "motion",
    "motion -s .hero",
    "motion --observe 2000",
    "motion --observe 1000 --click '#menu'",
    "motion --other design",
  ],
  input,
  effect: "reads",
  timeout: "load",
  queue: "turn",
  async run(options, context): Promise<{ animations: Motion[]; differences?: Difference[] }> {
    const { page, session, deadline } = context;
    if (options.click && !options.observe) throw new OrielError("usage", "--click needs --observe MS.");
    if (!options.other) return { animations: await readMotion(page, options, context) };
    const other = new Page(await session.tabFor(options.other), deadline, page.options);
    if (other.tab === page.tab)
      throw new OrielError(
        "usage",
        `${page.tab.id} is the tab itself. Name another with --other, or choose this one with --tab.`,
      );
    const [animations, expected] = await Promise.all([
      readMotion(page, options, context),
      readMotion(other, options, context),
    ]);
    const { compareMotions } = await import("../vision/motions.ts");
    return { animations, differences: compareMotions(animations, expected) };
  },
  text({ animations, differences }, { observe, other }) {
    if (differences?.length === 0) return `no difference in ${count(animations.length, "animation")}`;
    if (differences)
      return [
        `${count(differences.length, "difference")}, here → ${other}`,
        ...differences.map((each) => differenceText(each, other)),
      ].join("\n");
    const hint = observe
      ? `no script moved anything in ${observe} ms`
      : "no animations or transitions. `oriel motion --observe 2000` watches what scripts move.";
    const needsHint = observe ? animations.every(({ kind }) => kind !== "observed") : animations.length === 0;
    return [...(needsHint ? [hint] : []), ...animations.map(motionText)].join("\n");
  },
});

export const motionCommands = [motion];
