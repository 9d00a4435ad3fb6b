import {
  type Handle,
  type Lines,
  outsideToken,
  replaceTokens,
  type Token,
  tokensIn,
  writeToken,
} from "../protocol/markup.ts";
import { clip, count, head, quote } from "../protocol/wording.ts";
import { type Change, compareViews, readingOf, sharedEnds, withoutFocus, withoutOptions } from "./changes.ts";
import { fold } from "./fold.ts";
import type { Refs } from "./refs.ts";
import { withoutRegrouping } from "./regrouping.ts";

/** A first screen goes on past the viewport to this many characters, as that often saves a second look. */
export const FIRST_SCREEN = 2500;
export const REPORT_BUDGET = 1800;
const LONGEST_LINE = 500;
const SHORT_LINE = 70;
const MOST_REMOVED_IN_A_RUN = 3;
const MOST_CHANGED_ALIKE = 8;
/** What the page wants noticed goes first when not everything fits. */
const URGENT = /^(?:alert|status|dialog|alertdialog)\b| invalid/;

/** A line of the report. Refs are given out only for the ones that fit. */
interface Entry {
  at: number;
  size: number;
  isUrgent: boolean;
  write(): string;
}

/** An edit to a line, in words. */
interface Edit {
  text: string;
  /** Controls that changed state in one way, as after "select all", have the same. */
  likeness?: string;
}

/** The first screen of a view, as the report of a navigation or of a change too large to list. */
export function firstScreen(view: Lines, refs: Refs, budget: number, enough = budget): string[] {
  return fold(view, { budget, enough, command: "oriel snapshot" }).map((line) => refs.publishView(line));
}

/**
 * What changed between two views, in lines for the agent. Nothing if the page was mostly replaced, as its
 * first screen then says more. A change to `told` alone is left out, as the reply has already shown it.
 */
export function reportChanges(before: string[], after: string[], refs: Refs, told?: Handle): string[] | undefined {
  const { changes, touched } = compareViews(before, after);
  const entries = toEntries(withoutRegrouping(changes), after, refs, told);
  const fits = entries.reduce((size, entry) => size + entry.size, 0) <= REPORT_BUDGET;
  const newLines = changes.filter(({ kind }) => kind === "added" || kind === "edited").length;
  const hadMostRemoved = changes.filter(({ kind }) => kind === "removed").length > Math.max(before.length * 0.6, 8);
  if ((!fits && newLines > after.length * 0.6) || (hadMostRemoved && newLines === after.length)) return undefined;
  if (fits) {
    for (const { was, line } of [...touched, ...changes.filter((change) => change.kind === "edited")])
      acknowledge(was, line, refs);
    return entries.map((entry) => entry.write());
  }

  const shown = new Set<Entry>();
  let room = REPORT_BUDGET - 100;
  for (const entry of [...entries.filter(({ isUrgent }) => isUrgent).slice(0, 5), ...entries]) {
    if (shown.has(entry)) continue;
    room -= entry.size;
    if (room < 0) break;
    shown.add(entry);
  }
  const rest = entries.filter((entry) => !shown.has(entry));
  const summary = `… ${count(rest.length, "more change")} (oriel snapshot --from ${Math.min((rest[0]?.at ?? 0) + 1, after.length)})`;
  return [...entries.filter((entry) => shown.has(entry)).map((entry) => entry.write()), summary];
}

/** The agent has been told all that changed, so a ref that was up to date before still is. */
function acknowledge(was: string, line: string, refs: Refs): void {
  const earlier = tokensIn(was);
  for (const token of tokensIn(line)) {
    const seen = refs.seenAs(token.handle)?.token;
    if (
      seen &&
      earlier.some(({ handle, name, row }) => handle === seen.handle && name === seen.name && row === seen.row)
    )
      refs.show(token);
  }
}

