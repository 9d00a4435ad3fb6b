/**
 * Whether an address matches a pattern in which `*` and `**` stand for anything. A pattern that starts with
 * a scheme must match the whole address; any other may start anywhere in it, and one with no `*` may also end anywhere.
 * The query and the fragment count only if they help the match.
 */
export function matchesGlob(pattern: string, url: string): boolean {
  const isAnchored = /^[a-z*]+:\/\/|^(?:about|data):/i.test(pattern);
  if (!pattern.includes("*") && !isAnchored) return url.includes(pattern);
  const parts = (isAnchored ? pattern : `*${pattern}`).split(/\*+/);
  const bare = url.replace(/[?#].*/s, "");
  return [url, url.replace(/#.*/s, ""), bare, bare.replace(/\/$/, "")].some((candidate) =>
    matchesParts(parts, candidate),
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
