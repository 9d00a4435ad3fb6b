import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { flag } from "../dispatch/fields.ts";
import { logPath, socketLocation } from "../protocol/paths.ts";
import { count } from "../protocol/wording.ts";

interface Status {
  running: boolean;
  pid: number | null;
  socket: string;
  version?: string;
  uptimeSeconds?: number;
  sessions?: string[];
  browserPids?: number[];
}

const status = defineCommand({
  name: "daemon status",
  summary: "Say whether the daemon is running, and where its socket is",
  examples: ["daemon status", "daemon status --json"],
  input: z.object({}),
  effect: "reads",
  scope: "daemon",
  withoutDaemon: () => ({ running: false, pid: null, socket: socketLocation().path }),
  run: (_, { host }): Status => ({
    running: true,
    pid: process.pid,
    socket: socketLocation().path,
    version: BUILD_VERSION,
    uptimeSeconds: Math.round((Date.now() - host.startedAt) / 1000),
    sessions: host.sessions.list().map(({ name }) => name),
    browserPids: [...new Set(host.sessions.list().flatMap(({ browser }) => browser.chrome?.child.pid ?? []))],
  }),
  text: ({ running, pid, version, uptimeSeconds, sessions = [], socket }) =>
    running
      ? `running ${version}, pid ${pid}, for ${uptimeSeconds} s, with ${count(sessions.length, "session")}\nsocket ${socket}`
      : "not running",
});

const stop = defineCommand({
  name: "daemon stop",
  summary: "Stop the daemon and its browsers",
  examples: ["daemon stop"],
  input: z.object({}),
  effect: "acts",
  scope: "daemon",
  timeout: "load",
  withoutDaemon: () => ({ pid: null }),
  async run(_, { host }): Promise<{ pid: number | null }> {
    await host.stop("asked to");
    return { pid: process.pid };
  },
  text: ({ pid }) => (pid ? `stopped pid ${pid}` : "not running"),
});

const log = defineCommand({
  name: "daemon log",
  summary: "Print the end of the daemon's log",
  examples: ["daemon log", "daemon log --lines 200"],
  input: z.object({ lines: flag(z.number().int().min(1).default(50), "How many lines. Default: 50") }),
  effect: "reads",
  scope: "local",
  async run({ lines }) {
    const file = Bun.file(logPath());
    const text = (await file.exists()) ? await file.text() : "";
    return { path: logPath(), log: text.trimEnd().split("\n").slice(-lines).join("\n") };
  },
  text: ({ log }) => log || "the log is empty",
});

export const daemonCommands = [status, stop, log];
