import { closeSync, openSync } from "node:fs";
import { OrielError } from "../protocol/errors.ts";
import { makePrivateFolder, unusableFolder } from "../protocol/folders.ts";
import { logPath, stateFolder } from "../protocol/paths.ts";
import { Connection } from "./connection.ts";

const START_TIMEOUT_MS = 20_000;
const POLL_MS = 2;
const RESPAWN_MS = 250;

/** Starts a daemon and connects to it, or to the one that won the race. */
export async function startDaemon(hints: string[]): Promise<Connection> {
  const startedAt = performance.now();
  let daemon = spawnDaemon(hints);
  let spawnedAt = startedAt;
  while (performance.now() - startedAt < START_TIMEOUT_MS) {
    await Bun.sleep(POLL_MS);
    const connection = await Connection.open();
    if (connection) return connection;
    if (daemon.exitCode || daemon.signalCode) break;
    // Ours found the lock taken, perhaps by a daemon that was on its way out.
    if (daemon.exitCode === 0 && performance.now() - spawnedAt > RESPAWN_MS) {
      daemon = spawnDaemon(hints);
      spawnedAt = performance.now();
    }
  }
  const lastLines = (await Bun.file(logPath()).text()).trimEnd().split("\n").slice(-3).join("\n");
  throw new OrielError("daemon_unreachable", `the daemon did not start. The end of ${logPath()}:\n${lastLines}`);
}

function spawnDaemon(hints: string[]): Bun.Subprocess {
  const log = openLog();
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("BUN_")));
  if (env.ORIEL_HOME) env.ORIEL_HOME = stateFolder();
  const daemon = Bun.spawn([process.execPath, "--daemon", ...hints], {
    cwd: "/",
    env,
    stdio: ["ignore", log, log],
    detached: true,
  });
  closeSync(log);
  daemon.unref();
  return daemon;
}

function openLog(): number {
  makePrivateFolder(stateFolder());
  try {
    return openSync(logPath(), "a", 0o600);
  } catch (error) {
    throw unusableFolder(stateFolder(), error);
  }
}
