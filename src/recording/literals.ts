import { Secrets } from "../browser/secrets.ts";
import { Secret } from "./entry.ts";

// Values as source code. Whatever a page or a person wrote stays inside a string.

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;
/** A shorter secret, such as a PIN, is replaced only in its own field. */
const SHORTEST_EMBEDDED = 4;

function escaped(text: string): string {
  return JSON.stringify(text)
    .slice(1, -1)
    .replace(/[\u2028\u2029\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

/** JSON's escapes, with those for `"` swapped for those that another kind of quote needs. */
function requoted(text: string, special: RegExp): string {
  return escaped(text)
    .replace(/\\./g, (pair) => (pair === '\\"' ? '"' : pair))
    .replace(special, "\\$&");
}

export function stringLiteral(text: string): string {
  return text.includes('"') ? `'${requoted(text, /'/g)}'` : `"${escaped(text)}"`;
}

/** "Confirm password *" is `confirmPassword`. A number is added until `isTaken` allows it. */
export function identifier(words: string, fallback: string, isTaken: (name: string) => boolean): string {
  const parts =
    words
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{Nd}]+/gu) ?? [];
  const joined = parts
    .map((part, index) => (index ? part.replace(/^./u, (first) => first.toUpperCase()) : part))
    .join("");
  const base = IDENTIFIER.test(joined) ? joined : fallback;
  let name = base;
  for (let number = 2; isTaken(name); number++) name = `${base}${number}`;
  return name;
}

/** Writes values, with the parameters standing in for the base address and for every secret. */
export class Literals {
  /** Parameter names, by the secret's value. */
  readonly secrets = new Map<string, string>();
  private readonly masks = new Secrets();

  constructor(readonly baseUrl: string | undefined) {}

  declare({ name, value }: Secret): void {
    if (this.secrets.has(value)) return;
    const taken = ["baseUrl", ...this.secrets.values()];
    this.secrets.set(
      value,
      identifier(name, "secret", (each) => taken.includes(each)),
    );
    this.masks.add(value, SHORTEST_EMBEDDED);
  }

  /** For titles and comments, which cannot hold a parameter. */
  masked(text: string): string {
    return this.masks.mask(text);
  }

  write(value: unknown): string {
    if (value instanceof Secret) return `params.${this.secrets.get(value.value)}`;
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) return `[${value.map((item) => this.write(item)).join(", ")}]`;
    if (value === null || typeof value !== "object") return JSON.stringify(value);
    const key = (name: string): string => (/^[a-z]\w*$/i.test(name) ? name : `[${stringLiteral(name)}]`);
    return `{ ${Object.entries(value)
      .map(([name, each]) => `${key(name)}: ${this.write(each)}`)
      .join(", ")} }`;
  }

  /** The secrets of every spelling, longest first, each with the code that gives it. */
  private spellings(): [spelling: string, code: string][] {
    const found = new Map<string, string>();
    for (const [value, name] of this.secrets) {
      if (value.length < SHORTEST_EMBEDDED) continue;
      const encoded = encodeURIComponent(value.toWellFormed());
      for (const spelling of [encoded, new URLSearchParams({ "": value }).toString().slice(1)])
        found.set(spelling, `encodeURIComponent(params.${name})`);
      found.set(value, `params.${name}`);
    }
    return [...found].sort(([a], [b]) => b.length - a.length);
  }

  private text(whole: string): string {
    const { baseUrl } = this;
    const hasBase = baseUrl !== undefined && whole.startsWith(`${baseUrl}/`);
    const text = hasBase ? whole.slice(baseUrl.length) : whole;
    // `label="Password"` is no secret, even where the password is "Password".
    const codes = new Map(/^(?:label|placeholder)=/.test(text) ? [] : this.spellings());
    const pattern = new RegExp(`(${[...codes.keys()].map(RegExp.escape).join("|")})`);
    const parts = codes.size > 0 ? text.split(pattern) : [text];
    if (!hasBase && parts.length === 1) return stringLiteral(text);
    const inner = parts.map((part, index) => (index % 2 ? `\${${codes.get(part)}}` : requoted(part, /`|\$(?=\{)/g)));
    return `\`${hasBase ? `\${params.baseUrl}` : ""}${inner.join("")}\``;
  }
}
