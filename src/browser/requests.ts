import type { Protocol } from "puppeteer-core";
import type { CDPSession } from "./cdp.ts";
import type { Tab } from "./tab.ts";

export interface Request {
  url: string;
  method: string;
  type: Protocol.Network.ResourceType;
  frameId?: string;
  loaderId: string;
  status?: number;
  failure?: string;
  /** "streaming" has answered, and may never end. */
  phase: "waiting" | "receiving" | "streaming" | "ended";
  /** The same code has been asking for the same address by itself. */
  isPolling: boolean;
}

interface Habit {
  /** How often it was sent outside any command, or after a pause within one. */
  repeats: number;
  lastSentAt: number;
  watchedBy?: object;
}

const TYPES_THAT_POLL = new Set(["XHR", "Fetch"]);
const REPEATS_OF_A_POLL = 2;
const LEAST_POLL_GAP_MS = 15;
/** A body that is silent this long is a stream, or one that the page never reads. */
const SILENT_BODY_MS = 300;
const MOST_HABITS = 500;

/** A tab's requests in flight, for telling when the work of an action is done. */
export class Requests {
  readonly inFlight = new Map<string, Request>();
  /** The command that is watching, which is told of each new request. */
  watcher?: (request: Request) => void;
  /** When a request that is not a poll last began or ended. */
  lastBusyAt = 0;
  private readonly habits = new Map<string, Habit>();
  private readonly silenceTimers = new Map<string, Timer>();

  constructor(private readonly tab: Tab) {}

  watch(cdp: CDPSession): void {
    cdp.on("Network.requestWillBeSent", (event) => this.onSent(event));
    cdp.on("Network.responseReceived", ({ requestId, response }) => {
      const request = this.inFlight.get(requestId);
      if (request) request.status = response.status;
      if (response.mimeType === "text/event-stream") this.setPhase(requestId, "streaming");
      else this.onData(requestId);
    });
    cdp.on("Network.dataReceived", ({ requestId }) => this.onData(requestId));
    cdp.on("Network.loadingFinished", ({ requestId }) => this.setPhase(requestId, "ended"));
    cdp.on("Network.loadingFailed", ({ requestId, errorText, canceled, corsErrorStatus }) => {
      const request = this.inFlight.get(requestId);
      if (request && !canceled) request.failure = corsErrorStatus ? `CORS ${corsErrorStatus.corsError}` : errorText;
      this.setPhase(requestId, "ended");
    });
    // Chrome does not always say that a request ended with its document.
    cdp.on("Page.frameNavigated", ({ frame }) => {
      if (!frame.parentId) this.habits.clear();
      this.endWhere(
        ({ frameId, loaderId }) => (!frame.parentId || frameId === frame.id) && loaderId !== frame.loaderId,
      );
    });
    cdp.on("Page.frameDetached", ({ frameId, reason }) =>
      this.endWhere((request) => reason === "remove" && request.frameId === frameId),
    );
  }

  private onSent({
    requestId,
    request: { url, method },
    type = "Other",
    frameId,
    loaderId,
    initiator,
  }: Protocol.Network.RequestWillBeSentEvent): void {
    // A redirect keeps its request. A worker's script has no loader, and ends on the worker's own channel.
    if (this.inFlight.has(requestId) || !loaderId || url.startsWith("data:")) return;
    const isPolling = TYPES_THAT_POLL.has(type) && this.isHabit(`${method} ${url}`, initiator);
    const request: Request = { url, method, type, frameId, loaderId, isPolling, phase: "waiting" };
    this.inFlight.set(requestId, request);
    if (!isPolling) this.lastBusyAt = performance.now();
    this.watcher?.(request);
  }

  private isHabit(line: string, { stack }: Protocol.Network.Initiator): boolean {
    const callers = stack?.callFrames.map(
      ({ scriptId, lineNumber, columnNumber }) => `${scriptId}:${lineNumber}:${columnNumber}`,
    );
    const key = `${line.replace(/\d{6,}/g, "")} ${callers}`;
    const habit = this.habits.get(key) ?? { repeats: 0, lastSentAt: 0 };
    const now = performance.now();
    // The same click made twice is not a poll.
    const isUnprompted =
      !this.watcher || (habit.watchedBy === this.watcher && now - habit.lastSentAt > LEAST_POLL_GAP_MS);
    if (this.habits.size >= MOST_HABITS) this.habits.clear();
    this.habits.set(key, { repeats: habit.repeats + Number(isUnprompted), lastSentAt: now, watchedBy: this.watcher });
    return habit.repeats + Number(isUnprompted) >= REPEATS_OF_A_POLL;
  }

  private onData(requestId: string): void {
    const request = this.inFlight.get(requestId);
    if (!request || request.phase === "streaming") return;
    request.phase = "receiving";
    const timer = this.silenceTimers.get(requestId);
    if (timer) timer.refresh();
    else if (TYPES_THAT_POLL.has(request.type))
      this.silenceTimers.set(
        requestId,
        setTimeout(() => this.setPhase(requestId, "streaming"), SILENT_BODY_MS),
      );
  }

  private endWhere(test: (request: Request) => boolean): void {
    for (const [requestId, request] of this.inFlight) if (test(request)) this.setPhase(requestId, "ended");
  }

  private setPhase(requestId: string, phase: "streaming" | "ended"): void {
    const request = this.inFlight.get(requestId);
    if (!request) return;
    request.phase = phase;
    if (!request.isPolling) this.lastBusyAt = performance.now();
    clearTimeout(this.silenceTimers.get(requestId));
    this.silenceTimers.delete(requestId);
    if (phase === "ended") this.inFlight.delete(requestId);
    this.tab.changed.notify();
  }
}
