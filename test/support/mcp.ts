import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY } from "./oriel.ts";

export const OLDEST = "2024-11-05";
export const NEWEST = "2026-07-28";

/** Starts `oriel mcp` for a `useOriel()`, and connects the official client. Servers end after the last test. */
export function useMcp(oriel) {
  const { endings } = oriel;

  async function listen(args = [], env = {}) {
    const child = Bun.spawn([BINARY, "mcp", "--http", "0", ...args], {
      cwd: oriel.cwd,
      env: { ...oriel.env, ...env },
      stderr: "pipe",
    });
    const stop = () => {
      child.kill();
      return child.exited;
    };
    endings.push(stop);
    let said = "";
    for await (const chunk of child.stderr.values({ preventCancel: true })) {
      said += Buffer.from(chunk);
      if (/Bearer .*\n/.test(said)) break;
    }
    return { url: /http:\S+/.exec(said)[0], token: /Bearer (\S+)/.exec(said)[1], stop };
  }

  async function connect({ args = [], revision = NEWEST, http = undefined, cwd = oriel.cwd, env = {} } = {}) {
    const client = new Client(
      { name: "test", version: "1" },
      revision === NEWEST
        ? { versionNegotiation: { mode: { pin: revision } } }
        : { supportedProtocolVersions: [revision] },
    );
    const transport = http
      ? new StreamableHTTPClientTransport(new URL(http.url), {
          requestInit: { headers: { authorization: `Bearer ${http.token}` } },
        })
      : new StdioClientTransport({ command: BINARY, args: ["mcp", ...args], cwd, env: { ...oriel.env, ...env } });
    await client.connect(transport);
    endings.push(() => client.close());

    async function call(name, params = {}, options = undefined) {
      const { content, isError = false } = await client.callTool({ name, arguments: params }, options);
      return { text: content[0].text, images: content.slice(1), isError };
    }
    return {
      client,
      transport,
      call,
      /** The text of a call that must succeed. */
      async ok(name, params) {
        const { text, isError } = await call(name, params);
        if (isError) throw new Error(`${name}: ${text}`);
        return text;
      },
      /** The text of a command line, through the tool that takes any. */
      line: async (command) => (await call("oriel", { command })).text,
    };
  }
  return { listen, connect };
}
