import { statSync } from "node:fs";
import type { LocalContext } from "../dispatch/command.ts";
import { askedToEnd, FencedClient } from "../policy/client.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Group } from "./groups.ts";
import { Toolbox } from "./tools.ts";

interface Options {
  tools?: Group[];
  http?: number;
  project?: string;
}

/** Serves until the client or the user ends it, then closes the server's own session. */
export async function serveMcp(
  { tools = [], http, project }: Options,
  { registry, globals, notes }: LocalContext,
): Promise<never> {
  for (const note of notes) console.error(`note: ${note}`);
  if (project && !statSync(project).isDirectory()) throw new OrielError("usage", `${project} is not a folder.`);
  const toolbox = new Toolbox(registry, tools);
  const client = new FencedClient("mcp", globals, project);
  try {
    if (http === undefined) await (await import("./stdio.ts")).serveOnStdio(toolbox, client, askedToEnd());
    else await (await import("./http.ts")).serveOnHttp(toolbox, client, askedToEnd(), http);
  } finally {
    await client.close();
  }
  // A reply of its own, as under ORIEL_JSON, would not be protocol.
  process.exit(0);
}
