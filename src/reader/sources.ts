import { ignore, OrielError } from "../protocol/errors.ts";
import { clip, oneLine, quote } from "../protocol/wording.ts";
import { type Access, type Fetched, get, nameOf } from "./fetch.ts";
import { toMarkdown } from "./html.ts";
import { ancestorsOf, linkFor, twinsOf } from "./llms.ts";

export type Source = "markdown" | "twin" | "text" | "llms-link" | "html" | "raw" | "llms-index" | "llms-full" | "tab";

/** A document, and how it was come by. */
export interface Reading {
  finalUrl: string;
  status: number | null;
  contentType: string;
  source: Source;
  truncated: boolean;
  content: string;
}

/** A guess at an address must not hold up a page that has already arrived. */
const GUESS_WAIT_MS = 3000;
const STARTS_AS_HTML = /^\s*<(?:!doctype html|html[\s>])/i;

function toReading({ url, status, contentType, isCut, text }: Fetched, source: Source, content = text): Reading {
  const lines = source === "raw" ? content : content.replaceAll("\r\n", "\n");
  return { finalUrl: url, status, contentType, source, truncated: isCut, content: lines };
}

function isOk({ status }: Fetched): boolean {
  return status >= 200 && status < 300;
}

/** Sites answer unknown paths with their app's HTML, under any status and type. */
function isDocument(fetched: Fetched): boolean {
  const { kind, text } = fetched;
  return isOk(fetched) && (kind === "markdown" || kind === "plain") && text.trim() !== "" && !STARTS_AS_HTML.test(text);
}

/** Asks for all at once, and gives the first in the list that is there. */
async function firstDocument(answers: Promise<Fetched | undefined>[]): Promise<Fetched | undefined> {
  for (const answer of answers) {
    const fetched = await answer;
    if (fetched && isDocument(fetched)) return fetched;
  }
  return undefined;
}

function requireText(fetched: Fetched): Fetched {
  const { url, status, contentType, kind, text } = fetched;
  if (!isOk(fetched)) {
    const said = kind === "html" ? toMarkdown(text.slice(0, 100_000), url) : text;
    const next = [401, 403].includes(status)
      ? "read sends no cookies: if it needs a login or a browser, `oriel open` it, then `oriel read`."
      : "Check the address.";
    const detail = said.trim() ? ` ${quote(oneLine(said.slice(0, 1000)), 200)}` : "";
    throw new OrielError("unreadable", `${nameOf(url)} answered ${status}${detail}. ${next}`, {
      finalUrl: url,
      status,
    });
  }
  if (kind !== "binary") return fetched;
  throw new OrielError(
    "unreadable",
    `${nameOf(url)} is ${clip(contentType, 100)}, which is not text. \`oriel open\` shows or downloads it.`,
  );
}

export async function readRaw(url: string, access: Access): Promise<Reading> {
  return toReading(requireText(await get(url, access, "*/*")), "raw");
}

/** The best Markdown for a page: the site's own if it has any, or else the page's HTML, converted. */
export async function readPage(url: string, access: Access, requireMarkdown: boolean): Promise<Reading> {
  const page = await get(url, access);
  const isMarkdown = page.kind === "markdown" || (page.kind === "plain" && /\.md$/i.test(new URL(page.url).pathname));
  if (isOk(page) && isMarkdown) return toReading(page, "markdown");

  const choseFormat = Object.keys(access.headersFor(page.url)).some((name) => name.toLowerCase() === "accept");
  const isPlain = isOk(page) && page.kind === "plain" && !STARTS_AS_HTML.test(page.text);
  const mayHaveTwin = !choseFormat && (page.kind === "html" || page.kind === "plain");
  const search = mayHaveTwin ? sitesOwn(page.url, access, { viaIndex: !isPlain || requireMarkdown }) : undefined;
  const isText = isPlain || page.kind === "data";
  // While the guesses are under way, as most come to nothing.
  const content = isOk(page) && !isText && !requireMarkdown ? toMarkdown(page.text, page.url) : "";
  const own = await search;
  if (own) return own;

  requireText(page);
  if (requireMarkdown) {
    throw new OrielError(
      "no_markdown",
      `${nameOf(page.url)} is ${clip(page.contentType, 100)}, and has no .md twin or link in an llms.txt. Without --require-md it is converted.`,
    );
  }
  if (isText) return toReading(page, "text");
  if (content) return toReading(page, "html", content);
  throw new OrielError(
    "unreadable",
    `${nameOf(page.url)} has no text until its scripts run. \`oriel open\` it, then \`oriel read\`.`,
  );
}

async function sitesOwn(
  url: string,
  access: Access,
  { viaIndex }: { viaIndex: boolean },
): Promise<Reading | undefined> {
  const signal = AbortSignal.any([access.signal, AbortSignal.timeout(GUESS_WAIT_MS)]);
  const guess = (address: string): Promise<Fetched | undefined> => get(address, { ...access, signal }).catch(ignore);
  const twins = twinsOf(url).map(guess);
  const indexes = viaIndex ? ancestorsOf(url, "llms.txt").map(guess) : [];
  // A twin that redirects to the home page's Markdown is not this page's.
  const isTwin = (found?: Fetched): boolean => found !== undefined && /\.md$/i.test(new URL(found.url).pathname);
  const twin = await firstDocument(twins.map((answer) => answer.then((found) => (isTwin(found) ? found : undefined))));
  if (twin) return toReading(twin, "twin");
  const index = await firstDocument(indexes);
  const link = index && linkFor(url, index);
  const linked = link && link !== url ? await firstDocument([get(link, access).catch(ignore)]) : undefined;
  return linked && toReading(linked, "llms-link");
}

/** The nearest llms.txt or llms-full.txt, from the page's folder up. One at a time, as the latter can be huge. */
export async function readLlms(url: string, access: Access, which: "index" | "full"): Promise<Reading> {
  const file = which === "full" ? "llms-full.txt" : "llms.txt";
  if (!/^https?:/.test(url)) await get(url, access);
  for (const address of ancestorsOf(url, file)) {
    const fetched = await get(address, access);
    if (isDocument(fetched)) return toReading(fetched, `llms-${which}`);
  }
  throw new OrielError(
    "no_markdown",
    `there is no ${file} at or above ${nameOf(url)}. ${which === "full" ? "Try --llms index, or read" : "Read"} the page itself.`,
  );
}
