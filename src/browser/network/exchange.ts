import type { Protocol } from "puppeteer-core";
import { within } from "../../protocol/deadline.ts";
import { ignore } from "../../protocol/errors.ts";
import type { CDPSession } from "../cdp.ts";
import type { Masker } from "./masking.ts";

export interface Header {
  name: string;
  value: string;
}

export type Answer = Pick<Protocol.Network.Response, "status" | "statusText" | "headers"> &
  Partial<Pick<Protocol.Network.Response, "mimeType" | "protocol" | "timing" | "remoteIPAddress">>;

/** A request and its redirects. Chrome reports the headers as they were on the wire apart, and in any order. */
export interface Chain {
  requestId: string;
  /** The channel that last spoke of it, which has its body. */
  cdp: CDPSession;
  hops: Exchange[];
  sentOnWire: Protocol.Network.Headers[];
  receivedOnWire: Protocol.Network.Headers[];
  routedUrl?: string;
}

const TEXT_TYPE = /^text\/|json|javascript|xml|x-www-form-urlencoded|graphql|yaml/i;
const BODY_WAIT_MS = 3000;

/** One request and its answer. Each hop of a redirect is one of these. */
export class Exchange {
  answer?: Answer;
  /** False for an answer from a cache or a mock. */
  wasOnWire = true;
  failure?: string;
  /** In seconds, on the clock of `startedAt`. */
  endedAt?: number;
  bytes?: number;
  private keptBody?: Promise<string | undefined>;

  constructor(
    readonly id: string,
    readonly chain: Chain,
    readonly tabId: string | null,
    readonly type: string,
    readonly request: Pick<Protocol.Network.Request, "url" | "method" | "headers" | "hasPostData" | "postData">,
    readonly startedAt: number,
    readonly date: Date,
  ) {}

  get milliseconds(): number | undefined {
    return this.endedAt === undefined ? undefined : Math.max(0, (this.endedAt - this.startedAt) * 1000);
  }

  get isRouted(): boolean {
    return this.chain.routedUrl === this.request.url;
  }

  get hasTextBody(): boolean {
    const isFinal = this.chain.hops.at(-1) === this;
    return isFinal && TEXT_TYPE.test(this.answer?.mimeType ?? "");
  }

  requestHeaders(mask: Masker): Header[] {
    return listHeaders(this.onWire(this.chain.sentOnWire) ?? this.request.headers, mask);
  }

  responseHeaders(mask: Masker): Header[] {
    return listHeaders(this.onWire(this.chain.receivedOnWire) ?? this.answer?.headers ?? {}, mask);
  }

  get requestType(): string {
    return Object.entries(this.request.headers).find(([name]) => /^content-type$/i.test(name))?.[1] ?? "";
  }

  async requestBody(): Promise<string | undefined> {
    const { cdp, requestId } = this.chain;
    if (this.request.postData !== undefined || !this.request.hasPostData) return this.request.postData;
    const reply = await within(BODY_WAIT_MS, cdp.send("Network.getRequestPostData", { requestId }).catch(ignore));
    return reply?.base64Encoded ? undefined : reply?.postData;
  }

  /** The text of the response, while Chrome still has it. With `keep`, it outlives the page. */
  responseBody({ keep = false } = {}): Promise<string | undefined> {
    const body = this.keptBody ?? this.askForBody();
    if (keep) this.keptBody = body;
    return body;
  }

  forgetBody(): void {
    this.keptBody = undefined;
  }

  private async askForBody(): Promise<string | undefined> {
    const { cdp, requestId } = this.chain;
    if (!this.hasTextBody) return undefined;
    const reply = await within(BODY_WAIT_MS, cdp.send("Network.getResponseBody", { requestId }).catch(ignore));
    return reply?.base64Encoded ? Buffer.from(reply.body, "base64").toString() : reply?.body;
  }

  private onWire(reports: Protocol.Network.Headers[]): Protocol.Network.Headers | undefined {
    const hops = this.chain.hops.filter(({ wasOnWire }) => wasOnWire);
    // A password challenge makes one hop report twice, and the last report is the one that counts.
    return hops.at(-1) === this && reports.length > hops.length ? reports.at(-1) : reports[hops.indexOf(this)];
  }
}

/** Chrome joins a repeated header's values with line breaks. */
function listHeaders(headers: Protocol.Network.Headers, mask: Masker): Header[] {
  return Object.entries(headers).flatMap(([name, values]) =>
    values.split("\n").map((value) => ({ name, value: mask.header(name, value) })),
  );
}
