import { diffArrays } from "diff";
import { replaceTokens, TOKEN_START, type Token, tokensIn } from "../protocol/markup.ts";

/** One difference between two views. `at` is the line's index in the later view, or where it was. */
export type Change =
  | { kind: "added" | "removed" | "moved"; at: number; line: string }
  /** "renewed" lines read the same, but their elements were replaced. */
  | { kind: "renewed"; at: number; line: string; was: string }
  | { kind: "edited"; at: number; line: string; was: string };

export interface Comparison {
  changes: Change[];
  /** Lines that read the same, but whose rows around them changed. */
  touched: { line: string; was: string }[];
}

/** Past this many edits an exact diff is slow, and nobody reads it: lines are then matched as sets. */
const MOST_EDITS = 300;
const PAIRING_REACH = 8;

export function withoutFocus(state: string): string {
  return state.endsWith(" focused") ? state.slice(0, -" focused".length) : state;
}

/** A select's state ends with its options, which need not be listed each time it is named. */
export function withoutOptions(state: string): string {
  return state.replace(/"(?:[^"\\]|\\.)*"| options: .*/g, (part) => (part.startsWith('"') ? part : ""));
}

/** A line as it reads, whichever elements it is made of and wherever the focus is. */
export function readingOf(line: string): string {
  return replaceTokens(line, ({ role, name, state, wraps }) => `[${role} ${wraps ? "" : name}${withoutFocus(state)}]`);
}

export function compareViews(before: string[], after: string[]): Comparison {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  let tail = 0;
  while (tail < Math.min(before.length, after.length) - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const old = before.slice(start, before.length - tail);
  const fresh = after.slice(start, after.length - tail);

  const comparison: Comparison = { changes: [], touched: [] };
  let removed: string[] = [];
  let added: number[] = [];
  let oldIndex = 0;
  let at = start;
  const endHunk = (): void => {
    for (const change of pairUp(removed, added, after, at)) comparison.changes.push(change);
    removed = [];
    added = [];
  };
  for (const step of align(old, fresh)) {
    if (step === "removed") removed.push(old[oldIndex++] as string);
    else if (step === "added") added.push(at++);
    else {
      if (removed.length + added.length > 0) endHunk();
      const pair = { was: old[oldIndex++] as string, line: after[at++] as string };
      if (pair.was === pair.line) continue;
      if (handlesIn(pair.was) === handlesIn(pair.line)) comparison.touched.push(pair);
      else comparison.changes.push({ kind: "renewed", at: at - 1, ...pair });
    }
  }
  endHunk();
  return { ...comparison, changes: markMoves(comparison.changes) };
}

function handlesIn(line: string): string {
  return tokensIn(line)
    .map(({ handle }) => handle)
    .join();
}

type Step = "kept" | "removed" | "added";

function align(old: string[], fresh: string[]): Step[] {
  // Twins such as "Delete" buttons read alike. Elements that are in both views tell them apart.
  const inOld = new Set(old);
  const inFresh = new Set(fresh);
  const firstHandle = (line: string): string => {
    const start = line.indexOf(TOKEN_START);
    return start === -1 ? "" : line.slice(start, line.indexOf(":", start));
  };
  const oldHandles = new Set(old.map(firstHandle));
  const freshHandles = new Set(fresh.map(firstHandle));
  const keyOf = (line: string): string => {
    const handle = firstHandle(line);
    if (!handle || (inOld.has(line) && inFresh.has(line))) return line;
    return (oldHandles.has(handle) && freshHandles.has(handle) ? handle : "") + readingOf(line);
  };
  const oldKeys = old.map(keyOf);
  const freshKeys = fresh.map(keyOf);
  const parts = diffArrays(oldKeys, freshKeys, { maxEditLength: MOST_EDITS });
  if (!parts) return alignGreedily(oldKeys, freshKeys);
  return parts.flatMap((part) =>
    Array<Step>(part.count).fill(part.added ? "added" : part.removed ? "removed" : "kept"),
  );
}

/** One pass that keeps lines which meet in order. It is true, though not always the shortest account. */
function alignGreedily(old: string[], fresh: string[]): Step[] {
  const lastInFresh = new Map(fresh.map((key, index) => [key, index]));
  const lastInOld = new Map(old.map((key, index) => [key, index]));
  const steps: Step[] = [];
  for (let i = 0, j = 0; i < old.length || j < fresh.length; ) {
    const [was, now] = [old[i], fresh[j]];
    const isOldStillToCome = was !== undefined && (lastInFresh.get(was) ?? -1) >= j;
    const isFreshStillToCome = now !== undefined && (lastInOld.get(now) ?? -1) >= i;
    const step =
      was === now ? "kept" : was !== undefined && (!isOldStillToCome || isFreshStillToCome) ? "removed" : "added";
    steps.push(step);
    if (step !== "added") i++;
    if (step !== "removed") j++;
  }
  return steps;
}

/** Within one hunk, tells lines that were edited from those that came and went. */
function pairUp(removed: string[], added: number[], after: string[], end: number): Change[] {
  const changes: Change[] = [];
  const isSwap = removed.length === 1 && added.length === 1;
  let next = 0;
  const dropUntil = (index: number, at: number): void => {
    for (; next < index; next++) changes.push({ kind: "removed", at, line: removed[next] as string });
  };
  for (const at of added) {
    const line = after[at] as string;
    const offset = removed.slice(next, next + PAIRING_REACH).findIndex((was) => isSwap || isEditOf(was, line));
    if (offset === -1) {
      changes.push({ kind: "added", at, line });
    } else {
      dropUntil(next + offset, at);
      changes.push({ kind: "edited", at, line, was: removed[next++] as string });
    }
  }
  dropUntil(removed.length, end);
  return changes;
}

function isEditOf(was: string, line: string): boolean {
  const [oldTokens, tokens] = [tokensIn(was), tokensIn(line)];
  if (oldTokens.length + tokens.length > 0)
    return oldTokens.some(({ handle }: Token) => tokens.some((token) => token.handle === handle));
  const { prefix, suffix } = sharedEnds(was, line);
  return prefix + suffix >= Math.max(was.length, line.length) / 2;
}

/** How many characters, or words, two lines share at their start, and then at their end. */
export function sharedEnds<Line extends string | string[]>(a: Line, b: Line): { prefix: number; suffix: number } {
  const shortest = Math.min(a.length, b.length);
  let prefix = 0;
  while (prefix < shortest && a[prefix] === b[prefix]) prefix++;
  let suffix = 0;
  while (suffix < shortest - prefix && a.at(-1 - suffix) === b.at(-1 - suffix)) suffix++;
  return { prefix, suffix };
}

function markMoves(changes: Change[]): Change[] {
  const removals = Map.groupBy(
    changes.filter(({ kind }) => kind === "removed"),
    ({ line }) => readingOf(line),
  );
  const explained = new Set<Change>();
  const marked = changes.map((change): Change => {
    const origin = change.kind === "added" ? removals.get(readingOf(change.line))?.pop() : undefined;
    if (!origin) return change;
    explained.add(origin);
    return { kind: "moved", at: change.at, line: change.line };
  });
  return marked.filter((change) => !explained.has(change));
}
