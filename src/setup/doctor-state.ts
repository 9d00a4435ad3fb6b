import { existsSync, lstatSync } from "node:fs";
import { dirname } from "node:path";
import { Connection } from "../client/connection.ts";
import { within } from "../protocol/deadline.ts";
import { ignore, messageOf } from "../protocol/errors.ts";
import { makePrivateFolder } from "../protocol/folders.ts";
import { browsersFolder, lockPath, socketLocation, stateFolder, temporaryFolder } from "../protocol/paths.ts";
import { count } from "../protocol/wording.ts";
import { releaseLock, takeLock } from "../store/lock.ts";
import { type Finding, failure } from "./finding.ts";
import { leftoversIn, removePath } from "./staging.ts";

const ANSWER_MS = 5000;
const RETRY_MS = 50;

const socketIs = (detail: string): Finding => ({ name: "socket", status: "ok", detail });
const socketFails = (detail: string, fix: string): Finding => ({
  name: "socket",
  status: "fail",
  code: "daemon_unreachable",
  detail,
  fix,
});

/** Whether the daemon answers or, if there is none, whether one could start. It starts none. */
export async function checkDaemon(): Promise<Finding> {
  const giveUpAt = performance.now() + ANSWER_MS;
  try {
    // A daemon that is starting or stopping holds the lock for a moment without answering.
    while (performance.now() < giveUpAt) {
      const connection = await Connection.open();
      const finding = connection ? await askDaemon(connection) : checkVacancy();
      if (finding) return finding;
      await Bun.sleep(RETRY_MS);
    }
  } catch (error) {
    return failure("socket", error);
  }
  return socketFails(
    `a daemon holds ${lockPath()} and does not answer`,
    "end that process; `oriel daemon log` has its pid",
  );
}

async function askDaemon(connection: Connection): Promise<Finding | undefined> {
  const request = connection.request<{ pid: number; version: string }>("daemon status", {});
  const status = await within(ANSWER_MS, request.catch(ignore));
  connection.close();
  return status && socketIs(`daemon ${status.version}, pid ${status.pid}, answers at ${socketLocation().path}`);
}

/** Takes a daemon's own first steps. Returns nothing if another process has the lock. */
function checkVacancy(): Finding | undefined {
  const { path } = socketLocation();
  makePrivateFolder(stateFolder());
  try {
    if (!takeLock()) return undefined;
    if (existsSync(path) && lstatSync(path).isDirectory()) return socketFails(`${path} is a folder`, "move it away");
    // With the lock in hand, a socket that is there can only be a dead daemon's.
    removePath(path);
    Bun.listen({ unix: path, socket: { data: ignore } }).stop(true);
    removePath(path);
    return socketIs(`no daemon is running, and one can listen at ${path}`);
  } catch (error) {
    if ((error as { code?: string }).code === "SQLITE_NOTADB") {
      return { ...socketFails(`${lockPath()} is damaged`, "oriel doctor --fix"), repair: () => removePath(lockPath()) };
    }
    return socketFails(
      `a daemon could not start in ${stateFolder()}: ${messageOf(error)}`,
      "fix the folder's permissions, or set ORIEL_HOME to a writable folder on a local disk",
    );
  } finally {
    releaseLock();
  }
}

export function checkStaleFiles(): Finding {
  const name = "stale files";
  const stale = [
    ...leftoversIn(temporaryFolder(), ""),
    ...leftoversIn(browsersFolder()),
    ...leftoversIn(dirname(process.execPath)),
  ];
  if (stale.length === 0) return { name, status: "ok", detail: "none" };
  return {
    name,
    status: "warn",
    detail: `${count(stale.length, "folder")} left by processes that were killed, such as ${stale[0]}`,
    fix: "oriel doctor --fix",
    repair: () => stale.forEach(removePath),
  };
}
