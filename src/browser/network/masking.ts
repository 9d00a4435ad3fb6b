import { MASK } from "../../protocol/wording.ts";
import type { Session } from "../session.ts";
import type { Exchange } from "./exchange.ts";
import { settingsOf } from "./settings.ts";

const CREDENTIAL_WORD =
  /(?:^|[^a-z])(?:auth|authorization|authentication|token|secret|jwt|bearer|pass|password|passwd|passcode|passphrase|pwd|t?otp|pin|cvv|cvc|[cx]srf|csrf(?:middleware)?token|session|sessionid|sid|credentials?|signature|(?:api|access|private|subscription|functions).?key)(?:[^a-z]|$)/i;
/** These say something about a credential, and hold none. */
const ABOUT_A_CREDENTIAL = /^access-control-|(?:^|[^a-z])(?:type|url|uri|endpoint|method)$/i;
/** Shorter values would match ordinary text. */
const SHORTEST_TOKEN = 12;
const MOST_TOKENS = 200;
const ADDRESS_HEADERS = ["location", "referer", ":path"];
const JSON_KEY = /"([\w .$[\]-]{1,200})"\s{0,20}:\s{0,20}(?=["\d-])/g;
const JSON_NUMBER = /[\d.eE+-]+/y;
const FORM_FIELD = /(?<=^|[?&#])([^=&?#]{1,200})=([^&#]+)/g;
const MULTIPART_FIELD = /(; name="([^"\r\n]{1,200})"\r\n\r\n)[^\r]+/g;

/** Whether a header, a form field or a JSON key of this name would hold a credential. */
export function isCredentialName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2");
  return CREDENTIAL_WORD.test(words) && !ABOUT_A_CREDENTIAL.test(words);
}

/** Takes credentials out of traffic before it is shown or saved. */
export interface Masker {
  header(name: string, value: string): string;
  address(url: string): string;
  body(text: string, contentType: string): string;
}

const REVEALING: Masker = { header: (_, value) => value, address: (url) => url, body: (text) => text };

/** A token that was sent in the headers of these exchanges is also masked in any body, such as the page that held it. */
export function maskerFor(session: Session, reveal = false, exchanges: Iterable<Exchange> = []): Masker {
  if (reveal) return REVEALING;
  const ownHeaders = settingsOf(session).headers.flatMap(({ headers }) => Object.keys(headers));
  const tokens = [...new Set([...exchanges].flatMap(tokensSentBy))].slice(-MOST_TOKENS);
  const anyToken = new RegExp(
    tokens
      .sort((a, b) => b.length - a.length)
      .map(RegExp.escape)
      .join("|") || "(?!)",
    "g",
  );
  return masker((text) => session.secrets.mask(text).replace(anyToken, MASK), ownHeaders);
}

function tokensSentBy(exchange: Exchange): string[] {
  const pairs = exchange
    .requestHeaders(REVEALING)
    .flatMap(({ name, value }) =>
      /^cookie$/i.test(name) ? value.split(/;\s*/).map((cookie) => cookie.split(/=(.*)/)) : [[name, value]],
    );
  return pairs
    .flatMap(([name = "", value = ""]) => (isCredentialName(name) ? value.replace(/^\w+ +/, "") : []))
    .filter(({ length }) => length >= SHORTEST_TOKEN);
}

/** `ownHeaders` were set by the user, and may be credentials under any name. */
export function masker(maskKnown: (text: string) => string, ownHeaders: string[]): Masker {
  const own = new Set(ownHeaders.map((name) => name.toLowerCase()));
  const address = (url: string): string => maskAddress(maskKnown(url));
  return {
    address,
    header(name, value) {
      const lower = name.toLowerCase();
      if (lower === "cookie") return value.replace(/(^|;\s*)([^=;]*=)?[^;]+/g, `$1$2${MASK}`);
      if (lower === "set-cookie") return value.replace(/^([^=;]*=)?[^;]*/, `$1${MASK}`);
      if (lower.endsWith("authorization")) return `${/^[a-z]{1,12} (?=.)/i.exec(value)?.[0] ?? ""}${MASK}`;
      if (own.has(lower) || isCredentialName(name)) return MASK;
      return ADDRESS_HEADERS.includes(lower) ? address(value) : maskKnown(value);
    },
    body(raw, contentType) {
      const text = maskKnown(raw);
      if (/x-www-form-urlencoded/i.test(contentType)) return maskFields(text);
      if (/multipart/i.test(contentType))
        return text.replace(MULTIPART_FIELD, (whole, start, name) => (isCredentialName(name) ? start + MASK : whole));
      // Pages often send JSON as text/plain.
      return /^\s*[[{]/.test(text) ? maskJson(text) : text;
    },
  };
}

/** Masks its password, and each parameter that is named as a credential. */
export function maskAddress(url: string): string {
  return maskFields(url.replace(/^(\w+:\/\/[^/?#:]*:)[^/?#]*@/, `$1${MASK}@`));
}

function maskFields(text: string): string {
  return text.replace(FORM_FIELD, (whole, name) =>
    isCredentialName(name.replace(/%5[bd]/gi, " ")) ? `${name}=${MASK}` : whole,
  );
}

function maskJson(text: string): string {
  let masked = "";
  let done = 0;
  for (const { 0: key, 1: name = "", index } of text.matchAll(JSON_KEY)) {
    const start = index + key.length;
    if (index < done || text.startsWith('""', start) || !isCredentialName(name)) continue;
    masked += `${text.slice(done, start)}"${MASK}"`;
    done = endOfValue(text, start);
  }
  return masked + text.slice(done);
}

function endOfValue(text: string, start: number): number {
  JSON_NUMBER.lastIndex = start;
  if (JSON_NUMBER.test(text)) return JSON_NUMBER.lastIndex;
  let end = start + 1;
  while (end < text.length && text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
  return end + 1;
}
