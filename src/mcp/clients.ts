import { DESKTOP_VARIABLES } from "../protocol/caller-variables.ts";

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
    // For `handoff`: Codex would keep the desktop's variables from the server, and cut a call short at 60 s.
    entry: (launch) =>
      Object.entries({ ...launch, env_vars: DESKTOP_VARIABLES, tool_timeout_sec: 660 }).reduce(
        (table, [key, value]) => `${table}\n${key} = ${JSON.stringify(value)}`,
        "[mcp_servers.oriel]",
      ),
  },
  cursor: { file: ".cursor/mcp.json in the project", entry: usual },
  gemini: { file: ".gemini/settings.json in the project", entry: usual },
  vscode: {
    file: ".vscode/mcp.json in the project",
    entry: (launch) => json({ servers: { oriel: { type: "stdio", ...launch } } }),
  },
  windsurf: { file: "~/.codeium/windsurf/mcp_config.json", entry: usual },
} satisfies Record<string, { file: string; entry(launch: Launch): string }>;
