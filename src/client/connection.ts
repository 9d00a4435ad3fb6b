import { ignore, OrielError } from "../protocol/errors.ts";
import { LineReader, LineWriter } from "../protocol/lines.ts";
import { fromRpcError, type Params, type RequestId, type RpcReply } from "../protocol/messages.ts";
import { socketLocation } from "../protocol/paths.ts";

/** One connection to the daemon. Requests may overlap. */
export class Connection {
  private readonly waiting = new Map<RequestId | null, PromiseWithResolvers<unknown>>();
  private readonly ended = Promise.withResolvers<void>();
  private socket?: Bun.Socket;
  private writer?: LineWriter;
  private lastId = 0;

  /** Resolves to nothing when no daemon is listening. */
  static async open(): Promise<Connection | undefined> {
    const { path, sharedFolder } = socketLocation();
    if (sharedFolder) (await import("../protocol/folders.ts")).claimSharedFolder(sharedFolder);
    const connection = new Connection();
    const reader = new LineReader((line) => connection.receive(JSON.parse(line)));
    try {
      connection.socket = await Bun.connect({
        unix: path,
        socket: {
          data: (_, chunk) => reader.push(chunk),
          drain: () => connection.writer?.flush(),
          close: () => connection.failAll(),
        },
      });
    } catch {
      return undefined;
    }
    connection.writer = new LineWriter(connection.socket);
    return connection;
  }

  get isOpen(): boolean {
    return this.writer !== undefined;
  }

  get closed(): Promise<void> {
    return this.ended.promise;
  }

  async request<Result>(method: string, params: Params, signal?: AbortSignal): Promise<Result> {
    if (!this.writer) throw daemonWentAway();
    signal?.throwIfAborted();
    const id = ++this.lastId;
    const reply = Promise.withResolvers<unknown>();
    const cancel = (): void => this.writer?.send({ jsonrpc: "2.0", method: "cancel", params: { id } });
    this.waiting.set(id, reply);
    this.writer.send({ jsonrpc: "2.0", id, method, params });
    signal?.addEventListener("abort", cancel);
    try {
      return (await reply.promise) as Result;
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  close(): void {
    this.socket?.end();
  }

  private receive({ id, result, error, params }: RpcReply & { params?: { text: string } }): void {
    if (params) {
      Bun.write(Bun.stderr, `note: ${params.text}\n`).catch(ignore);
      return;
    }
    // A request too large to read is answered without an id. Requests are read in order.
    const answered = id ?? [...this.waiting.keys()].at(-1) ?? null;
    const reply = this.waiting.get(answered);
    this.waiting.delete(answered);
    if (error) reply?.reject(fromRpcError(error));
    else reply?.resolve(result);
  }

  private failAll(): void {
    this.writer = undefined;
    for (const reply of this.waiting.values()) reply.reject(daemonWentAway());
    this.waiting.clear();
    this.ended.resolve();
  }
}

function daemonWentAway(): OrielError {
  return new OrielError(
    "daemon_unreachable",
    "the daemon went away before it answered, so the command may or may not have run. The next command starts a new one; `oriel daemon log` may say why.",
  );
}
