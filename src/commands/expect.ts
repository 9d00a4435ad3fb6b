import { z } from "zod";
import type { Verdict } from "../browser/checks/conditions.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, optionalTarget, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { clip, count, quote } from "../protocol/wording.ts";

const LONGEST_VALUE = 300;
const LONGEST_KEPT = 10_000;
const OF_A_TARGET = ["value", "count", "visible", "hidden", "checked", "enabled", "style"] as const;
const OF_THE_PAGE = ["text", "url", "title", "fn"] as const;

const words = (description: string, hint = "TEXT"): z.ZodOptional<z.ZodString> =>
  flag(z.string().optional(), description, { text: true, hint });

const input = z.object({
  target: optionalTarget,
  text: words("Its visible text contains this. With no target, the page's does"),
  value: words("The field holds exactly this"),
  count: flag(z.number().int().min(0).optional(), "The target has this many matches, hidden ones too", { hint: "N" }),
  visible: toggle("It is visible. This is the default"),
  hidden: toggle("It is hidden, or not there"),
  checked: toggle("It is checked; --checked=false for the opposite"),
  enabled: toggle("It is enabled; --enabled=false for the opposite"),
  style: flag(z.array(z.string()).min(1).optional(), "Its computed style; may be repeated", { hint: "PROP=VALUE" }),
  url: flag(z.string().min(1).optional(), "The address matches", { hint: "GLOB" }),
  title: words("The title contains this"),
  fn: words("This script gives a truthy value", "JS"),
  noErrors: toggle("The page has had no uncaught error since it loaded"),
  exact: toggle("The text, title or address is all of it, not a part"),
});

function refuseMisuse(wanted: z.output<typeof input>): void {
  const stray = wanted.target === undefined && OF_A_TARGET.find((key) => wanted[key] !== undefined);
  if (stray) throw new OrielError("usage", `--${stray} needs a TARGET: \`oriel expect @e3 --${stray} …\`.`);
  if (wanted.visible !== undefined && wanted.visible === wanted.hidden)
    throw new OrielError("usage", "--visible and --hidden contradict each other. Give one.");
  if (wanted.target === undefined && !wanted.noErrors && OF_THE_PAGE.every((key) => wanted[key] === undefined))
    throw new OrielError("usage", "say what to expect: a TARGET, --text, --url, --title, --fn or --no-errors.");
}

function written(value: unknown): string {
  return typeof value === "string" ? quote(value, LONGEST_VALUE) : clip(JSON.stringify(value), LONGEST_VALUE);
}

function claimOf({ check, expected }: Verdict): string {
  if (check === "errors") return "no errors";
  if (check === "fn") return "a truthy value";
  return typeof expected === "boolean" ? `${expected ? "" : "not "}${check}` : `${check} ${written(expected)}`;
}

function findingOf({ check, actual, problem }: Verdict): string {
  if (problem) return problem;
  if (check === "errors" && Array.isArray(actual))
    return `there ${actual.length === 1 ? "is" : "are"} ${count(actual.length, "error")}: ${written(actual[0])}. \`oriel errors\` has the details.`;
  if (check === "fn") return `it gives ${written(actual)}.`;
  if (check === "hidden") return "it is visible.";
  return `it is ${typeof actual === "boolean" ? `${actual ? "" : "not "}${check}` : written(actual)}.`;
}

/** `expected` and `actual` are those of the first miss, or else of the first check. */
function toData(verdicts: Verdict[]): { pass: boolean; expected: unknown; actual: unknown; checks: Verdict[] } {
  const checks = verdicts.map((each) =>
    typeof each.actual === "string" ? { ...each, actual: clip(each.actual, LONGEST_KEPT) } : each,
  );
  const { pass, expected, actual } = checks.find((each) => !each.pass) ?? (checks[0] as Verdict);
  return { pass, expected, actual, checks };
}

const expect = defineCommand({
  name: "expect",
  summary: "Check a fact about an element or the page, and fail if it does not come true",
  details: "It looks again until all the conditions hold at once, for 10 s or `--timeout`. A miss exits with 1.",
  examples: [
    "expect '#total' --text '$18'",
    "expect .spinner --hidden",
    "expect li --count 3",
    "expect h1 --style font-size=48px --style color=#0a2540",
    "expect --url '**/dashboard' --no-errors",
  ],
  input,
  effect: "reads",
  queue: "turn",
  async run(wanted, { page }) {
    refuseMisuse(wanted);
    const { pollUntilMet } = await import("../browser/checks/polling.ts");
    const miss = (verdicts: Verdict[]): OrielError => {
      const lines = verdicts
        .filter(({ pass }) => !pass)
        .map((each) => `expected ${claimOf(each)}, but ${findingOf(each)}`);
      return new OrielError("check_failed", lines.join("\n"), toData(verdicts));
    };
    return toData(await pollUntilMet(page, wanted, miss));
  },
  text: ({ checks }) =>
    `pass: ${checks.map((each) => claimOf(each) + (each.problem ? " (nothing matches)" : "")).join(", ")}`,
});

export const expectCommands = [expect];
