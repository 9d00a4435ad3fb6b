import { messageOf, OrielError } from "../protocol/errors.ts";

const QUICK_MS = 30_000;
export const PACKAGE_MANAGER_MS = 30 * 60_000;

interface RunOptions {
  cwd?: string;
  timeout?: number;
}

export interface Ran {
  success: boolean;
  stdout: string;
  stderr: string;
}

/** Runs another program to its end, or to the deadline. One that cannot be started has simply failed. */
export function tryProgram(command: string[], { cwd, timeout = QUICK_MS }: RunOptions = {}): Ran {
  try {
    const ran = Bun.spawnSync(command, { cwd, timeout, stdin: "ignore" });
    const stopped = ran.exitedDueToTimeout ? `\nIt was stopped after ${timeout} ms.` : "";
    return { success: ran.success, stdout: ran.stdout.toString().trim(), stderr: `${ran.stderr}${stopped}`.trim() };
  } catch (error) {
    return { success: false, stdout: "", stderr: messageOf(error) };
  }
}

/** Returns what the program printed. Throws, with its last words, if it fails. */
export function runProgram(command: string[], name: string, options?: RunOptions): string {
  const { success, stdout, stderr } = tryProgram(command, options);
  if (success) return stdout;
  const lastLines = (stderr || stdout || "nothing").split("\n").slice(-8).join("\n");
  throw new OrielError("install_failed", `${name} failed. It printed:\n${lastLines}`);
}
