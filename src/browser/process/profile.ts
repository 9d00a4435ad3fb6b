import { readlinkSync, rmSync, symlinkSync } from "node:fs";
import { OrielError } from "../../protocol/errors.ts";

/** Links that end in a process id: full Chrome's own, and ours for the shell, which has none. */
const OUR_LOCK = "OrielLock";
const LOCKS = ["SingletonLock", OUR_LOCK];
/** The browser of a daemon that was killed needs a moment to write its profile and leave. */
const LEAVING_MS = 3000;
const POLL_MS = 50;

export function markProfile(profile: string, pid: number): void {
  rmSync(`${profile}/${OUR_LOCK}`, { force: true });
  symlinkSync(String(pid), `${profile}/${OUR_LOCK}`);
}

/** Two browsers in one profile would damage it. */
export async function awaitFreeProfile(profile: string): Promise<void> {
  const endsAt = performance.now() + LEAVING_MS;
  for (let pid = userOf(profile); pid; pid = userOf(profile)) {
    if (performance.now() > endsAt)
      throw new OrielError("launch_failed", `another browser (pid ${pid}) is using ${profile}. Close that one first.`);
    await Bun.sleep(POLL_MS);
  }
}

function userOf(profile: string): string | undefined {
  return LOCKS.map((lock) => pidIn(`${profile}/${lock}`)).find((pid) => pid && isBrowser(pid));
}

function pidIn(link: string): string | undefined {
  try {
    return /\d+$/.exec(readlinkSync(link))?.[0];
  } catch {
    return undefined;
  }
}

/** A lock outlives a crash, and its number may since have gone to another program. */
function isBrowser(pid: string): boolean {
  if (!Bun.which("ps")) return false;
  const line = Bun.spawnSync(["ps", "-o", "stat=,args=", "-p", pid]).stdout.toString().trim();
  return !line.startsWith("Z") && /chrom|brave|edge|--user-data-dir/i.test(line);
}
