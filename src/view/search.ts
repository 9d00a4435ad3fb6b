import { distance } from "fastest-levenshtein";
import { outsideToken, replaceTokens, TOKEN_START } from "../protocol/markup.ts";
import { head, oneLine } from "../protocol/wording.ts";

const LONGEST_CONTEXT = 500;
/** A heading, or the bare first line of a list item, is shown with what stands under it: a price, a button. */
const MOST_LINES_UNDER_A_HEADING = 4;
const HEADING = /^ *#+ /;
const ITEM = /^ *(?:-|\d+\.) /;

/** A line's words as a person reads them: its text, and its controls' names and values. */
export function plainLine(line: string): string {
  const text = replaceTokens(line, ({ name, state, wraps }) => {
    const shown = /^ (?:=|shows) ("(?:[^"\\]|\\.)*"|[\d.-]+)/.exec(state)?.[1];
    return [!wraps && name, shown && String(JSON.parse(shown.startsWith('"') ? shown : `"${shown}"`))]
      .filter(Boolean)
      .join(" ");
  });
  return text.replace(/~~(.+?)~~/g, "$1").replace(/(^|\s)\\(?=\S)|\\(?=[[|])/g, "$1");
}

/** Each line that has the words, in any case, with its context. The results still hold tokens. */
export function searchLines(lines: string[], words: string): { at: number; text: string }[] {
  const squeeze = (text: string): string => text.replace(/\s+/g, "").toLowerCase();
  const sought = oneLine(words).toLowerCase();
  const has = (line: string): boolean => {
    const plain = plainLine(line);
    // A link in a sentence gains spaces in the view, which the page does not have.
    return (
      oneLine(plain).toLowerCase().includes(sought) ||
      (plain !== line && sought.includes(" ") && squeeze(plain).includes(squeeze(sought)))
    );
  };
  return lines.flatMap((line, at) => (has(line) ? [{ at, text: withContext(lines, at, sought) }] : []));
}

function withContext(lines: string[], at: number, sought: string): string {
  const line = (lines[at] as string).trim();
  if (line.length > LONGEST_CONTEXT) return around(line, line.toLowerCase().indexOf(sought));
  const isBareItem = ITEM.test(line) && !line.includes(TOKEN_START);
  if (!HEADING.test(line) && !isBareItem) return line;
  const shown = [line];
  for (const next of lines.slice(at + 1, at + 1 + MOST_LINES_UNDER_A_HEADING)) {
    if (HEADING.test(next) || shown.join().length + next.length > LONGEST_CONTEXT) break;
    if (isBareItem && (ITEM.test(next) || shown.at(-1)?.includes(TOKEN_START))) break;
    shown.push(`  ${next.trim()}`);
  }
  return shown.join("\n");
}

function around(line: string, position: number): string {
  const start = outsideToken(line, Math.max(0, position - LONGEST_CONTEXT / 2));
  const end =
    position + LONGEST_CONTEXT / 2 >= line.length
      ? line.length
      : outsideToken(line, Math.max(position, 0) + LONGEST_CONTEXT / 2);
  return `${start > 0 ? "…" : ""}${head(line, end).slice(start).toWellFormed()}${end < line.length ? "…" : ""}`;
}

/** The plain line that comes closest to holding some words, if any is close. */
export function nearestLine(lines: string[], words: string): string | undefined {
  const sought = words.toLowerCase().slice(0, 60);
  let best = { line: undefined as string | undefined, cost: sought.length / 2 };
  for (const line of lines.slice(0, 5000)) {
    const lower = line.toLowerCase().slice(0, 200);
    for (const { index } of lower.matchAll(/(?<![\p{L}\p{N}])[\p{L}\p{N}]/gu)) {
      const cost = distance(sought, lower.slice(index, index + sought.length));
      if (cost < best.cost) best = { line, cost };
    }
  }
  return best.line;
}
