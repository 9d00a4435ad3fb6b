import type { Protocol } from "puppeteer-core";
import type { Exchange, Header } from "./exchange.ts";
import type { Masker } from "./masking.ts";

const MOST_ENTRIES = 50_000;
const MOST_BODY_CHARACTERS = 200 * 2 ** 20;
const UNKNOWN = -1;

/** The requests since `har start`. Bodies are taken as they arrive, as Chrome drops them with their page. */
export class HarRecording {
  /** Requests past the limits. */
  leftOut = 0;
  private readonly exchanges = new Map<Exchange, Promise<string | undefined>>();
  private characters = 0;

  get size(): number {
    return this.exchanges.size;
  }

  [Symbol.iterator](): Iterator<Exchange> {
    return this.exchanges.keys();
  }

  started(exchange: Exchange): void {
    if (this.exchanges.size >= MOST_ENTRIES || this.characters >= MOST_BODY_CHARACTERS) this.leftOut++;
    else this.exchanges.set(exchange, this.counted(exchange.requestBody()));
  }

  finished(exchange: Exchange): void {
    if (this.exchanges.has(exchange) && this.characters < MOST_BODY_CHARACTERS)
      void this.counted(exchange.responseBody({ keep: true }));
  }

  /** Masking comes last, so that it also covers a secret that was typed after its first request. */
  async toHar(mask: Masker): Promise<{ har: object; entries: number; missingBodies: number }> {
    const entries = await Promise.all(
      [...this.exchanges].map(async ([exchange, sent]) =>
        toEntry(exchange, await sent, await exchange.responseBody(), mask),
      ),
    );
    const har = { log: { version: "1.2", creator: { name: "Oriel", version: BUILD_VERSION }, entries } };
    const missingBodies = entries.filter(({ response }) => response.content.comment).length;
    return { har, entries: entries.length, missingBodies };
  }

  release(): void {
    for (const exchange of this.exchanges.keys()) exchange.forgetBody();
  }

  private async counted(body: Promise<string | undefined>): Promise<string | undefined> {
    const text = await body;
    this.characters += text?.length ?? 0;
    return text;
  }
}

interface Entry {
  response: { content: { comment?: string; [field: string]: unknown }; [field: string]: unknown };
  [field: string]: unknown;
}

function toEntry(exchange: Exchange, sent: string | undefined, received: string | undefined, mask: Masker): Entry {
  const { request, answer, failure, requestType } = exchange;
  const httpVersion = ({ h2: "HTTP/2", h3: "HTTP/3" }[answer?.protocol ?? ""] ?? answer?.protocol ?? "").toUpperCase();
  const requestHeaders = exchange.requestHeaders(mask);
  const responseHeaders = exchange.responseHeaders(mask);
  const url = asUri(mask.address(request.url));
  const mimeType = valuesOf(responseHeaders, "content-type")[0] ?? answer?.mimeType ?? "";
  const timings = timingsOf(exchange);
  const { ssl: _, ...counted } = timings;
  return {
    startedDateTime: exchange.date.toISOString(),
    time: round(Object.values(counted).reduce((sum, ms) => sum + Math.max(0, ms), 0)),
    request: {
      method: request.method,
      url,
      httpVersion,
      cookies: valuesOf(requestHeaders, "cookie").flatMap((line) => line.split(/;\s*/).map(toCookie)),
      headers: requestHeaders,
      queryString: [...(URL.parse(url)?.searchParams ?? [])].map(([name, value]) => ({ name, value })),
      postData: request.hasPostData ? { mimeType: requestType, text: mask.body(sent ?? "", requestType) } : undefined,
      headersSize: UNKNOWN,
      bodySize: sent === undefined && request.hasPostData ? UNKNOWN : Buffer.byteLength(sent ?? ""),
    },
    response: {
      status: answer?.status ?? 0,
      statusText: answer?.statusText ?? "",
      httpVersion,
      cookies: valuesOf(responseHeaders, "set-cookie").map((line) => toCookie(line.split(";")[0] ?? "")),
      headers: responseHeaders,
      content: {
        size: received === undefined ? UNKNOWN : Buffer.byteLength(received),
        mimeType,
        text: received && mask.body(received, mimeType),
        comment: received === undefined && exchange.hasTextBody ? "The browser did not keep this body." : undefined,
      },
      redirectURL: valuesOf(responseHeaders, "location")[0] ?? "",
      headersSize: UNKNOWN,
      bodySize: UNKNOWN,
      _transferSize: exchange.bytes,
      _error: failure,
    },
    cache: {},
    timings,
    serverIPAddress: answer?.remoteIPAddress?.replace(/[[\]]/g, "") || undefined,
    _resourceType: exchange.type.toLowerCase(),
    _tabId: exchange.tabId,
    _routed: exchange.isRouted || undefined,
  };
}

/** Browsers send characters, such as | and {, that the schema's URI format does not have. */
function asUri(url: string): string {
  const [, start = "", rest = ""] = /^([^/]*\/\/[^/]*)?(.*)$/s.exec(url.toWellFormed()) ?? [];
  return (
    start.replace(/[^!-~]+/g, encodeURIComponent) +
    rest.replace(/[^\w.~:/?@!$&'()*+,;=%-]+|%(?![\da-f]{2})/gi, encodeURIComponent)
  );
}

function valuesOf(headers: Header[], lowerCaseName: string): string[] {
  return headers.filter(({ name }) => name.toLowerCase() === lowerCaseName).map(({ value }) => value);
}

function toCookie(pair: string): Header {
  const split = pair.indexOf("=");
  return { name: pair.slice(0, Math.max(0, split)), value: pair.slice(split + 1) };
}

function round(ms: number): number {
  return Math.round(ms * 1000) / 1000;
}

type Phase = "blocked" | "dns" | "connect" | "ssl" | "send" | "wait" | "receive";

function timingsOf({ answer, startedAt, milliseconds = 0 }: Exchange): Record<Phase, number> {
  const timing: Protocol.Network.ResourceTiming | undefined = answer?.timing;
  const unconnected = { blocked: UNKNOWN, dns: UNKNOWN, connect: UNKNOWN, ssl: UNKNOWN };
  if (!timing || timing.sendStart < 0) return { ...unconnected, send: 0, wait: round(milliseconds), receive: 0 };
  const between = (start: number, end: number): number => round(Math.max(0, end - start));
  const phase = (start: number, end: number): number => (start < 0 ? UNKNOWN : between(start, end));
  const queued = Math.max(0, (timing.requestTime - startedAt) * 1000);
  const firstStep = [timing.dnsStart, timing.connectStart, timing.sendStart].find((ms) => ms >= 0) ?? 0;
  return {
    blocked: round(queued + firstStep),
    dns: phase(timing.dnsStart, timing.dnsEnd),
    connect: phase(timing.connectStart, timing.connectEnd),
    ssl: phase(timing.sslStart, timing.sslEnd),
    send: between(timing.sendStart, timing.sendEnd),
    wait: between(timing.sendEnd, timing.receiveHeadersEnd),
    receive: between(queued + timing.receiveHeadersEnd, milliseconds),
  };
}
