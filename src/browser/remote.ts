import type { ConnectionTransport } from "puppeteer-core";
import { within } from "../protocol/deadline.ts";
import { ignore, OrielError } from "../protocol/errors.ts";

/** A browser that Oriel did not start, held for one session. */
export interface Lease {
  /** Its DevTools WebSocket. */
  url: string;
  headers?: Record<string, string>;
  /** That socket, where opening it is what takes the lease. */
  transport?: ConnectionTransport;
  /** Others may be using the same browser, so the session needs a context of its own. */
  isShared?: boolean;
  /** It was running before and has a user of its own, whose tabs and cookies we leave alone. */
  isPersonal?: boolean;
  /** It can open our files, and we its downloads. Default: false. */
  sharesDisk?: boolean;
  /** Called once, however the session ends, and also if it never starts. */
  release?(): Promise<unknown>;
}

const CONNECT_TIMEOUT_MS = 15_000;

export function isLoopback(hostname: string): boolean {
  return /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);
}

/** An endpoint for replies and logs. Its path and query may hold a key. */
export function endpointName(endpoint: string): string {
  return toEndpoint(endpoint).host;
}

export function toEndpoint(written: string): URL {
  const text = /^\d+$/.test(written) ? `127.0.0.1:${written}` : written;
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url && /^(?:http|ws)s?:$/.test(url.protocol)) return url;
  throw new OrielError("usage", "a browser's address is a port, such as 9222, or an http:// or ws:// address.");
}

/** The running browser that `--cdp` names. */
export async function leaseRunning(endpoint: string): Promise<Lease> {
  const url = toEndpoint(endpoint);
  const socket = url.protocol.startsWith("ws") ? url.href : await discover(url);
  return { url: socket, isPersonal: true, sharesDisk: isLoopback(url.hostname) };
}

async function discover(endpoint: URL): Promise<string> {
  const url = new URL(endpoint);
  url.pathname = url.pathname.replace(/(?:\/json\/version)?\/?$/, "/json/version");
  // Not `fetch`, which would send a loopback address to the proxy that the environment names.
  const { get } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  const { json } = await import("node:stream/consumers");
  const answer = new Promise<unknown>((resolve, reject) => {
    const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
    get(url, { signal }, (response) => json(response).then(resolve, reject)).on("error", reject);
  });
  const version = (await answer.catch(ignore)) as { webSocketDebuggerUrl?: string } | undefined;
  const socket = URL.parse(version?.webSocketDebuggerUrl ?? "");
  if (!socket) throw unreachable(url.host);
  // The browser may know itself by another name, and a service leaves its key out.
  url.protocol = url.protocol.replace("http", "ws");
  url.pathname = socket.pathname;
  for (const [name, value] of socket.searchParams) url.searchParams.set(name, value);
  return url.href;
}

export async function openSocket(lease: Lease): Promise<ConnectionTransport> {
  const transport = lease.transport ?? (await dial(lease, CONNECT_TIMEOUT_MS)).transport;
  if (!transport) throw unreachable(endpointName(lease.url));
  return transport;
}

/** An open socket, or why there is none: the HTTP status that refused it, or that time ran out. */
export async function dial(
  { url, headers }: Lease,
  timeoutMs: number,
): Promise<{ transport?: ConnectionTransport; status?: number; isLate?: boolean }> {
  const socket = new WebSocket(url, { headers } as never);
  const transport: ConnectionTransport = { send: (message) => socket.send(message), close: () => socket.close() };
  socket.onmessage = ({ data }) => transport.onmessage?.(String(data));
  let status: number | undefined;
  // Bun tells the status only in this sentence.
  socket.onerror = (event) => {
    status = Number(/status code: (\d+)$/.exec((event as ErrorEvent).message)?.[1]) || undefined;
  };
  const opened = new Promise<boolean>((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onclose = () => {
      resolve(false);
      transport.onclose?.();
    };
  });
  const isOpen = await within(timeoutMs, opened);
  if (isOpen) return { transport };
  socket.close();
  return { status, isLate: isOpen === undefined };
}

export function unreachable(host: string): OrielError {
  return new OrielError(
    "connect_failed",
    `no browser accepted a DevTools connection at ${host}. Check the address and its key, or start Chrome with --remote-debugging-port and a --user-data-dir of its own.`,
  );
}
