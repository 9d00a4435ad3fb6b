import { clip, count } from "../../protocol/wording.ts";
import { shortAddress } from "../address.ts";
import { maskAddress } from "../network/masking.ts";
import type { Request } from "../requests.ts";
import type { Tab, TabEvent } from "../tab.ts";

const MOST_SHOWN = 6;
/** Reads that went well say little, and some apps make a dozen at each click. */
const MOST_READS_SHOWN = 3;

export function describeRequest({ method, url }: Request, tab: Tab): string {
  return `${method} ${clip(maskAddress(shortAddress(url, tab.url)), 120)}`;
}

function hasFailed({ status = 0, failure }: Request): boolean {
  return failure !== undefined || status >= 400;
}

/** The requests that the agent should hear of, in the order sent. Failures get a place first, then writes, then reads. */
export function requestEvents(requests: Request[], tab: Tab, onlyFailures: boolean): TabEvent[] {
  const worthTelling = requests.filter((request) => {
    const { isPolling, url, type, frameId, status } = request;
    if (isPolling || url.endsWith("/favicon.ico") || (type === "Document" && frameId === tab.targetId)) return false;
    return hasFailed(request) || (!onlyFailures && status !== undefined && (type === "XHR" || type === "Fetch"));
  });
  const kindOf = (request: Request) =>
    hasFailed(request) ? "failures" : request.method === "GET" ? "reads" : "writes";
  const { failures = [], writes = [], reads = [] } = Object.groupBy(worthTelling, kindOf);
  const shown = new Set([...failures, ...writes, ...reads.slice(0, MOST_READS_SHOWN)].slice(0, MOST_SHOWN));
  const events = worthTelling
    .filter((request) => shown.has(request))
    .map((request): TabEvent => {
      const { method, url, status, failure } = request;
      const outcome = failure && (status ?? 0) < 400 ? `failed: ${failure}` : status;
      return {
        type: "request",
        text: `${describeRequest(request, tab)} ${outcome}`,
        method,
        url: maskAddress(url),
        status,
      };
    });
  const rest = worthTelling.length - shown.size;
  return rest > 0 ? [...events, { type: "more", text: `… ${count(rest, "more request")}` }] : events;
}
