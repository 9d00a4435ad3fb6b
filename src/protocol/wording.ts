/** "1 line", "2,900 lines". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? noun : plural}`;
}

/** The first `length` UTF-16 units, less one if that would split a character. */
export function head(text: string, length: number): string {
  const splitsPair = /[\ud800-\udbff]/.test(text.charAt(length - 1));
  return text.slice(0, splitsPair ? length - 1 : length);
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${head(text, length - 1).trimEnd()}…`;
}

/** Text from a page or a user, on one line and in quotes, so that it cannot pose as structure. */
export function quote(text: string, length = Number.POSITIVE_INFINITY): string {
  const quoted = JSON.stringify(clip(text, length).toWellFormed());
  return !quoted.includes("[e") ? quoted : quoted.replace(/\[(?=e\d)/g, "\\u005b");
}

export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

export const MASK = "••••";
