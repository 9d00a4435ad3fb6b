import { hasCode, OrielError } from "../protocol/errors.ts";
import { failedOutcome, type Printout } from "../protocol/messages.ts";
import { asksForJson, toPrintout } from "../protocol/printout.ts";
import { Client } from "./client.ts";

/** Has the daemon run a command line, prints its reply, and returns the exit code. */
export async function runInDaemon(argv: string[]): Promise<number> {
  const client = new Client(argv.includes("open") ? ["--prelaunch"] : []);
  const printout = await client
    .send<Printout>("cli", { argv })
    .catch(async (error: unknown) => {
      if (!hasCode(error, "needs_stdin")) throw error;
      if ((await import("node:tty")).isatty(0)) throw error;
      return client.send<Printout>("cli", { argv, stdin: await Bun.stdin.text() });
    })
    .catch((error: unknown) => toPrintout(failedOutcome(OrielError.from(error)), asksForJson(argv, process.env)));
  return print(printout);
}

export async function print({ stdout, stderr, exitCode }: Printout): Promise<number> {
  try {
    if (stdout) await Bun.write(Bun.stdout, stdout);
    if (stderr) await Bun.write(Bun.stderr, stderr);
  } catch (error) {
    // A reader such as `head` may leave early.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
  return exitCode;
}
