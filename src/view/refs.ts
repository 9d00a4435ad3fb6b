import { OrielError } from "../protocol/errors.ts";
import { type Handle, replaceTokens, type Token } from "../protocol/markup.ts";
import { quote } from "../protocol/wording.ts";

/** An element as replies name it. */
export interface ElementSummary {
  ref: string;
  role: string;
  name: string;
  /** Its value and states, as the view shows them. */
  state?: string;
}

export function describeElement({ ref, role, name, state }: ElementSummary): string {
  return `[${ref}${ref && " "}${role}${name && ` ${quote(name)}`}${state ? ` ${state}` : ""}]`;
}

/** A ref, with its element as a reply last showed it. */
export interface Seen {
  ref: string;
  token: Token;
}

/** How many refs of pages that are gone are still told apart in errors. */
const MOST_REMEMBERED = 5000;

/** A session's refs. Each belongs to one element for good, and a number is never used again. */
export class Refs {
  private readonly byRef = new Map<string, Seen>();
  private readonly byDocument = new Map<number, Map<Handle, Seen>>();
  private readonly fates = new Map<string, string>();
  /** The number of the last ref given out. A restored session carries on from it. */
  last = 0;

  /** Gives the element a ref if it has none, and records how the agent sees it now. */
  show(token: Token): ElementSummary {
    const key = documentOf(token.handle);
    const inDocument = this.byDocument.get(key) ?? new Map<Handle, Seen>();
    let seen = inDocument.get(token.handle);
    if (seen) {
      seen.token = token;
    } else {
      seen = { ref: `e${++this.last}`, token };
      this.byDocument.set(key, inDocument.set(token.handle, seen));
      this.byRef.set(seen.ref, seen);
    }
    return summarize(seen.ref, token);
  }

  /** Turns the tokens in a message into what the agent reads. `shown` collects them. */
  publish(text: string, shown?: ElementSummary[]): string {
    return replaceTokens(text, (token) => describeElement(this.collect(token, shown)));
  }

  /** As `publish`, for lines of the view, where a wrapper's content follows it and says its name. */
  publishView(text: string, shown?: ElementSummary[]): string {
    return replaceTokens(text, (token) => {
      const element = this.collect(token, shown);
      return describeElement(token.wraps ? { ...element, name: "" } : element);
    });
  }

  private collect(token: Token, shown?: ElementSummary[]): ElementSummary {
    const element = this.show(token);
    shown?.push(element);
    return element;
  }

  /** As `publish`, for elements that are gone: it gives out no refs, and records nothing. */
  recall(text: string): string {
    return replaceTokens(text, (token) => describeElement(summarize(this.seenAs(token.handle)?.ref ?? "", token)));
  }

  seenAs(handle: Handle): Seen | undefined {
    return this.byDocument.get(documentOf(handle))?.get(handle);
  }

  lookUp(ref: string): Seen {
    const seen = this.byRef.get(ref);
    if (seen) return seen;
    if (Number(ref.slice(1)) > this.last || !/^e[1-9]/.test(ref)) {
      throw new OrielError("unknown_ref", `this session has no ref @${ref}. \`oriel snapshot\` shows the page's refs.`);
    }
    const fate = this.fates.get(ref) ?? `@${ref} is from a page that has navigated or closed`;
    throw new OrielError("stale_ref", `${fate}. \`oriel snapshot\` shows the refs there are now.`);
  }

  /** `cause` completes "is gone: …". */
  retire(documentKey: number, cause: string): void {
    const retired = [...(this.byDocument.get(documentKey)?.values() ?? [])];
    this.byDocument.delete(documentKey);
    for (const { ref } of retired) this.byRef.delete(ref);
    for (const { ref, token } of retired.slice(-MOST_REMEMBERED)) {
      this.fates.set(ref, `${describeElement({ ...summarize(ref, token), state: "" })} is gone: ${cause}`);
    }
    for (const ref of this.fates.keys()) {
      if (this.fates.size <= MOST_REMEMBERED) break;
      this.fates.delete(ref);
    }
  }
}

export function documentOf(handle: Handle): number {
  return Number.parseInt(handle, 10);
}

function summarize(ref: string, { role, name, state }: Token): ElementSummary {
  return { ref, role, name, state: state.trimStart() || undefined };
}
