import { MASK } from "../protocol/wording.ts";

/** Shorter values, such as a PIN, would match ordinary text. Their fields are still masked. */
const SHORTEST_SECRET = 6;
const SHORTEST_VALUE = 3;
const MOST_SECRETS = 1000;

function spellingsOf(secret: string): string[] {
  const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
  const inJson = JSON.stringify(secret).slice(1, -1);
  return [secret, encodeURIComponent(secret.toWellFormed()), inForm, inJson, Bun.escapeHTML(secret)];
}

/** Values that were typed into secret fields, to be masked wherever they turn up again. */
export class Secrets {
  private spellings: string[] = [];
  private short: string[] = [];
  private searched = new WeakMap<object, string[]>();

  get isEmpty(): boolean {
    return this.spellings.length + this.short.length === 0;
  }

  add(secret: string, shortest = SHORTEST_SECRET): void {
    if (secret.length < shortest) return;
    this.searched = new WeakMap();
    // The longest first, as one secret may hold another.
    this.spellings = [...new Set([...spellingsOf(secret), ...this.spellings])]
      .slice(0, MOST_SECRETS)
      .sort((a, b) => b.length - a.length);
  }

  /** For what went into a secret field. One too short for `add` is masked as the whole value of a form field or a JSON key. */
  addTyped(secret: string): void {
    this.add(secret);
    if (secret.length < SHORTEST_VALUE || secret.length >= SHORTEST_SECRET) return;
    const spellings = spellingsOf(secret).map(RegExp.escape);
    this.short = [...new Set([...spellings, ...this.short])].slice(0, MOST_SECRETS);
  }

  /** Those that stand in some JSON data. It may be megabytes, so the same object is searched once. */
  foundIn(data: object): string[] {
    if (this.spellings.length === 0) return [];
    if (!this.searched.has(data)) {
      const json = JSON.stringify(data);
      const found = this.spellings.filter((spelling) => json.includes(JSON.stringify(spelling).slice(1, -1)));
      this.searched.set(data, found);
    }
    return this.searched.get(data) ?? [];
  }

  mask(text: string): string {
    const masked = this.spellings.reduce((masked, spelling) => masked.replaceAll(spelling, MASK), text);
    if (this.short.length === 0) return masked;
    return masked.replace(
      new RegExp(`(?<==|": ?"?|\\r\\n\\r\\n)(?:${this.short.join("|")})(?=[&"#,}\\s]|$)`, "g"),
      MASK,
    );
  }
}
