import { z } from "zod";
import type { Ending, Feature } from "../browser/feature.ts";
import { leaseRunning } from "../browser/remote.ts";
import type { Session } from "../browser/session.ts";
import type { Host } from "../dispatch/command.ts";

export const holdSchema = z.object({
  session: z.string().min(1),
  /** Values to mask in all that the session shows or saves. */
  secrets: z.array(z.string()).default([]),
  /** The session is not the caller's own, and stays open afterwards. */
  keep: z.boolean().default(false),
});

interface Hold extends z.output<typeof holdSchema> {
  end(how: Ending | "released"): void;
}

const holds = new Set<Hold>();

function holdsOn({ name }: Session): Hold[] {
  return [...holds].filter(({ session }) => session === name);
}

function hideSecrets(session: Session): undefined {
  for (const secret of holdsOn(session).flatMap(({ secrets }) => secrets)) session.secrets.add(secret);
}

/**
 * The socket's `hold` method. It answers when the session's browser is lost, and closes the session when the caller
 * cancels or dies. So a run that is killed leaves no session, and no lease on a grid.
 */
export async function holdSession(
  { sessions }: Host,
  request: z.output<typeof holdSchema>,
  signal: AbortSignal,
): Promise<{ ended: string }> {
  const { promise, resolve } = Promise.withResolvers<Ending | "released">();
  const hold = { ...request, end: resolve };
  holds.add(hold);
  signal.addEventListener("abort", () => resolve("released"));
  sessions.list().forEach(hideSecrets);
  const ended = await promise;
  holds.delete(hold);
  if (ended === "released" && !request.keep) await sessions.closeNamed(request.session);
  return { ended };
}

export const heldSessions: Feature = {
  // Runs stay apart from each other, and from the logins of whoever owns the browser.
  leaseBrowser({ cdp }, name) {
    const isRun = [...holds].some(({ session, keep }) => session === name && !keep);
    return cdp && isRun ? leaseRunning(cdp).then((lease) => ({ ...lease, isShared: true })) : undefined;
  },
  sessionStarted: hideSecrets,
  sessionEnding(session, how) {
    if (how !== "closed") for (const hold of holdsOn(session)) hold.end(how);
    return undefined;
  },
};
