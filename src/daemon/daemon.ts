import { existsSync } from "node:fs";
import { z } from "zod";
import { sweepTemporaryFolder } from "../browser/process/spawn.ts";
import { Sessions } from "../browser/sessions.ts";
import { registry } from "../commands/registry.ts";
import type { Caller, Host, Invocation } from "../dispatch/command.ts";
import { Pipeline } from "../dispatch/pipeline.ts";
import { within } from "../protocol/deadline.ts";
import { OrielError } from "../protocol/errors.ts";
import { isNewer, type Outcome, type Params, thisBuild } from "../protocol/messages.ts";
import { socketLocation } from "../protocol/paths.ts";
import { releaseLock } from "../store/lock.ts";
import { isAnyHeld } from "../window/holding.ts";
import { features } from "./features.ts";
import { startLog } from "./log.ts";
import { answerMethod } from "./methods.ts";
import { listen, type Tell } from "./server.ts";
import { stagesFor } from "./stages.ts";

const DEFAULT_IDLE_MS = 3_600_000;
const WATCH_INTERVAL_MS = 5000;
const DRAIN_MS = 30_000;
const CLOSE_MS = 10_000;
/** Long enough for the last replies to be written. */
const EXIT_DELAY_MS = 10;

const buildSchema = z.object({ version: z.string(), builtAt: z.number() });

export class Daemon implements Host {
  readonly sessions = new Sessions(features);
  readonly startedAt = Date.now();
  private readonly pipeline = new Pipeline(registry, stagesFor(this));
  private readonly running = new Set<Promise<unknown>>();
  private server?: ReturnType<typeof listen>;
  private lastUsedAt = Date.now();
  private isLeaving = false;
  private stopped?: Promise<void>;

  start(): void {
    startLog();
    process.on("unhandledRejection", (error) => console.error("unhandled", error));
    process.on("uncaughtException", (error) => console.error("uncaught", error));
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => this.stop(signal));
    this.server = listen((...request) => this.handle(...request));
    this.watchForIdleness();
    console.error(`started ${BUILD_VERSION}, pid ${process.pid}`);
    void sweepTemporaryFolder();
  }

  execute(invocation: Invocation, caller: Caller): Promise<Outcome> {
    return this.pipeline.execute(invocation, caller);
  }

  stop(reason: string): Promise<void> {
    this.stopped ??= this.shutDown(reason);
    return this.stopped;
  }

  private async handle(method: string, params: Params, signal: AbortSignal, tell: Tell): Promise<unknown> {
    const clientBuild = params.build ? buildSchema.safeParse(params.build).data : undefined;
    if (!this.isLeaving && clientBuild && isNewer(clientBuild, thisBuild())) void this.makeWay(clientBuild.version);
    if (this.isLeaving) throw new OrielError("daemon_outdated", "this daemon is stopping. Send the request again.");

    const answer = answerMethod(this, method, params, signal, tell);
    this.running.add(answer);
    try {
      return await answer;
    } finally {
      this.running.delete(answer);
      this.lastUsedAt = Date.now();
    }
  }

  /** Lets the commands that are under way finish first. */
  private async makeWay(version: string): Promise<void> {
    this.isLeaving = true;
    await within(DRAIN_MS, Promise.allSettled(this.running));
    await this.stop(`replaced by ${version}`);
  }

  private watchForIdleness(): void {
    const idleMs = Number(process.env.ORIEL_IDLE_TIMEOUT) || DEFAULT_IDLE_MS;
    const check = (): void => {
      if (isAnyHeld()) this.lastUsedAt = Date.now();
      if (this.running.size === 0 && Date.now() - this.lastUsedAt >= idleMs) void this.stop("idle");
      else if (!existsSync(socketLocation().path)) void this.stop("its socket was deleted");
    };
    setInterval(check, Math.min(idleMs, WATCH_INTERVAL_MS));
  }

  private async shutDown(reason: string): Promise<void> {
    this.isLeaving = true;
    console.error(`stopping: ${reason}`);
    await within(CLOSE_MS, this.sessions.shutDown()).catch((error) => console.error("while stopping", error));
    this.server?.stopAccepting();
    releaseLock();
    setTimeout(() => {
      // Exiting closes sockets last, and a request that a client sent meanwhile would be lost.
      this.server?.hangUp();
      process.exit(0);
    }, EXIT_DELAY_MS);
  }
}
