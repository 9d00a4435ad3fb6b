import { prelaunch } from "../browser/process/spawn.ts";
import { takeLock } from "../store/lock.ts";

export async function runDaemon(hints: string[]): Promise<void> {
  if (!takeLock()) process.exit(0);
  // Chrome is the slowest part of a cold start, so it begins before the rest is even loaded.
  if (hints.includes("--prelaunch")) prelaunch({ executablePath: process.env.ORIEL_EXECUTABLE_PATH || undefined });
  const { Daemon } = await import("./daemon.ts");
  new Daemon().start();
}
