import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { toggle } from "../dispatch/fields.ts";

const close = defineCommand({
  name: "close",
  summary: "End the session, and discard its tabs, cookies and storage",
  examples: ["close", "close --all"],
  input: z.object({ all: toggle("Every session") }),
  effect: "acts",
  scope: "daemon",
  async run({ all }, { host, sessionName }) {
    const sessions = all
      ? host.sessions.list()
      : [await host.sessions.find(sessionName)].filter((each) => each !== undefined);
    await Promise.all(sessions.map((session) => host.sessions.close(session)));
    return { closed: sessions.map(({ name }) => name) };
  },
  text: ({ closed }) => (closed.length > 0 ? `closed session ${closed.join(", ")}` : "no session was open"),
});

export const sessionCommands = [close];
