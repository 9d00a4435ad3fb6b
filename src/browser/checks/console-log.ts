import type { Protocol } from "puppeteer-core";
import { within } from "../../protocol/deadline.ts";
import { ignore } from "../../protocol/errors.ts";
import { clip } from "../../protocol/wording.ts";
import { shortAddress } from "../address.ts";
import type { CDPSession } from "../cdp.ts";
import { type Feature, stateFor } from "../feature.ts";
import { maskAddress } from "../network/masking.ts";
import { isDocument } from "../network/targets.ts";
import { core } from "../scripts.ts";
import type { Tab } from "../tab.ts";
import { textOfArguments, textOfValue } from "./console-text.ts";

/** From the least to the most severe. */
export const LEVELS = ["debug", "log", "info", "warning", "error"] as const;
export type Level = (typeof LEVELS)[number];

export interface Message {
  level: Level;
  /** A console call, an uncaught error, a failed request, or the browser's own remark. */
  source: "console" | "exception" | "network" | "browser";
  text: string;
  url?: string;
  line?: number;
  column?: number;
  stack?: string;
  /** How often it came in a row. */
  count: number;
}

export interface Entry {
  message: Message;
  /** Which of the tab's documents it is from. */
  document: number;
  isRead?: boolean;
}

const MOST_ENTRIES = 1000;
const LONGEST_TEXT = 10_000;
const CATCH_UP_MS = 500;
const LEVEL_OF: Record<string, Level> = {
  debug: "debug",
  verbose: "debug",
  info: "info",
  warning: "warning",
  error: "error",
  assert: "error",
};
const SILENT_CALLS = ["endGroup", "clear", "profile", "profileEnd"];

/** The newest entries of one kind. */
class Journal {
  entries: Entry[] = [];
  /** Unread entries that made way for newer ones. */
  dropped = 0;

  constructor(private readonly tab: Tab) {}

  /** Returns a way to take it back. */
  add(heard: Omit<Message, "count">): () => void {
    const document = this.tab.loading.documents;
    const message = { ...heard, text: clip(heard.text, LONGEST_TEXT), count: 1 };
    const last = this.entries.at(-1);
    const isRepeat =
      last?.document === document && !last.isRead && Bun.deepEquals({ ...last.message, count: 1 }, message);
    const entry = isRepeat ? last : { message, document };
    if (isRepeat) entry.message.count++;
    else if (this.entries.push(entry) > MOST_ENTRIES) this.dropOne();
    return () => {
      if (--entry.message.count === 0) this.entries = this.entries.filter((each) => each !== entry);
    };
  }

  /** A chatty page must not push out the error that nobody has seen yet. */
  private dropOne(): void {
    const index = this.entries.findIndex(({ isRead, message }) => isRead || message.level !== "error");
    const [entry] = this.entries.splice(index === -1 || index === MOST_ENTRIES ? 0 : index, 1);
    if (!entry?.isRead) this.dropped++;
  }
}

export const journalsOf = stateFor((tab: Tab) => ({ messages: new Journal(tab), errors: new Journal(tab) }));

/** Lets what the page has already said arrive. A blocked or hung page is not waited for. */
export async function catchUp(tab: Tab): Promise<void> {
  const { world } = tab.frames.main;
  if (world && !tab.blocked.aborted) await within(CATCH_UP_MS, world.invoke(core, "yieldToPage", []).catch(ignore));
}

export const consoleLog: Feature = {
  targetAttached(target) {
    const { cdp, tab } = target;
    if (!tab) return undefined;
    hearScripts(cdp, tab);
    hearRequests(cdp, tab);
    hearBrowser(cdp, tab);
    // The log of requests has turned on a worker's network events.
    return cdp.send(isDocument(target) ? "Log.enable" : "Runtime.enable").catch(ignore);
  },
};

type Place = Pick<Message, "url" | "line" | "column">;

