import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { aboutToOpen } from "../policy/file-use.ts";
import { currentBounds } from "../policy/files.ts";
import { OrielError } from "../protocol/errors.ts";
import { clip, quote } from "../protocol/wording.ts";

const SCHEMES = /^(?:https?|file|about|data|blob|chrome|chrome-extension|view-source):/i;
const OTHER_SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
const LOCAL_HOST = /^(?:(?:[\w-]+\.)*localhost|[\d.]+|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)/i;
const FILE_LIKE = /^\.{0,2}\/|^[^/]+\.(?:html?|svg)$/i;

/** What a user typed, as a full address: a URL, a host with an optional port and path, or a file. */
export function toAddress(written: string, cwd: string): string {
  const address = resolveAddress(written, cwd);
  currentBounds.getStore()?.checkAddress(address);
  aboutToOpen(address);
  return address;
}

function resolveAddress(written: string, cwd: string): string {
  const text = written.trim();
  const refuse = (): never => {
    throw new OrielError(
      "usage",
      `${quote(text, 200)} is not an address. Give one like example.com, localhost:3000 or ./page.html.`,
    );
  };
  if (SCHEMES.test(text)) return URL.parse(text)?.href ?? refuse();
  if (OTHER_SCHEME.test(text)) return refuse();

  const [, file = "", rest = ""] = /^([^?#]*)(.*)$/s.exec(text) ?? [];
  if (
    FILE_LIKE.test(file) ||
    (/\.\w+$/.test(file) && existsSync(resolve(cwd, file)) && !existsSync(`${resolve(cwd, file)}/.`))
  ) {
    const path = resolve(cwd, file);
    currentBounds.getStore()?.checkPath(path);
    if (!existsSync(path))
      throw new OrielError("navigation_failed", `there is no file ${path}. For a page on a server, give its host too.`);
    return pathToFileURL(path).href + rest;
  }
  return URL.parse(`${LOCAL_HOST.test(text) ? "http" : "https"}://${text}`)?.href ?? refuse();
}

/** An address for a reply: without the origin where it is the page's own, and never with a password. */
export function shortAddress(url: string, pageUrl = ""): string {
  const parsed = URL.parse(url);
  if (!parsed?.protocol.startsWith("http")) return clip(url, 200);
  const path = parsed.pathname + parsed.search + parsed.hash;
  return clip(parsed.origin === URL.parse(pageUrl)?.origin ? path : parsed.origin + path, 300);
}
