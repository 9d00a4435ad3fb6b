import type { Protocol } from "puppeteer-core";
import { ignore } from "../../protocol/errors.ts";
import type { CDPSession } from "../cdp.ts";
import { type Feature, stateFor, type Target } from "../feature.ts";
import type { Session } from "../session.ts";
import { type Answer, type Chain, Exchange } from "./exchange.ts";
import type { HarRecording } from "./har.ts";
import { isDocument, isDuplicate } from "./targets.ts";

const MOST_REQUESTS = 2000;
/** Of addresses and request bodies, which a page can make as long as it likes. */
const MOST_CHARACTERS = 16 * 2 ** 20;
const WORKER_BUFFERS = { maxTotalBufferSize: 8 * 2 ** 20, maxResourceBufferSize: 4 * 2 ** 20 };

/** A session's latest requests, from all its tabs, frames and workers. */
class RequestLog {
  /** Oldest first. */
  readonly exchanges = new Set<Exchange>();
  /** How many have made way for newer ones since the log was last cleared. */
  dropped = 0;
  recording?: HarRecording;
  private readonly chains = new Map<string, Chain>();
  private readonly routedEarly = new Map<string, string>();
  private lastId = 0;
  private characters = 0;

  clear(): void {
    this.exchanges.clear();
    this.dropped = this.characters = 0;
  }

  noteRouted(requestId: string, url: string): void {
    const chain = this.chains.get(requestId);
    if (chain) chain.routedUrl = url;
    else keepNewest(this.routedEarly.set(requestId, url));
  }

  watch(target: Target): void {
    const { cdp } = target;
    cdp.on("Network.requestWillBeSent", (event) => this.onSent(event, target));
    cdp.on("Network.requestWillBeSentExtraInfo", ({ requestId, headers }) =>
      this.chainOf(requestId, cdp).sentOnWire.push(headers),
    );
    cdp.on("Network.responseReceivedExtraInfo", ({ requestId, headers }) =>
      this.chainOf(requestId, cdp).receivedOnWire.push(headers),
    );
    cdp.on("Network.responseReceived", ({ requestId, response, hasExtraInfo }) =>
      this.update(requestId, { answer: toAnswer(response), wasOnWire: hasExtraInfo }),
    );
    cdp.on("Network.loadingFinished", ({ requestId, timestamp, encodedDataLength }) => {
      const exchange = this.update(requestId, { endedAt: timestamp, bytes: encodedDataLength });
      if (!exchange) return;
      exchange.chain.cdp = cdp;
      this.recording?.finished(exchange);
    });
    cdp.on("Network.loadingFailed", ({ requestId, timestamp, errorText, corsErrorStatus }) =>
      this.update(requestId, {
        endedAt: timestamp,
        failure: corsErrorStatus ? `CORS ${corsErrorStatus.corsError}` : errorText,
      }),
    );
    cdp.on("Network.webSocketCreated", ({ requestId, url }) =>
      this.add(target, requestId, "WebSocket", { url, method: "GET", headers: {} }, 0, new Date()),
    );
    cdp.on("Network.webSocketHandshakeResponseReceived", ({ requestId, response }) => {
      this.update(requestId, { answer: response })?.chain.sentOnWire.push(response.requestHeaders ?? {});
    });
    cdp.on("Network.webSocketFrameError", ({ requestId, errorMessage }) =>
      this.update(requestId, { failure: errorMessage || "the connection failed" }),
    );
  }

  private onSent(event: Protocol.Network.RequestWillBeSentEvent, target: Target): void {
    const { requestId, redirectResponse, timestamp, type = "Other", wallTime } = event;
    const { url, method, headers, hasPostData, postData } = event.request;
    if (url.startsWith("data:") || url.startsWith("blob:")) return;
    if (redirectResponse) {
      this.update(requestId, {
        answer: toAnswer(redirectResponse),
        wasOnWire: event.redirectHasExtraInfo,
        endedAt: timestamp,
        bytes: redirectResponse.encodedDataLength,
      });
    }
    const request = { url, method, headers, hasPostData, postData };
    this.add(target, requestId, type, request, timestamp, new Date(wallTime * 1000));
  }

  private add(
    { cdp, tab }: Target,
    requestId: string,
    type: string,
    request: Exchange["request"],
    startedAt: number,
    date: Date,
  ): void {
    const chain = this.chainOf(requestId, cdp);
    const exchange = new Exchange(`r${++this.lastId}`, chain, tab?.id || null, type, request, startedAt, date);
    chain.hops.push(exchange);
    this.exchanges.add(exchange);
    this.characters += sizeOf(exchange);
    this.recording?.started(exchange);
    for (const oldest of this.exchanges) {
      if (oldest === exchange || (this.exchanges.size <= MOST_REQUESTS && this.characters <= MOST_CHARACTERS)) break;
      this.exchanges.delete(oldest);
      this.characters -= sizeOf(oldest);
      this.dropped++;
      if (oldest.endedAt !== undefined && oldest.chain !== chain) this.chains.delete(oldest.chain.requestId);
    }
  }

  private chainOf(requestId: string, cdp: CDPSession): Chain {
    const known = this.chains.get(requestId);
    if (known) return known;
    const routedUrl = this.routedEarly.get(requestId);
    const chain = { requestId, cdp, hops: [], sentOnWire: [], receivedOnWire: [], routedUrl };
    keepNewest(this.chains.set(requestId, chain));
    return chain;
  }

  private update(requestId: string, facts: Partial<Exchange>): Exchange | undefined {
    const exchange = this.chains.get(requestId)?.hops.at(-1);
    return exchange && Object.assign(exchange, facts);
  }
}

function keepNewest(byRequest: Map<string, unknown>): void {
  if (byRequest.size > 2 * MOST_REQUESTS) byRequest.delete(byRequest.keys().next().value ?? "");
}

function sizeOf({ request: { url, postData = "" } }: Exchange): number {
  return url.length + postData.length;
}

function toAnswer(response: Protocol.Network.Response): Answer {
  const { status, statusText, headers, mimeType, protocol, timing, remoteIPAddress } = response;
  return { status, statusText, headers, mimeType, protocol, timing, remoteIPAddress };
}

export const logOf = stateFor((_: Session) => new RequestLog());

export const requestLog: Feature = {
  saved: {
    key: "har-1",
    save: (session) => (logOf(session).recording ? true : undefined),
    restore: (session) => session.note("the HAR recording was lost; `oriel network har start` begins another"),
  },

  keepsAwake: (tab) => logOf(tab.session).recording !== undefined,

  targetAttached(target) {
    if (isDuplicate(target)) return undefined;
    logOf(target.session).watch(target);
    // A tab has done this for its documents.
    return isDocument(target) ? undefined : target.cdp.send("Network.enable", WORKER_BUFFERS).catch(ignore);
  },
};
