import { unescape as percentDecoded } from "node:querystring";
import { OrielError } from "./errors.ts";

const MOST_SPELLINGS = 1000;

/** A pattern as it is written, then with its spaces and letters as an address has them, and each choice of `{a,b}`. */
export function spellingsOf(pattern: string): Set<string> {
  const spellings = new Set([pattern, pattern.toWellFormed().replace(/[^!-~]+/g, encodeURIComponent)]);
  // The loop also visits what it adds.
  for (const each of spellings) {
    const group = /\{([^{},]*,[^{}]*)\}/.exec(each);
    if (!group) continue;
    for (const choice of group[1]?.split(",") ?? []) spellings.add(each.replace(group[0], () => choice));
    if (spellings.size > MOST_SPELLINGS)
      throw new OrielError(
        "too_large",
        `a glob's {a,b} groups may spell ${MOST_SPELLINGS} globs at most. Use * for some.`,
      );
  }
  return spellings;
}

/** For a glob that will be kept, as a request is too late a time to refuse it. */
export function requireGlob(pattern: string): void {
  spellingsOf(pattern);
}

/**
 * Whether an address matches a pattern in which `*` and `**` stand for anything. A pattern that starts with
 * a scheme must match the whole address; any other may start anywhere in it, and one with no `*` may also end anywhere.
 * The query and the fragment count only if they help the match.
 */
export function matchesGlob(pattern: string, address: string): boolean {
  return [...spellingsOf(pattern)].some((spelling) => matchesSpelling(spelling, address));
}

function matchesSpelling(pattern: string, address: string): boolean {
  // /login?next=/account is not at /account.
  const url = /[?=]/.test(pattern) ? address : address.replace(/\?[^#]*/g, (query) => query.replaceAll("/", "%2F"));
  const isAnchored = /^[a-z*]+:\/\/|^(?:about|data):/i.test(pattern);
  if (!pattern.includes("*") && !isAnchored) return url.includes(pattern);
  const parts = (isAnchored ? pattern : `*${pattern}`).split(/\*+/);
  const bare = url.replace(/[?#].*/s, "");
  return [url, url.replace(/#.*/s, ""), bare, bare.replace(/\/$/, "")].some((candidate) =>
    matchesParts(parts, candidate),
  );
}

/** An address's path, with the route that an app keeps in the fragment. */
export function pathnameOf(address: string): string {
  const url = URL.parse(address);
  return url ? url.pathname + (/^#!?\//.test(url.hash) ? url.hash.replace(/\?.*/, "") : "") : "";
}

/** Whether an address has this whole path. `:id` stands for one part that is not a word, such as "new". */
export function matchesPathname(pattern: string, address: string): boolean {
  const partsOf = (path: string): string[] => percentDecoded(path).replace(/\/$/, "").split("/");
  const [wanted, parts] = [partsOf(pattern), partsOf(pathnameOf(address))];
  const isId = (part: string): boolean => !/^[a-z]{0,15}(?:[-_][a-z]+)*$/.test(part);
  return (
    wanted.length === parts.length &&
    parts.every((part, at) => (wanted[at] === ":id" ? isId(part) : wanted[at] === part))
  );
}

/** One pass with no backtracking, so that no pattern is slow. */
function matchesParts([first = "", ...rest]: string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, position);
    if (found === -1) return false;
    position = found + part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}
