export type Verdict = "kept" | "reformatted" | "lost";

/** Whether a field that was given `wanted` and now holds `held` has all of it. Case, spacing and punctuation are form. */
export function compareEntry(wanted: string, held: string, entry = "plain"): Verdict {
  const lines = (text: string): string => (entry === "editor" ? text.trimEnd() : text).replaceAll("\r\n", "\n");
  if (lines(wanted) === lines(held)) return "kept";
  const [given, kept] = [essence(wanted), essence(held)];
  // A cleared field may still show its mask, such as "+1 (___)", or fall back to 0.
  if (!given) return !wanted.trim() && (kept === "" || /_/.test(held)) ? "reformatted" : "lost";
  const [givenNumber, heldNumber] = [numberIn(wanted), numberIn(held)];
  if (givenNumber !== undefined && heldNumber !== undefined) return givenNumber === heldNumber ? "reformatted" : "lost";
  // A mask drops the spaces and dashes of a number. Other signs that are missing were part of the text.
  const signs = (text: string): string => text.replace(/[^@#$%&*=_!?<>"'{};]/g, "");
  if (signs(held).replaceAll("_", "").length < signs(wanted).replace(/[_$%]/g, "").length) return "lost";
  if (given === kept) return "reformatted";
  // A mask may add a country code. A wider gap means that old text was left in.
  return kept.includes(given) && kept.length - given.length <= 3 && /^\s*\+/.test(held) ? "reformatted" : "lost";
}

/** Whether typing took. The page may have reformatted, completed or closed what was typed, but all of it must be there. */
export function hasTyped(before: string, typed: string, held: string): boolean {
  if (!essence(typed)) return held !== before;
  // A mask's placeholder, or a number's 0, gives way to what is typed.
  return essence(held).includes(essence(before + typed)) || (held !== before && essence(held).includes(essence(typed)));
}

/** Whether each item that was typed before a separator is now shown by the page, and the field holds what came after. */
export function hasMadeChips(typed: string, held: string, newlyShown: string): boolean {
  const items = typed.split(/[,;]/).map(essence);
  const [rest, shown] = [items.pop(), essence(newlyShown)];
  return items.some(Boolean) && essence(held) === rest && items.every((item) => shown.includes(item));
}

function essence(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, "");
}

/** The value of an amount such as "$1,200.50", where a lost sign or point would change the meaning. */
function numberIn(text: string): number | undefined {
  const amount = /^[\p{Sc}\s]*(-?)[\p{Sc}\s]*(\d{1,3}(?:,\d{3})+|\d{1,15})(\.\d+)?[\p{Sc}%\s]*$/u.exec(text);
  return amount ? Number(`${amount[1]}${amount[2]?.replaceAll(",", "")}${amount[3] ?? ""}`) : undefined;
}
