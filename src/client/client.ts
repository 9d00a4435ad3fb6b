import { CALLER_VARIABLES } from "../protocol/caller-variables.ts";
import { OrielError } from "../protocol/errors.ts";
import { type Environment, type Params, thisBuild } from "../protocol/messages.ts";
import { Connection } from "./connection.ts";

/** Talks to the daemon: starts one when there is none, and replaces one that is older than this binary. */
export class Client {
  private connection?: Promise<Connection>;

  /** `hints` are passed to a daemon that this client starts. */
  constructor(private readonly hints: string[] = []) {}

  /** Sends one of the methods that carry the caller's folder, variables and build. */
  async send<Result>(method: "cli" | "call" | "hold", params: Params, signal?: AbortSignal): Promise<Result> {
    const request = { cwd: process.cwd(), env: orielVariables(), build: thisBuild(), ...params };
    const connection = await this.connect();
    try {
      return await connection.request<Result>(method, request, signal);
    } catch (error) {
      if (!(error instanceof OrielError) || error.code !== "daemon_outdated") throw error;
      await connection.closed;
      return (await this.connect()).request<Result>(method, request, signal);
    }
  }

  async close(): Promise<void> {
    (await this.connection)?.close();
  }

  private connect(): Promise<Connection> {
    const reconnect = async (): Promise<Connection> =>
      (await Connection.open()) ?? (await import("./spawn.ts")).startDaemon(this.hints);
    this.connection = this.connection?.then((last) => (last.isOpen ? last : reconnect()), reconnect) ?? reconnect();
    return this.connection;
  }
}

export function orielVariables(): Environment {
  const variables: Environment = {};
  for (const name in process.env) {
    if (name.startsWith("ORIEL_") || CALLER_VARIABLES.includes(name)) variables[name] = process.env[name];
  }
  return variables;
}
