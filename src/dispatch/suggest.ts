import { distance } from "fastest-levenshtein";

/** The candidate that a misspelt word most likely means. */
export function closest(word: string, candidates: string[]): string | undefined {
  const typed = word.slice(0, 100).toLowerCase();
  const ranked = candidates
    .map((candidate) => {
      const lower = candidate.toLowerCase();
      return { candidate, cost: typed.length > 3 && lower.startsWith(typed) ? 1 : distance(typed, lower) };
    })
    .sort((a, b) => a.cost - b.cost);
  const best = ranked[0];
  return best && best.cost <= Math.max(2, typed.length / 4) ? best.candidate : undefined;
}

export function didYouMean(word: string, candidates: string[]): string {
  const suggestion = closest(word, candidates);
  return suggestion ? ` Did you mean ${suggestion}?` : "";
}
