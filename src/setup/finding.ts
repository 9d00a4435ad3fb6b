import { type ErrorCode, OrielError } from "../protocol/errors.ts";

export interface Check {
  name: string;
  /** "fail" means that no page can be opened. */
  status: "ok" | "warn" | "fail";
  detail: string;
  fix?: string;
  /** What `--fix` has put right. */
  fixed?: string;
}

export interface Finding extends Check {
  code?: ErrorCode;
  /** What `--fix` does. */
  repair?(): unknown;
}

export interface DoctorOptions {
  fix?: boolean;
  executablePath?: string;
  args?: string;
}

export function failure(name: string, thrown: unknown): Finding {
  const { code, message } = OrielError.from(thrown);
  return { name, status: "fail", detail: message, code };
}
