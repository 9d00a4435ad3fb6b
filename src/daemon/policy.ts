import { fenceFileRequests } from "../browser/network/file-requests.ts";
import { keepFromWindows } from "../browser/network/window-guard.ts";
import { restoreName } from "../browser/state/named.ts";
import type { Host } from "../dispatch/command.ts";
import { type Field, fieldsOf } from "../dispatch/fields.ts";
import { type Globals, globalFlags } from "../dispatch/globals.ts";
import type { Call, Stage } from "../dispatch/pipeline.ts";
import type { Fence } from "../policy/fence.ts";
import { currentBounds, FileBounds, isOwnProject } from "../policy/files.ts";
import { checkReach, chosenFlags, outOfReach, sensitiveAct } from "../policy/reach.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";

// The stages that hold a model to its fence. A call without one passes straight through.

const OWNER_CHECK_MS = 1000;

/** Comes before anything is started or read. */
export function applyPolicy(host: Host): Stage {
  const owned = new Set<string>();
  return async (call, next) => {
    const { fence } = call.caller;
    if (!fence) return next();
    checkReach(call, fence);
    const bounds = new FileBounds(fence.project);
    checkPaths(fieldsOf(call.command.input), call.input, bounds);
    checkPaths(fieldsOf(globalFlags), chosenFlags(call.given, fence), bounds);
    const act = fence.approval === "ask" && sensitiveAct(call, fence);
    if (act) throw new OrielError("needs_approval", act);

    // As a mere default, the list would yield to a wider one that the session was given earlier.
    const { allowedDomains } = fence.flags as Globals;
    if (allowedDomains) call.given = { ...call.given, allowedDomains };
    // A model gets text unless it asks for JSON, whatever the user's config says.
    call.globals = { ...call.globals, json: false, ...fence.flags, session: fence.session, ...call.given };
    // Where the user can be asked, they have been.
    if (!fence.approval && (call.given.restore !== undefined || call.globals.session !== fence.session))
      await checkLogins(host, call, fence);
    if (fence.ownerPid && !owned.has(fence.session)) {
      owned.add(fence.session);
      void closeAfter(host, fence.ownerPid, fence.session).finally(() => owned.delete(fence.session));
    }
    return currentBounds.run(bounds, next);
  };
}

/** Comes once there is a session. */
export const fenceSession: Stage = async ({ caller, session }, next) => {
  const bounds = caller.fence && currentBounds.getStore();
  if (bounds && session) {
    await fenceFileRequests(session, bounds);
    keepFromWindows(session);
  }
  return next();
};

/** Saved states and sessions go by name, and the names are shared by all projects. */
async function checkLogins({ sessions }: Host, { globals, given }: Call, fence: Fence): Promise<void> {
  const name = globals.session ?? fence.session;
  const isOther = name !== fence.session;
  // A bare --restore of the user's takes the name of whichever session it meets.
  if ("restore" in chosenFlags(given, fence) || (isOther && restoreName({ name, flags: globals }) === name))
    throw outOfReach("a saved login", "The user can name one, with `oriel mcp --restore=NAME`.");
  const session = isOther && ((await sessions.find(name)) ?? (await sessions.recordOf(name)));
  if (session && !isOwnProject(session.project, fence))
    throw outOfReach(
      `session ${name}, which is another project's or a person's,`,
      "Use a new name. The user can share one, with `oriel mcp --session NAME`.",
    );
}

function checkPaths(fields: Field[], values: Params, bounds: FileBounds): void {
  const paths = fields.flatMap(({ key, path }) => (path ? values[key] : []));
  for (const path of paths) if (typeof path === "string") bounds.checkPath(path);
}

/** A front end that is killed cannot close its own session. */
async function closeAfter(host: Host, pid: number, name: string): Promise<void> {
  while (isRunning(pid)) await Bun.sleep(OWNER_CHECK_MS);
  const session = await host.sessions.find(name);
  if (session) await host.sessions.close(session).catch(ignore);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