function placeOf({
  url,
  lineNumber,
  columnNumber,
}: {
  url?: string;
  lineNumber?: number;
  columnNumber?: number;
} = {}): Place {
  const fromOne = (index?: number): number | undefined => (index === undefined ? undefined : index + 1);
  return url ? { url: clip(url, LONGEST_TEXT), line: fromOne(lineNumber), column: fromOne(columnNumber) } : {};
}

function hearScripts(cdp: CDPSession, tab: Tab): void {
  const { messages, errors } = journalsOf(tab);
  const revocable = new Map<number, (() => void)[]>();
  cdp.on("Runtime.consoleAPICalled", ({ type, args, stackTrace }) => {
    if (SILENT_CALLS.includes(type)) return;
    const text = (type === "assert" ? "Assertion failed: " : "") + textOfArguments(args);
    messages.add({ level: LEVEL_OF[type] ?? "log", source: "console", text, ...placeOf(stackTrace?.callFrames[0]) });
  });
  cdp.on("Runtime.exceptionThrown", ({ exceptionDetails }) => {
    const message = messageOfException(exceptionDetails);
    if (revocable.size >= MOST_ENTRIES) revocable.clear();
    revocable.set(exceptionDetails.exceptionId, [messages.add(message), errors.add(message)]);
  });
  // A rejected promise has got its handler after all.
  cdp.on("Runtime.exceptionRevoked", ({ exceptionId }) => {
    for (const takeBack of revocable.get(exceptionId) ?? []) takeBack();
  });
}

function messageOfException(details: Protocol.Runtime.ExceptionDetails): Omit<Message, "count"> {
  const { exception, text, stackTrace } = details;
  const whole = exception
    ? `${text.includes("(in promise)") ? "Uncaught (in promise)" : "Uncaught"} ${textOfValue(exception)}`
    : text;
  const [headline = "", ...calls] = whole.split("\n    at ");
  const stack = calls.length > 0 ? clip(calls.map((call) => `at ${call}`).join("\n"), LONGEST_TEXT) : undefined;
  return {
    level: "error",
    source: "exception",
    text: headline,
    stack,
    ...placeOf(stackTrace?.callFrames[0] ?? details),
  };
}

/** The tab's requests that have no answer yet. A frame's or worker's own is asked on one channel and answered on another. */
const askedBy = stateFor((_: Tab) => new Map<string, { method: string; url: string }>());

function hearRequests(cdp: CDPSession, tab: Tab): void {
  const asked = askedBy(tab);
  const end = (requestId: string, failure?: string | false): void => {
    const request = asked.get(requestId);
    asked.delete(requestId);
    if (!request || !failure || request.url.endsWith("/favicon.ico")) return;
    const text = `${request.method} ${maskAddress(shortAddress(request.url, tab.url))} ${failure}`;
    journalsOf(tab).messages.add({ level: "error", source: "network", text, url: maskAddress(request.url) });
  };
  cdp.on("Network.requestWillBeSent", ({ requestId, request: { method, url } }) => {
    if (asked.size >= MOST_ENTRIES * 10) asked.clear();
    asked.set(requestId, { method, url: clip(url, LONGEST_TEXT) });
  });
  cdp.on(
    "Network.responseReceived",
    ({ requestId, response: { status } }) => status >= 400 && end(requestId, String(status)),
  );
  cdp.on("Network.loadingFinished", ({ requestId }) => end(requestId));
  cdp.on("Network.loadingFailed", ({ requestId, errorText, canceled, blockedReason }) =>
    end(requestId, !canceled && `failed: ${errorText || blockedReason}`),
  );
}

/** Such as why CORS or a content security policy refused something. */
function hearBrowser(cdp: CDPSession, tab: Tab): void {
  cdp.on("Log.entryAdded", ({ entry }) => {
    const { source, level, networkRequestId } = entry;
    const isHeardAlready = source === "worker" || (source === "network" && networkRequestId !== undefined);
    if (isHeardAlready || level === "verbose") return;
    const text = entry.text.replace(/\b(?:http|ws)s?:\/\/[^\s'"]+/g, maskAddress);
    journalsOf(tab).messages.add({ level: LEVEL_OF[level] ?? "log", source: "browser", text, ...placeOf(entry) });
  });
}
