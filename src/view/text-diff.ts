import { replaceTokens } from "../protocol/markup.ts";
import { compareViews, withoutFocus } from "./changes.ts";
import { describeElement } from "./refs.ts";

// Two views as text, where neither refs nor the focus count as a difference.

export interface TextDiff {
  diff: string;
  additions: number;
  removals: number;
  changed: boolean;
}

const FOLD = /^… .*\(oriel snapshot\b|more characters? in this line; --all|^… .*--max-output 0 shows all/;

export function withoutRefs(line: string): string {
  return replaceTokens(line, ({ role, name, state, wraps }) =>
    describeElement({ ref: "", role, name: wraps ? "" : name, state: withoutFocus(state).trimStart() }),
  ).trimEnd();
}

/** The lines of a snapshot that was printed. Nothing if a part of it was folded away. */
export function linesOfPrinted(text: string): string[] | undefined {
  const lines = text
    .replaceAll("\u00a0", " ")
    .split(/\r\n?|\n/)
    .map((line) =>
      line
        .replace(/(?<!\\)\[e\d+ ((?:"(?:[^"\\]|\\.)*"|[^"\]])*)\]/g, (_, inside: string) => `[${withoutFocus(inside)}]`)
        .trimEnd(),
    )
    .filter((line) => line !== "" && !/^\((?:no controls|nothing visible)\)$/.test(line));
  return lines.some((line) => FOLD.test(line)) ? undefined : lines;
}

/** Lines that went ("-"), came ("+") or moved ("~"), under the nearest heading. `show` writes a line of `after`. */
export function diffLines(
  before: string[],
  after: string[],
  show = (at: number): string => after[at] as string,
): TextDiff {
  const lines: string[] = [];
  let [additions, removals, passed] = [0, 0, 0];
  for (const change of compareViews(before, after).changes) {
    const heading = after.slice(passed, change.at).findLast((line) => /^ *#+ /.test(line));
    if (heading) lines.push(`  ${heading}`);
    passed = Math.max(passed, change.kind === "removed" ? change.at : change.at + 1);
    if (change.kind === "removed" || change.kind === "edited") {
      lines.push(`- ${change.kind === "edited" ? change.was : change.line}`);
      removals++;
    }
    if (change.kind === "moved") lines.push(`~ ${show(change.at)} (moved)`);
    else if (change.kind !== "removed") {
      lines.push(`+ ${show(change.at)}`);
      additions++;
    }
  }
  return { diff: lines.join("\n"), additions, removals, changed: lines.length > 0 };
}
