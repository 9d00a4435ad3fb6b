import { z } from "zod";
import { shortAddress } from "../browser/address.ts";
import type { Exchange, Header } from "../browser/network/exchange.ts";
import { logOf } from "../browser/network/log.ts";
import { type Masker, maskerFor } from "../browser/network/masking.ts";
import { budgetOf, SHOWN } from "../dispatch/budget.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { matchesGlob } from "../protocol/glob.ts";
import { count, MASK, quote } from "../protocol/wording.ts";

interface Summary {
  id: string;
  tabId: string | null;
  method: string;
  url: string;
  type: string;
  status: number | null;
  mimeType: string | null;
  failure: string | null;
  bytes: number | null;
  ms: number | null;
  routed: boolean;
}

function summarize(exchange: Exchange, mask: Masker): Summary {
  const { id, tabId, request, type, answer, failure, bytes, milliseconds } = exchange;
  return {
    id,
    tabId,
    method: request.method,
    url: mask.address(request.url),
    type: type.toLowerCase(),
    status: answer?.status ?? null,
    mimeType: answer?.mimeType ?? null,
    failure: failure ?? null,
    bytes: bytes ?? null,
    ms: milliseconds === undefined ? null : Math.round(milliseconds),
    routed: exchange.isRouted,
  };
}

function toLine({ id, method, url, type, status, failure, ms, routed }: Summary, withTab: string | null): string {
  const outcome = [status, failure && `failed: ${failure}`].filter(Boolean).join(" ") || "pending";
  const address = shortAddress(url).replaceAll(encodeURIComponent(MASK), MASK);
  return [id, withTab, method, address, outcome, type, ms !== null && `${ms} ms`, routed && "routed"]
    .filter(Boolean)
    .join(" ");
}

/** The newest lines that fit. */
function newest(lines: string[], budget: number): string {
  let room = budget;
  const tooOld = lines.findLastIndex((line) => {
    room -= line.length + 1;
    return room < 0;
  });
  if (tooOld === -1) return lines.join("\n");
  const more = `… ${count(tooOld + 1, "earlier request")} (narrow with --filter, or --max-output 0 shows all)`;
  return [more, ...lines.slice(tooOld + 1)].join("\n");
}

function hasStatus({ status, failure }: Summary, wanted: string): boolean {
  if (wanted === "failed") return failure !== null || (status ?? 0) >= 400;
  return status !== null && String(status).startsWith(wanted.replace(/x+$/, ""));
}

const requests = defineCommand({
  name: "network requests",
  summary: "List the session's requests, the newest last",
  details: "They come from all its tabs, frames and workers. `--tab` narrows them to one tab.",
  examples: ["network requests --filter /api/", "network requests --status failed", "network requests --clear"],
  input: z.object({
    filter: flag(z.string().min(1).optional(), "Only addresses that hold this text, or match this glob", {
      hint: "GLOB",
      text: true,
    }),
    type: flag(z.array(z.string()).optional(), "Only these types: document, fetch, xhr, script, image…", {
      hint: "LIST",
      commas: true,
    }),
    method: flag(z.string().optional(), "Only this method"),
    status: flag(
      z
        .string()
        .regex(/^(?:\d{3}|\dxx|failed)$/, "must be like 404, 5xx or failed")
        .optional(),
      "Only this status: 404, 5xx, or failed",
    ),
    clear: toggle("Empty the list"),
  }),
  effect: "reads",
  scope: "session",
  foldsItself: true,
  async run({ filter, type, method, status, clear }, { session, globals, given, notes }) {
    const log = logOf(session);
    if (clear) {
      const cleared = log.exchanges.size;
      log.clear();
      return { requests: [], cleared, [SHOWN]: `cleared ${count(cleared, "request")}` };
    }
    const tab = given.tab === undefined ? undefined : await session.tabFor(given.tab);
    const mask = maskerFor(session, globals.reveal);
    const found = [...log.exchanges]
      .map((exchange) => summarize(exchange, mask))
      .filter(
        (each) =>
          (!tab || each.tabId === tab.id) &&
          (!filter || matchesGlob(filter, each.url)) &&
          (!type || type.some((name) => name.toLowerCase() === each.type)) &&
          (!method || method.toUpperCase() === each.method) &&
          (!status || hasStatus(each, status)),
      );
    if (log.dropped > 0) notes.push(`${count(log.dropped, "older request")} no longer kept`);
    const hasSeveralTabs = new Set(found.map(({ tabId }) => tabId)).size > 1;
    const lines = found.map((each) => toLine(each, hasSeveralTabs ? each.tabId : null));
    return { requests: found, [SHOWN]: newest(lines, budgetOf(globals)) || "(no requests)" };
  },
  text: (data) => data[SHOWN],
});

function whyNoBody(exchange: Exchange): string | null {
  if (exchange.failure || exchange.type === "WebSocket" || exchange.chain.hops.at(-1) !== exchange) return null;
  if (exchange.endedAt === undefined) return "it is still arriving";
  if (!exchange.hasTextBody) return exchange.answer?.mimeType ? `${exchange.answer.mimeType} is not text` : null;
  return "the browser no longer has it; `oriel network har start` keeps bodies";
}

const request = defineCommand({
  name: "network request",
  summary: "Show one request: its headers and bodies, with credentials masked",
  examples: ["network request r12", "network request r12 --reveal"],
  input: z.object({ id: positional(z.coerce.string().min(1), "Its id in `network requests`") }),
  effect: "reads",
  scope: "session",
  async run({ id }, { session, globals }) {
    const exchange = [...logOf(session).exchanges].find((each) => each.id === id || each.id === `r${id}`);
    if (!exchange)
      throw new OrielError("not_found", `there is no request ${quote(id, 80)}. \`oriel network requests\` lists them.`);
    const mask = maskerFor(session, globals.reveal, logOf(session).exchanges);
    const [sent, received] = await Promise.all([exchange.requestBody(), exchange.responseBody()]);
    return {
      ...summarize(exchange, mask),
      requestHeaders: exchange.requestHeaders(mask),
      requestBody: sent === undefined ? null : mask.body(sent, exchange.requestType),
      responseHeaders: exchange.responseHeaders(mask),
      responseBody: received === undefined ? null : mask.body(received, exchange.answer?.mimeType ?? ""),
      missingBody: received === undefined ? whyNoBody(exchange) : null,
    };
  },
  text(data) {
    const part = (mark: string, headers: Header[], body: string | null): string[] => [
      ...headers.map(({ name, value }) => `${mark} ${name}: ${value}`),
      ...(body ? [mark, ...body.split(/\r?\n/).map((line) => `${mark} ${line}`)] : []),
    ];
    return [
      toLine(data, data.tabId),
      ...part(">", data.requestHeaders, data.requestBody),
      ...part("<", data.responseHeaders, data.responseBody),
      ...(data.missingBody ? [`(no body: ${data.missingBody})`] : []),
    ].join("\n");
  },
});

export const requestCommands = [requests, request];
