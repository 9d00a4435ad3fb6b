import type { Box } from "../protocol/markup.ts";
import { clip, count, oneLine, quote } from "../protocol/wording.ts";
import type { Cause } from "./causes.ts";
import type { Score } from "./compare.ts";
import { sizeText } from "./image.ts";

const MOST_LINES = 15;
const LONGEST_VALUE = 120;

export function placeOf(box: Box): string {
  return `${box.x},${box.y} ${sizeText(box)}`;
}

export function headlineOf({ matchPercent, regions, sizeMismatch }: Score): string {
  const headline = `${matchPercent}% match${regions.length > 0 ? `, ${count(regions.length, "region")}` : ""}`;
  if (!sizeMismatch) return headline;
  return `${headline}. The sizes differ: ${sizeText(sizeMismatch.actual)}, expected ${sizeText(sizeMismatch.expected)}. Only the overlap is scored`;
}

/** The score, then a line for each element at fault, the largest first. */
export function scoreText(score: Score): string {
  const { causes, regions } = score;
  const rows = [...Map.groupBy(causes, ({ selector }) => selector).values()].map((own) => {
    const first = own[0] as Cause;
    const region = regions.find((each) => each.causes.includes(first)) as Box;
    return { place: placeOf(region), selector: first.selector + (first.elements ? ` (${first.elements})` : ""), own };
  });
  const shown = rows.slice(0, MOST_LINES);
  const placeWidth = Math.max(...shown.map(({ place }) => place.length));
  const lines = shown.map(
    ({ place, selector, own }) => `  ${place.padEnd(placeWidth)}  ${selector}  ${own.map(changeText).join("; ")}`,
  );
  if (rows.length > shown.length)
    lines.push(`  … ${count(rows.length - shown.length, "more element")} (--json lists them)`);
  return [headlineOf(score), ...lines].join("\n");
}

function changeText({ property, actual, expected }: Cause): string {
  if (property === "presence") return actual === "absent" ? `lacks ${expected}` : `has extra ${actual}`;
  if (property !== "text" && property !== "value")
    return `${property} ${clip(oneLine(actual), LONGEST_VALUE)} → ${clip(oneLine(expected), LONGEST_VALUE)}`;
  // In long texts, start shortly before the first difference.
  let same = 0;
  while (same < actual.length && actual[same] === expected[same]) same++;
  const from = (text: string): string => quote(same > 60 ? `…${text.slice(same - 20)}` : text, LONGEST_VALUE);
  return `${property} ${from(actual)} → ${from(expected)}`;
}
