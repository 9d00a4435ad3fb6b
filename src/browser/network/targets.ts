import type { Target } from "../feature.ts";
import type { Session } from "../session.ts";

export function isDocument({ type }: Target): boolean {
  return type === "page" || type === "iframe";
}

/** A service worker is attached once on its own, and once more for each page that it serves. */
export function isDuplicate({ type, tab }: Target): boolean {
  return type === "service_worker" && tab !== undefined;
}

/**
 * Applies a setting to every page, frame and worker, and waits for the pages and frames that can answer.
 * The others take it when they next run.
 */
export async function applyToAll(
  session: Session,
  apply: (target: Target) => Promise<unknown> | undefined,
): Promise<void> {
  await Promise.all(
    [...session.targets].map((target) => {
      const sent = apply(target)?.catch((error: unknown) => {
        if (isAwaited && !target.cdp.detached) throw error;
      });
      const isAwaited = isDocument(target) && !target.tab?.blocked.aborted;
      return isAwaited ? sent : undefined;
    }),
  );
}
