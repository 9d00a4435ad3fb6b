import { type Handle, replaceTokens, type Token, tokensIn, writeToken } from "../protocol/markup.ts";
import type { Change } from "./changes.ts";

/**
 * Controls side by side share a line, so one that comes or goes edits its neighbours' line, and two lines join when
 * what parted them goes. This restates such changes as the controls that really came, went or changed.
 */
export function withoutRegrouping(changes: Change[]): Change[] {
  const earlier = new Map<Handle, Token>();
  const later = new Set<Handle>();
  for (const change of changes) {
    const [was, now] = sidesOf(change);
    for (const token of tokensIn(was)) earlier.set(token.handle, token);
    for (const { handle } of tokensIn(now)) later.add(handle);
  }

  return changes.flatMap((change): Change[] => {
    const { kind, at } = change;
    const [was, now] = sidesOf(change);
    const [oldTokens, tokens] = [tokensIn(was), tokensIn(now)];
    const isReordering = oldTokens.length === tokens.length && oldTokens.every(({ handle }) => later.has(handle));
    if (kind === "moved" || kind === "renewed" || isReordering || hasText(was) || hasText(now)) return [change];

    const gone = oldTokens.filter(({ handle }) => !later.has(handle));
    const fresh = tokens.filter(({ handle }) => !earlier.has(handle));
    const edited = tokens.flatMap((token): Change[] => {
      const old = earlier.get(token.handle);
      return old ? [{ kind: "edited", at, was: writeToken(old), line: writeToken(token) }] : [];
    });
    const joined = (kind: "added" | "removed", some: Token[]): Change[] =>
      some.length > 0 ? [{ kind, at, line: some.map(writeToken).join(" ") }] : [];
    return [...joined("removed", gone), ...edited, ...joined("added", fresh)];
  });
}

function sidesOf(change: Change): [was: string, now: string] {
  if (change.kind === "removed") return [change.line, ""];
  return ["was" in change ? change.was : "", change.line];
}

function hasText(line: string): boolean {
  return replaceTokens(line, () => "").trim() !== "";
}
