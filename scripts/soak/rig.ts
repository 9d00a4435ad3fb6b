import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { serve } from "../../test/support/server.ts";
import { shopPage } from "../bench/pages.ts";
import { orielTool, processesOf, type Tool } from "../bench/tools.ts";

export interface Reply {
  success: boolean;
  data: Record<string, unknown>;
  error: string | null;
  code?: string;
}

/** A reply that takes this long has hung, as every command here has a shorter deadline. */
const HUNG_MS = 90_000;

/** A daemon of its own, a shop to drive, and a list of what went wrong. */
export class Rig {
  readonly folder = mkdtempSync(`${tmpdir()}/oriel-soak-`);
  readonly server = serve();
  readonly shop = this.server.route("/shop", shopPage());
  readonly problems: string[] = [];
  readonly oriel: Tool;

  constructor(readonly chrome: string) {
    this.oriel = orielTool(this.folder, chrome);
  }

  /** Runs a command that may fail, but must answer in JSON, and with a code that is not "internal". */
  async attempt(...args: string[]): Promise<Reply> {
    const timer = setTimeout(() => this.problems.push(`${args.join(" ")} hung`), HUNG_MS);
    const { output } = await this.oriel.attempt(["--json", ...args]);
    clearTimeout(timer);
    const reply: Reply = output.startsWith("{")
      ? JSON.parse(output)
      : { success: false, data: {}, error: output, code: "internal" };
    if (reply.code === "internal") this.problems.push(`${args.join(" ")}: ${reply.error}`);
    return reply;
  }

  /** Runs a command that must succeed, with data that passes `check`. */
  async expect(args: string[], check: (data: Reply["data"]) => boolean = () => true): Promise<Reply["data"]> {
    const reply = await this.attempt(...args);
    if (!reply.success || !check(reply.data))
      this.problems.push(`${args.join(" ")}: ${JSON.stringify(reply).slice(0, 400)}`);
    return reply.data ?? {};
  }

  async resources(): Promise<{ daemonMb: number; allMb: number; handles: number; processes: number }> {
    const { pid } = await this.expect(["daemon", "status"]);
    const status = await Bun.file(`/proc/${pid}/status`).text();
    return {
      daemonMb: Math.round(Number(/RssAnon:\s+(\d+)/.exec(status)?.[1]) / 1024),
      allMb: Math.round(this.oriel.megabytes()),
      handles: readdirSync(`/proc/${pid}/fd`).length,
      processes: processesOf(this.folder).length,
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.oriel.stop();
    this.server.stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A seeded whole number below `limit`. */
export function draw(seed: string, limit: number): number {
  return Bun.hash.xxHash32(seed) % limit;
}
