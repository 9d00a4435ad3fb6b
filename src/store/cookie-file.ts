import { split } from "shlex";
import { z } from "zod";
import { type ErrorCode, OrielError } from "../protocol/errors.ts";
import type { Cookie } from "../protocol/storage.ts";
import { count } from "../protocol/wording.ts";
import { parseJson } from "./text.ts";

/** A cookie as a file has it. One with no domain belongs to its `url`, or else to where the caller says. */
export type FoundCookie = Pick<Cookie, "name" | "value"> & Partial<Cookie> & { url?: string };

const CURL = /^[ \t]*(?:\$ )?curl(?:\.exe)?(?=\s)/im;
const CURL_FLAGS_WITH_VALUES = /^(?:-[AdeFoTuxX]|--(?:data.*|form|json|output|proxy|referer|request|user|user-agent))$/;
const NETSCAPE_ROW = /^\S+\t(?:TRUE|FALSE)\t/im;
const COOKIE_HEADER = /^[ \t]*cookie[ \t]*:(.*)/im;
/** An expiry past the year 33,000 in seconds is one in milliseconds. */
const LATEST_SECONDS = 1e12;
/** Three times what a browser keeps. */
const MOST_COOKIES = 10_000;
const LONGEST_CURL = 2 ** 20;

/** Reads "Copy as cURL", a JSON list, a Netscape cookies.txt or a Cookie header. Errors never quote the text. */
export function parseCookies(written: string, source: string): FoundCookie[] {
  const refuse: Refuse = (cause, code = "bad_state") => {
    throw new OrielError(code, `${source} ${cause} No cookie was set.`);
  };
  const text = written.replace(/\r\n?/g, "\n");
  if (text.includes("\0")) refuse("is not UTF-8 text. Save it as UTF-8.");
  const isJson = /^\s*[[{]/.test(text);
  const read = isJson ? fromJson(parseJson(text, source, "bad_state"), refuse) : readerFor(text)(text, refuse);
  refuseTooMany(read, refuse);
  return read.length > 0 ? read : refuse("has no cookies. Copy a request that was made while logged in.");
}

type Refuse = (cause: string, code?: ErrorCode) => never;

function readerFor(text: string): (text: string, refuse: Refuse) => FoundCookie[] {
  if (CURL.test(text)) return fromCurlCommands;
  return NETSCAPE_ROW.test(text) || /^\s*#/.test(text) ? fromNetscape : fromBareHeader;
}

function refuseTooMany({ length }: unknown[], refuse: Refuse): void {
  if (length > MOST_COOKIES) refuse(`has more than ${count(MOST_COOKIES, "cookie")}.`, "too_large");
}

function fromHeader(header: string, url?: string): FoundCookie[] {
  // One more than the limit is enough to refuse it.
  const pairs = header.matchAll(/[^;\s][^;]*/g).take(MOST_COOKIES + 1);
  return Array.from(pairs, ([pair]) => {
    const equals = pair.indexOf("=");
    return { name: pair.slice(0, Math.max(0, equals)).trim(), value: pair.slice(equals + 1).trim(), url };
  });
}

function fromBareHeader(text: string, refuse: Refuse): FoundCookie[] {
  const header = COOKIE_HEADER.exec(text)?.[1] ?? text.trim().replace(/;\s+/g, "; ");
  if (/^\s*(?:[^\s=;:]+=.*)?$/.test(header)) return fromHeader(header);
  return refuse("is not a curl command, a JSON list of cookies, a Netscape cookies.txt or a Cookie header.");
}

function fromCurlCommands(text: string, refuse: Refuse): FoundCookie[] {
  if (text.length > LONGEST_CURL) refuse("has more than 1 MiB of curl commands. Copy one GET request.", "too_large");
  const [, ...commands] = text.split(CURL);
  return commands.flatMap((command) => fromCurl(command, refuse));
}

function fromCurl(command: string, refuse: Refuse): FoundCookie[] {
  const words = wordsOf(command) ?? refuse("has a curl command with an unclosed quote, so it may be cut short.");
  const headers: string[] = [];
  let url: string | undefined;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    const isCookie = word === "-b" || word === "--cookie";
    if (isCookie || word === "-H" || word === "--header") {
      const value = words[++index] ?? "";
      // Without "=", it names a file.
      const header = isCookie ? value.includes("=") && value : COOKIE_HEADER.exec(value)?.[1];
      if (header) headers.push(header);
    } else if (CURL_FLAGS_WITH_VALUES.test(word)) index++;
    else if (/^https?:\/\//i.test(word)) url ??= URL.parse(word.replace(/\\(?=[[\]{}])/g, ""))?.origin;
  }
  return headers.flatMap((header) => fromHeader(header, url));
}

function wordsOf(command: string): string[] | undefined {
  const isCmd = /(?:^|\s)\^"|\^[ \t]*$/m.test(command) && !/^\s*(?:--url )?\$?'/.test(command);
  // Some releases of Firefox put cmd's caret before each of these, also for bash.
  const hasStrayCarets = !isCmd && /Firefox\//.test(command) && !/(?<!\^)[&|]/.test(command);
  const unescaped = isCmd
    ? command.replace(/\^[ \t]*\n/g, " ").replace(/\^(.)/g, "$1")
    : command.replace(/\\[ \t]*\n/g, " ");
  try {
    return split(hasStrayCarets ? unescaped.replace(/\^(?=[&|])/g, "") : unescaped);
  } catch {
    return undefined;
  }
}

function withSubdomains(domain: string, isWith: boolean): string {
  return domain.replace(/^\.?/, isWith ? "." : "");
}

function fromNetscape(text: string, refuse: Refuse): FoundCookie[] {
  return text.split("\n").flatMap((written, index) => {
    const line = written.replace(/^ +|(?<! ) +$/g, "");
    const row = line.replace(/^#HttpOnly_/i, "");
    if (!row.trim() || row.startsWith("#")) return [];
    const [domain = "", subdomains = "", path, secure = "", expiry, name, value = ""] = row.split("\t");
    const isTrue = (word: string): boolean => word.toUpperCase() === "TRUE";
    if (name === undefined || !/^(?:TRUE|FALSE){2}$/i.test(subdomains + secure) || Number.isNaN(Number(expiry)))
      refuse(`line ${index + 1} lacks the seven fields of a cookies.txt, with tabs between them.`);
    const expires = toSeconds(Number(expiry));
    const flags = { httpOnly: row !== line, secure: isTrue(secure) };
    return { name: name ?? "", value, domain: withSubdomains(domain, isTrue(subdomains)), path, expires, ...flags };
  });
}

function toSeconds(expiry: number | null | undefined): number {
  return expiry && expiry > 0 ? (expiry > LATEST_SECONDS ? expiry / 1000 : expiry) : -1;
}

const SAME_SITE: Record<string, Cookie["sameSite"]> = { strict: "Strict", none: "None", no_restriction: "None" };

const jsonCookie = z.object({
  name: z.string(),
  value: z.string(),
  url: z.string().optional(),
  domain: z.string().optional(),
  path: z.string().optional(),
  hostOnly: z.boolean().optional(),
  httpOnly: z.boolean().optional(),
  secure: z.boolean().optional(),
  sameSite: z.string().nullish(),
  expires: z.number().nullish(),
  expirationDate: z.number().nullish(),
  expiry: z.number().nullish(),
  partitionKey: z.union([z.string(), z.object({ topLevelSite: z.string().optional() })]).nullish(),
});

/** As Playwright, Puppeteer, Selenium and Cookie-Editor write them. */
function fromJson(json: unknown, refuse: Refuse): FoundCookie[] {
  const list = Array.isArray(json) ? json : (json as { cookies?: unknown }).cookies;
  if (Array.isArray(list)) refuseTooMany(list, refuse);
  const { data, error } = z.array(jsonCookie).safeParse(list);
  if (error)
    return refuse(`is not a list of cookies (${error.issues[0]?.path.join(".")} ${error.issues[0]?.message}).`);
  return data.map(({ domain, hostOnly, sameSite, expires, expirationDate, expiry, partitionKey, ...cookie }) => ({
    ...cookie,
    domain: domain && hostOnly !== undefined ? withSubdomains(domain, !hostOnly) : domain || undefined,
    sameSite: SAME_SITE[sameSite?.toLowerCase() ?? ""] ?? "Lax",
    expires: toSeconds(expires ?? expirationDate ?? expiry),
    partitionKey: (typeof partitionKey === "string" ? partitionKey : partitionKey?.topLevelSite) || undefined,
  }));
}
