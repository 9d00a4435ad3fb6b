import type { Protocol } from "puppeteer-core";
import { ignore, OrielError } from "../protocol/errors.ts";
import { type Feature, stateFor } from "./feature.ts";
import { wake } from "./freezing.ts";
import type { Session } from "./session.ts";

// `get cdp-url`: a WebSocket on loopback that leads to the browser's pipe. To its client, the session's context looks
// like the whole browser.

interface Message {
  id?: number;
  method?: string;
  sessionId?: string;
  params?: {
    browserContextId?: string;
    sessionId?: string;
    targetId?: string;
    targetInfo?: Protocol.Target.TargetInfo;
  };
  result?: {
    browserContextId?: string;
    browserContextIds?: string[];
    defaultBrowserContextId?: string;
    targetInfos?: Protocol.Target.TargetInfo[];
  };
}

/** Without a context, these would mean the browser's own, which the session is not in. */
const TAKES_CONTEXT =
  /^(?:Target\.createTarget|Storage\.(?:get|set|clear)Cookies|Browser\.(?:(?:grant|reset)Permissions|setPermission|cancelDownload))$/;
const LARGEST_MESSAGE = 256 * 2 ** 20;
/** For calls of the bridge's own. Clients count up from zero. */
const OWN_ID = 2 ** 31 - 1;

/** One client. Chrome gives it a channel of its own to the browser, so its calls and ours never meet. */
class Client {
  private readonly channels = new Set<string>();
  private readonly contexts = new Set<string | undefined>();
  private readonly hidden = new Set<string | undefined>();
  private readonly tap = (raw: string): boolean => this.fromBrowser(raw);
  socket?: Bun.ServerWebSocket<Client>;

  constructor(
    private readonly session: Session,
    private readonly root: string,
  ) {
    this.channels.add(root);
    this.contexts.add(session.contextId);
    session.browser.taps.add(this.tap);
  }

  toBrowser(raw: string): void {
    const message: Message = JSON.parse(raw);
    const { id, method = "", sessionId } = message;
    const params = { ...message.params };
    if (sessionId !== undefined && !this.channels.has(sessionId)) {
      this.reply({ id, sessionId, error: { code: -32001, message: "Session with given id not found." } });
    } else if (method === "Browser.close") {
      // The browser is not the client's to close.
      this.reply({ id, sessionId, result: {} });
      this.socket?.close();
    } else if (method === "Browser.setDownloadBehavior" && !params.browserContextId) {
      // Nor are the session's downloads its to redirect.
      this.reply({ id, sessionId, result: {} });
    } else {
      if (TAKES_CONTEXT.test(method)) params.browserContextId ??= this.session.contextId;
      this.send({ ...message, params, sessionId: sessionId ?? this.root });
    }
  }

  end(): void {
    const { browser } = this.session;
    browser.taps.delete(this.tap);
    browser.connection.send("Target.detachFromTarget", { sessionId: this.root }).catch(ignore);
  }

  private fromBrowser(raw: string): boolean {
    const message: Message = JSON.parse(raw);
    const { id, method, sessionId = "", params, result } = message;
    if (!this.channels.has(sessionId)) return false;
    if (id === OWN_ID) return true;
    if (sessionId === this.root && this.isHidden(message)) {
      if (method === "Target.attachedToTarget") {
        this.send({ id: OWN_ID, method: "Runtime.runIfWaitingForDebugger", sessionId: params?.sessionId });
        this.send({
          id: OWN_ID,
          method: "Target.detachFromTarget",
          params: { sessionId: params?.sessionId },
          sessionId,
        });
      }
      return true;
    }
    if (method === "Target.attachedToTarget") this.channels.add(params?.sessionId ?? "");
    if (method === "Target.detachedFromTarget") this.channels.delete(params?.sessionId ?? "");
    if (result?.browserContextId) this.contexts.add(result.browserContextId);
    if (result?.targetInfos) result.targetInfos = result.targetInfos.filter((info) => this.isVisible(info));
    if (result?.browserContextIds && this.session.contextId) {
      result.browserContextIds = result.browserContextIds.filter(
        (each) => each !== this.session.contextId && this.contexts.has(each),
      );
      result.defaultBrowserContextId = this.session.contextId;
    }
    this.reply({ ...message, sessionId: sessionId === this.root ? undefined : sessionId });
    return true;
  }

  private isVisible({ type, browserContextId }: Protocol.Target.TargetInfo): boolean {
    return type === "browser" || this.session.contextId === undefined || this.contexts.has(browserContextId);
  }

  private isHidden({ params }: Message): boolean {
    if (params?.targetInfo && !this.isVisible(params.targetInfo)) this.hidden.add(params.targetInfo.targetId);
    return this.hidden.has(params?.targetInfo?.targetId ?? params?.targetId);
  }

  private send(message: Message): void {
    if (this.session.browser.isConnected) this.session.browser.transport.send(JSON.stringify(message));
  }

  private reply(message: object): void {
    this.socket?.send(JSON.stringify(message));
  }
}

/** Opens the session's bridge, if it is not open, and returns its address. */
export function openBridge(session: Session): string {
  if (session.flags.allowedDomains) {
    throw new OrielError(
      "not_allowed",
      "a DevTools client could leave --allowed-domains, so a session with it has no cdp-url. Use another session.",
    );
  }
  const bridge = bridgeOf(session);
  if (bridge.url) return bridge.url;
  const path = `/devtools/browser/${crypto.randomUUID()}`;
  const server = Bun.serve<Client>({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { headers, url } = request;
      // Every web page sends an Origin, and no program needs to.
      const isLocalProgram =
        /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/.test(headers.get("host") ?? "") && !headers.has("origin");
      if (!isLocalProgram || new URL(url).pathname !== path) return new Response("Refused.", { status: 403 });
      await Promise.all(session.tabs.list().map(wake));
      const { sessionId } = await session.browser.connection.send("Target.attachToBrowserTarget");
      const client = new Client(session, sessionId);
      if (server.upgrade(request, { data: client })) return undefined;
      client.end();
      return new Response("This is a WebSocket.", { status: 426 });
    },
    websocket: {
      maxPayloadLength: LARGEST_MESSAGE,
      backpressureLimit: LARGEST_MESSAGE,
      closeOnBackpressureLimit: true,
      open(socket) {
        socket.data.socket = socket;
        bridge.clients++;
      },
      message(socket, raw) {
        try {
          socket.data.toBrowser(String(raw));
        } catch {
          socket.close(1007, "A message is one JSON object.");
        }
      },
      close(socket) {
        bridge.clients--;
        socket.data.end();
      },
    },
  });
  bridge.stop = () => void server.stop(true);
  bridge.url = `ws://127.0.0.1:${server.port}${path}`;
  return bridge.url;
}

interface Bridge {
  url?: string;
  clients: number;
  stop?(): void;
}

const bridgeOf = stateFor((_: Session): Bridge => ({ clients: 0 }));

export const bridging: Feature = {
  keepsAwake: ({ session }) => bridgeOf(session).clients > 0,
  sessionEnding: (session) => void bridgeOf(session).stop?.(),
};
