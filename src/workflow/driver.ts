import type { Client } from "../client/client.ts";
import type { Command } from "../dispatch/command.ts";
import type { Globals } from "../dispatch/globals.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import type { Outcome, Params } from "../protocol/messages.ts";

/** One run's line to its session. */
export class Driver {
  readonly session: string;
  /** False for a session that the user named, which is left open. */
  readonly ownsSession: boolean;
  private readonly flags: Params;
  private readonly released = new AbortController();
  private held = 0;

  constructor(
    private readonly client: Client,
    { session, tab, json, timeout, maxOutput, ...flags }: Globals,
    private readonly onLost: (error: OrielError) => void,
  ) {
    this.ownsSession = session === undefined;
    this.session = session ?? `run-${crypto.randomUUID().slice(0, 13)}`;
    const keepsNothing = this.ownsSession && !flags.restore && !flags.profile;
    this.flags = { ...(keepsNothing && { ephemeral: true }), ...flags, session: this.session };
  }

  /** Ties the session to this process, and tells it the secrets. Call it again when there are more. */
  hold(secrets: Set<string>): void {
    if (this.held > secrets.size) return;
    this.held = secrets.size + 1;
    const request = { session: this.session, secrets: [...secrets], keep: !this.ownsSession };
    this.client.send<{ ended: string }>("hold", request, this.released.signal).then(
      ({ ended }) => {
        const cause = ended === "lost" ? "the browser exited, or its connection was lost," : "the daemon was stopped";
        if (ended !== "released")
          this.onLost(new OrielError("browser_closed", `${cause} during the run. Run it again.`));
      },
      (error: unknown) => this.onLost(OrielError.from(error)),
    );
  }

  /** Runs a command, and throws its error. A command's own flag is never given a global one's value. */
  async send(command: Command, params: Params, signal?: AbortSignal): Promise<Outcome & { data: Params }> {
    const flags = Object.entries(this.flags).filter(([key]) => !Object.hasOwn(command.input.shape, key));
    // With no display, a handoff prints its address while it waits.
    const request = { method: command.name, params: { ...Object.fromEntries(flags), ...params }, printsNotes: true };
    const { data, text, error } = await this.client.send<Outcome>("call", request, signal);
    if (error) throw new OrielError(error.code, error.message, data ?? undefined);
    return { data: { ...data }, text };
  }

  async release(): Promise<void> {
    if (this.ownsSession)
      await this.client.send("call", { method: "close", params: { session: this.session } }).catch(ignore);
    this.released.abort();
  }
}