function toEntries(changes: Change[], after: string[], refs: Refs, told?: Handle): Entry[] {
  const entries: Entry[] = [];
  const add = (at: number, text: string, write = (): string => refs.publishView(text)): void => {
    entries.push({ at, size: text.length + 1, isUrgent: URGENT.test(text.slice(2)), write });
  };
  const edits = summed(
    changes.map((change) => (change.kind === "edited" ? describeEdit(change.was, change.line, told) : [])),
  );
  for (let index = 0; index < changes.length; index++) {
    const change = changes[index] as Change;
    const { at } = change;
    // A cut in a line of controls would cost a second look.
    const line = shorten(change.line, LONGEST_LINE * (tokensIn(change.line).length > 1 ? 2 : 1));
    if (change.kind === "added") {
      add(at, `+ ${line}`);
    } else if (change.kind === "moved") {
      const above = after[at - 1];
      add(at, `~ ${line} moved ${above === undefined ? "to the top" : `after ${gist(above)}`}`);
    } else if (change.kind === "renewed") {
      if (tokensIn(change.was).some(({ handle }) => refs.seenAs(handle))) add(at, `= ${line}`);
    } else if (change.kind === "edited") {
      for (const text of edits[index] ?? []) add(at, `~ ${text}`);
    } else {
      let end = index + 1;
      while (changes[end]?.kind === "removed" && changes[end]?.at === at) end++;
      const isLongRun = end - index > MOST_REMOVED_IN_A_RUN;
      const text = isLongRun
        ? `- ${count(end - index, "line")}, from ${gist(change.line)} to ${gist(changes[end - 1]?.line ?? "")}`
        : `- ${shorten(change.line, 200)}`;
      add(at, text, () => refs.recall(text).replace(" focused]", "]"));
      if (isLongRun) index = end - 1;
    }
  }
  return entries;
}

/** Each line's edits, where the first of many that are alike stands for them all. */
function summed(edits: Edit[][]): string[][] {
  const groups = Map.groupBy(edits.flat(), ({ likeness }) => likeness);
  return edits.map((own) =>
    own.flatMap((edit) => {
      const alike = (edit.likeness && groups.get(edit.likeness)) || [];
      if (alike.length <= MOST_CHANGED_ALIKE) return edit.text;
      return edit === alike[0] ? `${edit.text}, and likewise ${count(alike.length - 1, "more", "more")}` : [];
    }),
  );
}

function describeEdit(was: string, line: string, told?: Handle): Edit[] {
  const skeleton = (text: string): string => replaceTokens(text, ({ handle }) => handle);
  if (skeleton(was) === skeleton(line)) {
    const earlier = tokensIn(was);
    return tokensIn(line).flatMap((token, index) => describeControlEdit(earlier[index] as Token, token, told));
  }
  const [old, fresh] = [plainText(was), plainText(line)];
  if (old.length <= SHORT_LINE && fresh === line && fresh.length <= SHORT_LINE) return [{ text: `${old} → ${fresh}` }];

  const oldWords = wordsOf(was);
  const { prefix, suffix } = sharedEnds(oldWords, wordsOf(line));
  const replaced = oldWords.slice(prefix, oldWords.length - suffix).join(" ");
  const shown =
    line.length <= LONGEST_LINE
      ? line
      : shorten(line.slice(outsideToken(line, Math.max(0, sharedEnds(was, line).prefix - 60))), LONGEST_LINE);
  return [
    { text: `${shown === line ? "" : "…"}${shown.toWellFormed()}${replaced && ` (was ${quote(replaced, 80)})`}` },
  ];
}

function describeControlEdit(was: Token, token: Token, told?: Handle): Edit[] {
  const [oldState, state] = [withoutFocus(was.state), withoutFocus(token.state)];
  // A wrapper's name is its content, whose change has a line of its own.
  const isRenamed = was.name !== token.name && !token.wraps;
  if (token.handle === told || (!isRenamed && oldState === state)) return [];
  const optionsOf = (each: string): string => each.slice(withoutOptions(each).length);
  const hasSameOptions = optionsOf(state) !== "" && optionsOf(state) === optionsOf(oldState);
  const shown = writeToken({ ...token, state: hasSameOptions ? withoutOptions(state) : token.state, wraps: false });
  if (isRenamed) return [{ text: `${shown} (was ${quote(was.name, 80)})` }];
  const lost = stateParts(oldState).filter((part) => !stateParts(state).includes(part));
  const before = lost.length > 0 ? ` (was ${clip(lost.join(" ").replace(/^= /, ""), 80)})` : "";
  const text = shown + (lost.includes("disabled") ? " now enabled" : before);
  return [{ text, likeness: `${token.role}${oldState} →${state}` }];
}

function stateParts(state: string): string[] {
  return withoutOptions(state).match(/(?:= |at |sorted |shows )?(?:[^\s"]|"(?:[^"\\]|\\.)*")+/g) ?? [];
}

function plainText(line: string): string {
  return replaceTokens(line, ({ name, role, wraps }) => (wraps ? "" : name || role)).trim();
}

function wordsOf(line: string): string[] {
  return replaceTokens(line, ({ name, wraps }) => (wraps ? "" : name)).match(/\S+/g) ?? [];
}

function gist(line: string): string {
  return quote(plainText(line) || readingOf(line), 40);
}

function shorten(line: string, length: number): string {
  if (line.length <= length) return line;
  const end = outsideToken(line, length);
  return end === 0 ? line : `${head(line, end)}…`;
}
