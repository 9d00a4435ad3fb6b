import { print, runInDaemon } from "../client/cli.ts";
import { orielVariables } from "../client/client.ts";
import { Connection } from "../client/connection.ts";
import { registry } from "../commands/registry.ts";
import { parseArgv } from "../dispatch/argv.ts";
import type { Invocation } from "../dispatch/command.ts";
import { Pipeline } from "../dispatch/pipeline.ts";
import { OrielError } from "../protocol/errors.ts";
import { failedOutcome, type Outcome } from "../protocol/messages.ts";
import { asksForJson, toPrintout } from "../protocol/printout.ts";
import { hasDesktop, isAgent } from "../window/desktop.ts";

/** Runs the commands that need no daemon, such as `help`, and passes on any other. Returns the exit code. */
export async function runLocally(argv: string[]): Promise<number> {
  // Bun looks this up on first use. After an upgrade, a long-lived server would get the path of a deleted file.
  void process.execPath.length;
  const outcome = await answer(argv).catch((error: unknown) => failedOutcome(OrielError.from(error)));
  if (outcome) return print(toPrintout(outcome, asksForJson(argv, process.env)));
  return runInDaemon(argv.length > 0 ? argv : ["browse"]);
}

async function answer(argv: string[]): Promise<Outcome | undefined> {
  // On a person's desktop, `oriel` alone is a launcher.
  if (argv.length === 0 && hasDesktop(process.env) && !isAgent(process.env)) return undefined;
  const invocation = parseArgv(argv, registry);
  const { command, input, globals } = invocation;
  if (command.scope === "local") return execute(invocation);
  if (!command.withoutDaemon) return undefined;

  const connection = await Connection.open();
  if (!connection) return execute({ ...invocation, command: { ...command, run: command.withoutDaemon } });
  // No build is sent: asking after a daemon must not replace it.
  const params = { ...globals, ...input };
  return connection.request<Outcome>("call", {
    method: command.name,
    params,
    cwd: process.cwd(),
    env: orielVariables(),
  });
}

function execute(invocation: Invocation): Promise<Outcome> {
  return new Pipeline(registry, []).execute(invocation, { cwd: process.cwd(), env: orielVariables() });
}
