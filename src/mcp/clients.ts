export interface Launch {
  command: string;
  args: string[];
}

const json = (value: object): string => JSON.stringify(value, null, 2);
const usual = (oriel: Launch): string => json({ mcpServers: { oriel } });

/** For each client, the file that its entry goes in, and how that is written. */
export const CLIENTS = {
  "claude-code": { file: ".mcp.json in the project", entry: usual },
  "claude-desktop": { file: "claude_desktop_config.json", entry: usual },
  codex: {
    file: "~/.codex/config.toml",
    entry: ({ command, args }) =>
      // Its default of 60 s for a call would cut `handoff` short.
      `[mcp_servers.oriel]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\ntool_timeout_sec = 660`,
  },
  cursor: { file: ".cursor/mcp.json in the project", entry: usual },
  gemini: { file: ".gemini/settings.json in the project", entry: usual },
  vscode: {
    file: ".vscode/mcp.json in the project",
    entry: (launch) => json({ servers: { oriel: { type: "stdio", ...launch } } }),
  },
  windsurf: { file: "~/.codeium/windsurf/mcp_config.json", entry: usual },
} satisfies Record<string, { file: string; entry(launch: Launch): string }>;
