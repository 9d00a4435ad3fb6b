import sniffEncoding from "html-encoding-sniffer";
import { currentBounds } from "../policy/files.ts";
import type { Domains } from "../protocol/domains.ts";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { clip } from "../protocol/wording.ts";

/** How `read` reaches the network: the session's settings, without its browser. Each is asked anew at each hop. */
export interface Access {
  /** An address must be in each of these lists. */
  allowed: Domains[];
  headersFor(url: string): Record<string, string>;
  /** The Authorization header to answer a Basic challenge with. */
  loginFor(url: string): string | undefined;
  /** With no answer, the daemon's proxy variables hold. */
  proxyFor(url: string): Bun.FetchProxyOption | undefined;
  ignoresCertificates: boolean;
  signal: AbortSignal;
}

export interface Fetched {
  /** After redirects. */
  url: string;
  status: number;
  contentType: string;
  kind: "markdown" | "plain" | "html" | "data" | "binary";
  /** Empty for a binary answer, which is not downloaded. */
  text: string;
  /** The answer was longer than `LARGEST_ANSWER`. */
  isCut: boolean;
}

const LARGEST_ANSWER = 16 * 2 ** 20;
const PREFER_MARKDOWN = "text/markdown, text/plain;q=0.9, text/html;q=0.8, */*;q=0.1";
const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const KINDS: [type: RegExp, kind: Fetched["kind"]][] = [
  [/^text\/(?:x-)?markdown/i, "markdown"],
  [/^text\/plain|^$/i, "plain"],
  [/^text\/html|^application\/xhtml/i, "html"],
  [/^text\/|^(?:application|image)\/[^;]*(?:json|xml|yaml|toml|javascript)(?:;|$)/i, "data"],
];

const ADVICE: [cause: RegExp, advice: string][] = [
  [/refused/i, "Nothing is listening there. Start the server, or check the port."],
  [/cert/i, "For a server of your own, add --ignore-https-errors."],
];

/** One GET, with its redirects. */
export async function get(address: string, access: Access, accept = PREFER_MARKDOWN): Promise<Fetched> {
  let url = new URL(address);
  try {
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const response = await request(url, access, accept);
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      if (!location) return await receive(response, url.href);
      await response.body?.cancel();
      url = new URL(location, url);
    }
  } catch (error) {
    access.signal.throwIfAborted();
    if (error instanceof OrielError) throw error;
    const cause = (error as NodeJS.ErrnoException).code ?? clip(messageOf(error), 200);
    const advice = ADVICE.find(([pattern]) => pattern.test(cause))?.[1] ?? "Check the address and the network.";
    throw new OrielError("navigation_failed", `${nameOf(url.href)} could not be fetched (${cause}). ${advice}`);
  }
  throw new OrielError("navigation_failed", `${nameOf(address)} redirects more than ${MOST_REDIRECTS} times.`);
}

export function withoutLogin(address: string): string {
  return address.replace(/^(\w+:\/\/)[^/?#]*@/, "$1");
}

/** An address for a message, without its password or query. */
export function nameOf(address: string): string {
  const { origin, pathname } = new URL(address);
  return clip(origin + pathname, 300);
}

async function request(url: URL, access: Access, accept: string): Promise<Response> {
  const { href, protocol } = url;
  for (const list of access.allowed) list.require(href);
  // `fetch` would also read files.
  if (protocol !== "http:" && protocol !== "https:") {
    throw new OrielError(
      "unreadable",
      `read fetches http and https addresses, not ${clip(protocol, 40)}. For a file, \`oriel open\` it, then \`oriel read\`.`,
    );
  }
  currentBounds.getStore()?.checkAddress(href);
  const headers = new Headers({ accept, "user-agent": `Oriel/${BUILD_VERSION}` });
  for (const [name, value] of Object.entries(access.headersFor(href))) headers.set(name, value);
  const send = (): Promise<Response> =>
    fetch(href, {
      headers,
      redirect: "manual",
      signal: access.signal,
      proxy: access.proxyFor(href),
      tls: access.ignoresCertificates ? { rejectUnauthorized: false } : undefined,
    });
  const response = await send();
  const asksForPassword = response.status === 401 && /\bbasic\b/i.test(response.headers.get("www-authenticate") ?? "");
  const login = asksForPassword && access.loginFor(href);
  if (!login) return response;
  await response.body?.cancel();
  headers.set("authorization", login);
  return send();
}

async function receive(response: Response, address: string): Promise<Fetched> {
  const { status, body } = response;
  const contentType = response.headers.get("content-type") ?? "";
  const url = withoutLogin(address);
  const kind = KINDS.find(([pattern]) => pattern.test(contentType))?.[1];
  // Static servers that do not know the extension call a .md file binary.
  const isNamedText = /octet-stream/i.test(contentType) && /\.(?:md|txt)$/i.test(new URL(url).pathname);
  if (!kind && !isNamedText) {
    await body?.cancel();
    return { url, status, contentType, kind: "binary", text: "", isCut: false };
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    chunks.push(chunk);
    if (size > LARGEST_ANSWER) break;
  }
  const bytes = Buffer.concat(chunks, Math.min(size, LARGEST_ANSWER));
  const hints = {
    transportLayerEncodingLabel: /charset="?([\w-]+)/i.exec(contentType)?.[1],
    defaultEncoding: "UTF-8",
    // Turns off the search for a <meta> tag.
    xml: kind !== "html",
  };
  const text = new TextDecoder(sniffEncoding(bytes, hints) as Bun.Encoding).decode(bytes);
  return { url, status, contentType, kind: kind ?? "plain", text, isCut: size > LARGEST_ANSWER };
}
