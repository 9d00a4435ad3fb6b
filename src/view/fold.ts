import { type Lines, outsideToken, replaceTokens, TOKEN_START } from "../protocol/markup.ts";
import { count, head, quote } from "../protocol/wording.ts";

export interface FoldOptions {
  /** The most characters to show. */
  budget: number;
  /** Stop here once the viewport's lines are in. Default: the budget. */
  enough?: number;
  /** The line to start at, from 1. Default: the viewport's first. */
  from?: number;
  /** The command that shows the rest, to which `--from` is added. */
  command: string;
}

/** Room kept for the lines that name what is left out. */
const NOTE_ROOM = 450;
const SHORTEST_FOLD = 250;
const MOST_HEADINGS = 5;
/** Hidden runs this short between shown lines are shown too, rather than named. */
const SHORTEST_GAP = 4;

/** Picks the lines that fit the budget, the viewport's first, and names each run that is left out. */
export function fold({ lines, onScreen }: Lines, options: FoldOptions): string[] {
  const { budget, from, command } = options;
  const start = from === undefined ? 0 : from - 1;
  if (start > 0 && start >= lines.length) return [`… the view has only ${count(lines.length, "line")} (${command})`];
  if (start === 0 && sizeOf(lines) <= (options.enough ?? budget)) return lines;

  const room = Math.max(budget - NOTE_ROOM, budget / 2);
  const shown = new Map<number, string>();
  let used = 0;
  const take = (index: number, limit: number): boolean => {
    const line = lines[index];
    if (line === undefined) return false;
    if (shown.has(index)) return true;
    const fits = used + line.length < limit;
    if (!fits && (line.length < room || limit - used < room / 4)) return false;
    shown.set(index, fits ? line : cutLine(line, limit - used));
    used += fits ? line.length + 1 : limit;
    return fits;
  };

  const runs = from === undefined ? viewportRuns(onScreen) : [];
  for (const [first, last] of runs) for (let index = first; index <= last && take(index, room); ) index++;
  const enough = Math.min(room, options.enough ?? room);
  const [anchor] = runs.reduce(
    (longest, run) => (run[1] - run[0] > longest[1] - longest[0] ? run : longest),
    runs[0] ?? [start, start],
  );
  if (shown.size === 0 && !take(anchor, room)) shown.set(anchor, cutLine(lines[anchor] ?? "", room));
  for (let index = anchor; take(index, enough); ) index++;
  if (from === undefined) for (let index = anchor - 1; take(index, enough); ) index--;
  // A note on a short end would be as long as the end.
  const next = [...shown.keys()].reduce((most, index) => Math.max(most, index), 0) + 1;
  if (lines.length - next < SHORTEST_FOLD && sizeOf(lines.slice(next)) < SHORTEST_FOLD)
    for (let index = next; take(index, budget); ) index++;
  return withGapsNamed(lines, shown, command, from !== undefined);
}

export function sizeOf(lines: string[]): number {
  return lines.reduce((size, line) => size + line.length + 1, 0);
}

/** The first and last index of each run of lines in the viewport. */
function viewportRuns(onScreen: string): [number, number][] {
  const runs = onScreen.matchAll(new RegExp(`1(?:0{0,${SHORTEST_GAP}}1)*`, "g"));
  return [...runs].map(({ index, 0: run }) => [index, index + run.length - 1]);
}

function cutLine(line: string, length: number): string {
  const kept = head(line, outsideToken(line, Math.max(0, Math.floor(length) - 70)));
  return `${kept}… (${count(line.length - kept.length, "more character")} in this line; --all shows them)`;
}

function withGapsNamed(
  lines: string[],
  shown: Map<number, string>,
  command: string,
  isContinuation: boolean,
): string[] {
  const folded: string[] = [];
  const indexes = [...shown.keys()].sort((a, b) => a - b);
  const mostHeadings = indexes.length > 20 ? MOST_HEADINGS : 1;
  let next = 0;
  for (const index of [...indexes, lines.length]) {
    const where = next === 0 ? "above" : index === lines.length ? "below" : "between";
    const headings = where === "below" ? mostHeadings : Math.min(2, mostHeadings);
    if (index > next && !(isContinuation && next === 0))
      folded.push(nameGap(lines, next, index, where, command, headings));
    if (index < lines.length) folded.push(shown.get(index) as string);
    next = index + 1;
  }
  return folded;
}

function nameGap(
  lines: string[],
  start: number,
  end: number,
  where: string,
  command: string,
  mostHeadings: number,
): string {
  const gap = lines.slice(start, end);
  const controls = gap.reduce((sum, line) => sum + line.split(TOKEN_START).length - 1, 0);
  const size = `${count(controls, "control")}, ${count(sizeOf(gap), "character")}`;
  const headings = gap.flatMap((line, offset) => {
    const level = /^#+(?= )/.exec(line)?.[0].length;
    return level ? [{ level, line, number: start + offset + 1 }] : [];
  });
  const chief = headings
    .toSorted((a, b) => a.level - b.level)
    .slice(0, mostHeadings)
    .sort((a, b) => a.number - b.number);
  const named = chief.map(({ line, number }) => `${quote(headingText(line), 40)} ${number}`);
  const more = headings.length > chief.length ? `, and ${headings.length - chief.length} more` : "";
  return `… ${where}: ${size} (${command} --from ${start + 1})${named.length > 0 ? `. Headings at lines: ${named.join(", ")}${more}` : ""}`;
}

function headingText(line: string): string {
  return replaceTokens(line.replace(/^#+ /, ""), ({ name }) => (/[\p{L}\p{N}]/u.test(name) ? name : "")).trim();
}
