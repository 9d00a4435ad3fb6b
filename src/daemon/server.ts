import { rmSync } from "node:fs";
import { z } from "zod";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { claimSharedFolder } from "../protocol/folders.ts";
import { LineReader, LineWriter } from "../protocol/lines.ts";
import { type Params, type RequestId, toRpcError } from "../protocol/messages.ts";
import { socketLocation } from "../protocol/paths.ts";

const MAX_REQUEST_MIB = 64;

const requestSchema = z.object({
  id: z.union([z.number(), z.string()]).nullish(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()).default({}),
});

export type Tell = (text: string) => void;
export type Handler = (method: string, params: Params, signal: AbortSignal, tell: Tell) => Promise<unknown>;

/** One client: JSON-RPC lines in, and replies out in whatever order they are ready. */
class Peer {
  readonly writer: LineWriter;
  readonly reader = new LineReader((line) => this.receive(line), {
    bytes: MAX_REQUEST_MIB * 2 ** 20,
    onExceeded: () =>
      this.fail(null, new OrielError("too_large", `a request may have ${MAX_REQUEST_MIB} MiB at most.`)),
  });
  private readonly running = new Set<{ id: unknown; method: string; controller: AbortController }>();
  private inputEnded = false;

  constructor(
    private readonly socket: Bun.Socket<Peer>,
    private readonly handle: Handler,
  ) {
    this.writer = new LineWriter(socket);
  }

  /** A tool such as socat stops writing and goes on reading. Our own client does so only by dying. */
  endInput(): void {
    this.reader.endLine();
    this.inputEnded = true;
    for (const { method, controller } of this.running) {
      if (["cli", "call", "hold"].includes(method)) controller.abort();
    }
    this.flush();
  }

  flush(): void {
    this.writer.flush();
    if (this.inputEnded && this.running.size === 0 && this.writer.isEmpty) this.socket.end();
  }

  cancel(matches: (id: unknown) => boolean): void {
    for (const { id, controller } of this.running) if (matches(id)) controller.abort();
  }

  private receive(line: string): void {
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch (error) {
      this.fail(null, new OrielError("bad_json", `${messageOf(error)}. Send one JSON object a line.`));
      return;
    }
    const { data: request } = requestSchema.safeParse(json);
    if (!request) {
      const id = requestSchema.shape.id.safeParse((json as Params | null)?.id).data ?? null;
      this.fail(id, new OrielError("bad_request", 'a request is {"id": 1, "method": "…", "params": {…}}.'));
    } else if (request.method === "cancel") {
      this.cancel((id) => id === request.params.id);
    } else {
      void this.answer(request);
    }
  }

  private async answer({ id, method, params }: z.output<typeof requestSchema>): Promise<void> {
    const request = { id, method, controller: new AbortController() };
    this.running.add(request);
    try {
      const tell: Tell = (text) => this.writer.send({ jsonrpc: "2.0", method: "note", params: { text } });
      const result = await this.handle(method, params, request.controller.signal, tell);
      if (id !== undefined) this.writer.send({ jsonrpc: "2.0", id, result });
    } catch (error) {
      if (id !== undefined) this.fail(id, OrielError.from(error));
    }
    this.running.delete(request);
    if (this.inputEnded) this.flush();
  }

  private fail(id: RequestId | null, error: OrielError): void {
    this.writer.send({ jsonrpc: "2.0", id, error: toRpcError(error) });
  }
}

/** Listens on the socket, which only its owner can reach. The caller must hold the daemon's lock. */
export function listen(handle: Handler): { stopAccepting(): void; hangUp(): void } {
  const { path, sharedFolder } = socketLocation();
  if (sharedFolder) claimSharedFolder(sharedFolder);
  rmSync(path, { force: true });
  const sockets = new Set<Bun.Socket<Peer>>();
  const usualMask = process.umask(0o177);
  const listener = Bun.listen<Peer>({
    unix: path,
    allowHalfOpen: true,
    socket: {
      open(socket) {
        socket.data = new Peer(socket, handle);
        sockets.add(socket);
      },
      data: (socket, chunk) => socket.data.reader.push(chunk),
      drain: (socket) => socket.data.flush(),
      end: (socket) => socket.data.endInput(),
      close(socket) {
        sockets.delete(socket);
        socket.data.cancel(() => true);
      },
    },
  });
  process.umask(usualMask);
  return {
    stopAccepting: () => listener.stop(),
    hangUp() {
      for (const socket of sockets) socket.shutdown();
    },
  };
}
