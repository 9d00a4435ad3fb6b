import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { FencedClient } from "../policy/client.ts";
import { createServer } from "./server.ts";
import type { Toolbox } from "./tools.ts";

/** Serves one client until it closes standard input, or `ended` resolves. */
export async function serveOnStdio(toolbox: Toolbox, client: FencedClient, ended: Promise<void>): Promise<void> {
  if (process.stdin.isTTY) console.error("Waiting for an MCP client. `oriel mcp config CLIENT` prints its entry.");
  const hungUp = new Promise((resolve) => {
    // The transport pauses its input when it gives up, as on a message past its size limit.
    for (const event of ["end", "close", "pause"]) process.stdin.once(event, resolve);
  });
  const connection = serveStdio(() => createServer(toolbox, client), {
    onerror: (error) => console.error(`oriel mcp: ${error.message}`),
  });
  await Promise.race([hungUp, ended]);
  await connection.close();
}
