import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { type Bench, type Contender, countTokens } from "../bench.ts";
import { shopPage } from "../pages.ts";
import type { Environment } from "../tools.ts";

const MODULES = `${import.meta.dir}/../node_modules`;
const NO_CALLS_HOME = {
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
};

type ToolCall = [name: string, parameters?: Record<string, unknown>];

/** How to start a server, and what it calls each piece of work. `click` is given the last snapshot. */
interface Dialect {
  command: string[];
  env: Environment;
  open: ToolCall;
  snapshot: ToolCall;
  screenshot: ToolCall;
  click(snapshot: string): ToolCall;
}

function dialects({ oriel, agentBrowser, chrome, folder }: Bench, url: string): Record<string, Dialect> {
  const env = { PATH: process.env.PATH, HOME: folder, ...NO_CALLS_HOME };
  const isRoot = process.getuid?.() === 0;
  const browser = ["--headless", "--isolated", `--executable-path=${chrome}`];
  const cartRef = (snapshot: string, pattern: RegExp): string | undefined =>
    pattern.exec(snapshot.split("\n").find((line) => line.includes('button "Cart: ')) ?? "")?.[1];
  return {
    Oriel: {
      command: [oriel.executable, "mcp"],
      env: oriel.env,
      open: ["open", { url }],
      snapshot: ["snapshot"],
      screenshot: ["screenshot"],
      click: (snapshot) => ["click", { target: `@${cartRef(snapshot, /(e\d+) button "Cart/)}` }],
    },
    "agent-browser": {
      command: [agentBrowser.executable, "mcp"],
      env: agentBrowser.env,
      open: ["agent_browser_open", { url }],
      snapshot: ["agent_browser_snapshot"],
      screenshot: ["agent_browser_screenshot"],
      click: (snapshot) => ["agent_browser_click", { selector: `@${cartRef(snapshot, /ref=(e\d+)/)}` }],
    },
    "Playwright MCP": {
      command: [
        `${MODULES}/.bin/playwright-mcp`,
        ...browser,
        "--viewport-size=1280x720",
        ...(isRoot ? ["--no-sandbox"] : []),
      ],
      env,
      open: ["browser_navigate", { url }],
      snapshot: ["browser_snapshot"],
      screenshot: ["browser_take_screenshot"],
      click: (snapshot) => ["browser_click", { target: cartRef(snapshot, /ref=(\w+)/) }],
    },
    "chrome-devtools-mcp": {
      command: [
        `${MODULES}/.bin/chrome-devtools-mcp`,
        ...browser,
        "--viewport=1280x720",
        "--no-usage-statistics",
        "--no-performance-crux",
        ...(isRoot ? ["--chrome-arg=--no-sandbox"] : []),
      ],
      env,
      open: ["navigate_page", { pageId: 1, url }],
      snapshot: ["take_snapshot", { pageId: 1 }],
      screenshot: ["take_screenshot", { pageId: 1 }],
      click: (snapshot) => ["click", { pageId: 1, uid: cartRef(snapshot, /uid=(\w+)/) }],
    },
  };
}

class Server {
  readonly client = new Client({ name: "bench", version: "1" });

  constructor(readonly dialect: Dialect) {}

  connect(cwd: string): Promise<void> {
    const [command, ...args] = this.dialect.command;
    return this.client.connect(
      new StdioClientTransport({ command, args, cwd, env: this.dialect.env, stderr: "ignore" }),
    );
  }

  async call([name, parameters = {}]: ToolCall): Promise<{ text: string; imageBytes: number }> {
    const { content, isError } = await this.client.callTool({ name, arguments: parameters });
    const text = content.map((part) => part.text ?? "").join("\n");
    if (isError) throw new Error(`${name}: ${text}`);
    return { text, imageBytes: content.find(({ type }) => type === "image")?.data.length ?? 0 };
  }

  async snapshot(): Promise<string> {
    return (await this.call(this.dialect.snapshot)).text;
  }

  /** What a client passes on to the model. Output schemas and instructions are left out. */
  async toolTokens(): Promise<number> {
    const { tools } = await this.client.listTools();
    const passedOn = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    return countTokens(JSON.stringify(passedOn));
  }
}

export default async function mcp(bench: Bench): Promise<void> {
  const url = bench.server.route("/shop", shopPage());
  const servers = Object.entries(dialects(bench, url)).map(([name, dialect]) => [name, new Server(dialect)] as const);
  const [[, oriel], ...peers] = servers;
  const alike = (work: string, goal: string, contender: (server: Server) => Contender): Promise<void> =>
    bench.compare(work, {
      oriel: contender(oriel),
      peers: Object.fromEntries(peers.map(([name, server]) => [name, { ...contender(server), goal }])),
      rounds: 20,
    });

  try {
    for (const [, server] of servers) {
      await server.connect(bench.folder);
      await server.call(server.dialect.open);
    }
    for (const [name, peer] of peers) {
      const theirs = await peer.toolTokens();
      bench.count("Default tool list", "tokens", await oriel.toolTokens(), [name, theirs], "at most 2,000");
    }
    await alike("Click over MCP", "4×", (server) => {
      let click: ToolCall;
      return {
        before: async () => {
          click = server.dialect.click(await server.snapshot());
        },
        run: () => server.call(click),
        check: async (_, round) => (await server.snapshot()).includes(`"Cart: ${round + 1}"`),
      };
    });
    await alike("Snapshot over MCP", "3×", (server) => ({
      run: () => server.snapshot(),
      check: (text) => String(text).includes("Coral shelf"),
    }));
    await alike("Screenshot over MCP", "1×", (server) => ({
      run: async () => (await server.call(server.dialect.screenshot)).imageBytes,
      check: (bytes) => Number(bytes) > 10_000,
    }));
  } finally {
    await Promise.allSettled(servers.map(([, { client }]) => client.close()));
  }
}
