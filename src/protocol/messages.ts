import { type ErrorCode, OrielError } from "./errors.ts";

export type RequestId = number | string;
export type Params = Record<string, unknown>;
export type Environment = Record<string, string | undefined>;

export interface RpcError {
  code: number;
  message: string;
  data: { code: ErrorCode; data?: object };
}

export interface RpcReply {
  jsonrpc: "2.0";
  id: RequestId | null;
  result?: unknown;
  error?: RpcError;
}

export interface Build {
  version: string;
  builtAt: number;
}

/** What the `cli` method returns: all that the client has to print. */
export interface Printout {
  stdout: string;
  stderr: string;
  exitCode: number;
}

/** What the `call` method returns, to front ends that want both the data and its text. */
export interface Outcome {
  data: object | null;
  text: string;
  error?: { code: ErrorCode; message: string };
  /** What the caller should know beside the answer, such as that a session was started. */
  notes?: string[];
}

/** An outcome's `data`, as programs get it. */
export function dataWithNotes({ data, notes }: Outcome): object | null {
  return notes ? { ...data, notes } : data;
}

const RPC_NUMBERS: Partial<Record<ErrorCode, number>> = {
  bad_json: -32700,
  bad_request: -32600,
  unknown_command: -32601,
  usage: -32602,
  internal: -32603,
};
const RPC_SERVER_ERROR = -32000;

export function toRpcError({ code, message, data }: OrielError): RpcError {
  return { code: RPC_NUMBERS[code] ?? RPC_SERVER_ERROR, message, data: { code, data } };
}

export function fromRpcError({ message, data }: RpcError): OrielError {
  return new OrielError(data.code, message, data.data);
}

export function failedOutcome({ code, message, data }: OrielError): Outcome {
  return { data: data ?? null, text: `error ${code}: ${message}`, error: { code, message } };
}

export function thisBuild(): Build {
  return { version: BUILD_VERSION, builtAt: BUILD_TIME };
}

export function isNewer(build: Build, than: Build): boolean {
  return (Bun.semver.order(build.version, than.version) || build.builtAt - than.builtAt) > 0;
}
