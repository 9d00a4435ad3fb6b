import { count, head } from "../protocol/wording.ts";
import type { Globals } from "./globals.ts";

const DEFAULT_BUDGET = 10_000;

/** A key of `data` for the reply's text, where that is cut to the budget and the data is whole. JSON leaves it out. */
export const SHOWN = Symbol("shown");

export function budgetOf({ maxOutput = DEFAULT_BUDGET }: Globals): number {
  return maxOutput === 0 ? Number.POSITIVE_INFINITY : maxOutput;
}

/** Cuts text at the end of a line, or else of a word, and says what is left out. */
export function fitText(text: string, budget: number): string {
  if (text.length <= budget) return text;
  const kept = head(text, budget);
  const boundary = [kept.lastIndexOf("\n"), kept.lastIndexOf(" ")].find((index) => index > budget / 2) ?? kept.length;
  return `${kept.slice(0, boundary)}\n… ${count(text.length - boundary, "more character")} (--max-output 0 shows all)`;
}

/** A copy of JSON data with each of its strings changed. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === "string") return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as Value;
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as Value;
}
