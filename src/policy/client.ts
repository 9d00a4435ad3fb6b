import { realpathSync } from "node:fs";
import { split } from "shlex";
import { Client } from "../client/client.ts";
import type { Globals } from "../dispatch/globals.ts";
import { within } from "../protocol/deadline.ts";
import { ignore, messageOf, OrielError } from "../protocol/errors.ts";
import { failedOutcome, type Outcome, type Params } from "../protocol/messages.ts";
import { asksForJson, toPrintout } from "../protocol/printout.ts";
import type { Fence } from "./fence.ts";
import { projectAt } from "./files.ts";

const CLOSE_MS = 5000;

/** A command by its name and parameters, or as a command line, which no shell ever sees. */
export type Request = { method: string; params: Params } | { line: string };

/** Runs a model's commands in the daemon, under the policy. */
export class FencedClient {
  private readonly client = new Client(["--prelaunch"]);
  private readonly fence: Fence;
  private isUsed = false;

  /** Unless the user's flags name a session, it has one of its own, whose name begins with `kind`. */
  constructor(
    kind: string,
    { session, json: _, ...flags }: Globals,
    private readonly folder?: string,
  ) {
    if (flags.restore === true && session === undefined)
      throw new OrielError("usage", `${kind} has a new session each time. Name the state: --restore=NAME.`);
    if (flags.headers && !flags.allowedDomains) {
      throw new OrielError(
        "usage",
        "--headers would go to every site that the model opens. Name the sites with --allowed-domains.",
      );
    }
    const project = folder ? realpathSync(folder) : projectAt(process.cwd());
    const own = { session: `${kind}-${crypto.randomUUID().slice(0, 8)}`, ownerPid: process.pid };
    this.fence = { project, flags, ...(session === undefined ? own : { session }) };
  }

  /** It never throws: a failure is an outcome that the model can read. */
  async run(request: Request, signal?: AbortSignal, approval?: Fence["approval"]): Promise<Outcome> {
    try {
      const command = "line" in request ? { argv: wordsOf(request.line) } : request;
      const fence = { ...this.fence, approval };
      this.isUsed = true;
      const cwd = this.folder ?? process.cwd();
      // A user who can be asked is at a terminal, and can be shown a hand-off's address while it waits.
      const printsNotes = approval !== undefined;
      const outcome = await this.client.send<Outcome>("call", { ...command, cwd, fence, printsNotes }, signal);
      const isJson = "argv" in command ? asksForJson(command.argv, {}) : command.params.json === true;
      return isJson ? { ...outcome, text: toPrintout(outcome, true).stdout.trimEnd(), notes: undefined } : outcome;
    } catch (error) {
      return failedOutcome(OrielError.from(error));
    }
  }

  /** Ends its own session. One that the user named stays. */
  async close(): Promise<void> {
    if (this.isUsed && this.fence.ownerPid) await within(CLOSE_MS, this.run({ method: "close", params: {} }));
    await this.client.close().catch(ignore);
  }
}

/** An outcome as a model reads it. */
export function replyText({ text, notes = [] }: Outcome): string {
  return [text, ...notes.map((note) => `note: ${note}`)].filter(Boolean).join("\n") || "(empty)";
}

function wordsOf(line: string): string[] {
  try {
    const words = split(line);
    return words[0] === "oriel" ? words.slice(1) : words;
  } catch (error) {
    throw new OrielError("usage", `the command's quotes do not pair up (${messageOf(error)}). Quote as in a shell.`);
  }
}

/** Resolves when the process is asked to end, in place of ending it. */
export function askedToEnd(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
}
