import {
  createMcpHandler,
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import type { FencedClient } from "../policy/client.ts";
import { ignore, messageOf, OrielError } from "../protocol/errors.ts";
import { createServer, type Track } from "./server.ts";
import type { Toolbox } from "./tools.ts";

const CLIENT_HEADER = "mcp-session-id";
/** A cancellation is a short message, so no longer one is read twice. */
const NOTIFICATION_BYTES = 4096;

/** Serves on loopback until `ended` resolves. */
export async function serveOnHttp(
  toolbox: Toolbox,
  client: FencedClient,
  ended: Promise<void>,
  port: number,
): Promise<void> {
  const chosenToken = process.env.ORIEL_MCP_TOKEN;
  if (chosenToken && !/^[\w.~+/-]{16,}=*$/.test(chosenToken))
    throw new OrielError("usage", "ORIEL_MCP_TOKEN needs 16 or more letters and digits. Try `openssl rand -hex 24`.");
  const token = chosenToken || crypto.getRandomValues(new Uint8Array(24)).toHex();
  const calls = new RunningCalls();
  const handler = createMcpHandler(() => createServer(toolbox, client, calls.track));

  const app = new Hono()
    .use(
      async ({ req }, next) =>
        hostHeaderValidationResponse(req.raw, localhostAllowedHostnames()) ??
        originValidationResponse(req.raw, localhostAllowedOrigins()) ??
        next(),
    )
    .use(bearerAuth({ token }))
    .all("/mcp", async ({ req }) => {
      const message = await peek(req.raw);
      if (message?.method === "notifications/cancelled") calls.cancel(req.raw, message.params?.requestId);
      const response = await handler.fetch(req.raw);
      if (message?.method === "initialize") response.headers.set(CLIENT_HEADER, crypto.randomUUID());
      return response;
    });

  const server = listen(app, port);
  console.error(`MCP at http://127.0.0.1:${server.port}/mcp`);
  console.error(`Authorization: Bearer ${chosenToken ? "$ORIEL_MCP_TOKEN" : token}`);
  await ended;
  await handler.close();
  await server.stop(true);
}

function listen({ fetch }: Hono, port: number): Bun.Server<undefined> {
  try {
    return Bun.serve({ hostname: "127.0.0.1", port, idleTimeout: 0, fetch });
  } catch (error) {
    throw new OrielError("port_unavailable", `${messageOf(error)} Choose another port, or --http 0 for a free one.`);
  }
}

async function peek(request: Request): Promise<{ method?: string; params?: { requestId?: unknown } } | undefined> {
  const bytes = Number(request.headers.get("content-length"));
  return bytes > 0 && bytes <= NOTIFICATION_BYTES ? request.clone().json().catch(ignore) : undefined;
}

/**
 * Before revision 2026-07-28 a client cancels by a request of its own, which the SDK gives to a new server.
 * So calls are kept here, by their id and the header that tells one client from another.
 */
class RunningCalls {
  private readonly running = new Set<{ key: string; controller: AbortController }>();

  readonly track: Track = async ({ mcpReq, http }, run) => {
    const call = { key: keyOf(http?.req, mcpReq.id), controller: new AbortController() };
    this.running.add(call);
    try {
      return await run(AbortSignal.any([mcpReq.signal, call.controller.signal]));
    } finally {
      this.running.delete(call);
    }
  };

  cancel(request: Request, id: unknown): void {
    for (const { key, controller } of this.running) if (key === keyOf(request, id)) controller.abort();
  }
}

function keyOf(request: Request | undefined, id: unknown): string {
  return JSON.stringify([request?.headers.get(CLIENT_HEADER), id]);
}
