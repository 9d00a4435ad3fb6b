import { MASK } from "../protocol/wording.ts";

/** Shorter values, such as a PIN, would match ordinary text. Their fields are still masked. */
const SHORTEST_SECRET = 6;
const MOST_SECRETS = 1000;

/** Values that were typed into secret fields, to be masked wherever they turn up again. */
export class Secrets {
  private spellings: string[] = [];

  get isEmpty(): boolean {
    return this.spellings.length === 0;
  }

  add(secret: string, shortest = SHORTEST_SECRET): void {
    if (secret.length < shortest) return;
    const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
    const spellings = [
      secret,
      encodeURIComponent(secret.toWellFormed()),
      inForm,
      JSON.stringify(secret).slice(1, -1),
      Bun.escapeHTML(secret),
    ];
    // The longest first, as one secret may hold another.
    this.spellings = [...new Set([...spellings, ...this.spellings])]
      .slice(0, MOST_SECRETS)
      .sort((a, b) => b.length - a.length);
  }

  /** Those that stand in a JSON text. */
  foundIn(json: string): string[] {
    return this.spellings.filter((spelling) => json.includes(JSON.stringify(spelling).slice(1, -1)));
  }

  mask(text: string): string {
    return this.spellings.reduce((masked, spelling) => masked.replaceAll(spelling, MASK), text);
  }
}
