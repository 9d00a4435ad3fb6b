import { inspect } from "node:util";
import { Secrets } from "../browser/secrets.ts";
import { mapStrings } from "../dispatch/budget.ts";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { MASK, oneLine } from "../protocol/wording.ts";
import { SECRET_SOURCES } from "./secret-sources.ts";

/** A reply may cut a long value short. This much of its start, before the "…", is still masked. */
const SHORTEST_START = 8;

/** The scheme and the rest, if the text says where a secret is rather than what it is. */
export function parseReference(text: string): { scheme: string; address: string } | undefined {
  const [, scheme, address = ""] = /^([a-z]+):\/\/(.*)$/is.exec(text) ?? [];
  const known = scheme?.toLowerCase();
  return known && Object.hasOwn(SECRET_SOURCES, known) ? { scheme: known, address } : undefined;
}

/** Fetches secrets, each once, and masks them. */
export class Vault {
  readonly values = new Set<string>();
  private secrets?: Secrets[];

  /** Runs have vaults of their own, so that masking does not slow down with the number of rows. */
  constructor(private readonly fetched = new Map<string, Promise<string | undefined>>()) {}

  branch(): Vault {
    return new Vault(this.fetched);
  }

  async resolve(written: string, name: string): Promise<string | undefined> {
    const reference = this.values.has(written) ? undefined : parseReference(written);
    if (!reference) return this.keep(written);
    return this.once(written, async () => {
      try {
        const value = await SECRET_SOURCES[reference.scheme]?.(reference.address);
        if (!value) throw new Error("it is empty");
        return value;
      } catch (error) {
        throw new OrielError("secret_unavailable", `cannot read ${name} from ${written}: ${messageOf(error)}.`);
      }
    });
  }

  /** Asks on the terminal, without echo. Nothing if there is no terminal. */
  prompt(name: string): Promise<string | undefined> {
    return this.once(name, async () => {
      if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
      const { password } = await import("@clack/prompts");
      const answer = await password({ message: name, output: process.stderr });
      if (typeof answer === "symbol") throw new OrielError("cancelled", `no ${name} was given, so nothing was run.`);
      return answer || undefined;
    });
  }

  mask<Value>(value: Value): Value {
    return this.values.size === 0 ? value : mapStrings(value, (text) => this.maskText(text));
  }

  /** A workflow's own value, as a report can hold it. Its keys may be secrets too. */
  maskOwn(value: unknown): unknown {
    if (value === undefined) return undefined;
    const maskKeys = (_: string, each: unknown): unknown =>
      each instanceof Object && !Array.isArray(each)
        ? Object.fromEntries(Object.entries(each).map(([key, inner]) => [this.mask(key), inner]))
        : each;
    try {
      return this.mask(JSON.parse(JSON.stringify(value), maskKeys));
    } catch {
      return this.mask(inspect(value));
    }
  }

  private maskText(text: string): string {
    // The longest first, as one secret may hold another.
    const values = [...this.values].sort((a, b) => b.length - a.length);
    this.secrets ??= values.map(spellingsOf);
    const masked = this.secrets.reduce((rest, secrets) => secrets.mask(rest), text);
    return masked.includes("…") ? values.map(oneLine).reduce(maskCutStart, masked) : masked;
  }

  private async once(key: string, fetch: () => Promise<string | undefined>): Promise<string | undefined> {
    if (!this.fetched.has(key)) this.fetched.set(key, fetch());
    return this.keep(await this.fetched.get(key));
  }

  private keep(value: string | undefined): string | undefined {
    if (value) this.values.add(value);
    this.secrets = undefined;
    return value;
  }
}

function spellingsOf(value: string): Secrets {
  const secrets = new Secrets();
  // `console.log` escapes the strings inside an object, in one way for each kind of quote.
  const logged = inspect(`"\`${value}`, { breakLength: Infinity, maxStringLength: null }).slice(3, -1);
  for (const form of [value, oneLine(value), logged, logged.replaceAll("\\'", "'")]) secrets.add(form, 1);
  for (const line of value.split("\n")) secrets.add(line.trim());
  return secrets;
}

function maskCutStart(text: string, secret: string): string {
  const parts = text.split("…");
  return parts
    .map((part, index) => {
      const start = index < parts.length - 1 ? part.lastIndexOf(secret.slice(0, SHORTEST_START)) : -1;
      return start >= 0 && secret.startsWith(part.slice(start)) ? part.slice(0, start) + MASK : part;
    })
    .join("…");
}
