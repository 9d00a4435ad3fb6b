/** What a line of the view can start with. Page text that starts so gets a backslash. */
const STRUCTURE =
  /^(?:#+ |\||[-+~=] |…|!\[|(?:end of )?(?:alertdialog|dialog|alert|status|frame)\b(?::| "|$)|(?:error \w+|note):)/;
const REF_LIKE = /\[(?=e\d)/g;
const NEEDS_CLEANING = /[^\S ]|\p{Cc}| {2}|\[e/u;

export function escapeLineStart(text: string): string {
  return STRUCTURE.test(text) ? `\\${text}` : text;
}

/** Page text as one run: no control characters, single spaces, and nothing that looks like a ref. */
export function cleanText(text: string): string {
  return NEEDS_CLEANING.test(text) ? text.replace(/[\s\p{Cc}]+/gu, " ").replace(REF_LIKE, "\\[") : text;
}

/** As `cleanText`, for one line of text whose spaces matter. */
export function cleanCode(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\u2028\u2029]/gu, " ").replace(REF_LIKE, "\\[");
}
