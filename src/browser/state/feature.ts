import { existsSync } from "node:fs";
import type { SessionFlags } from "../../dispatch/globals.ts";
import { OrielError } from "../../protocol/errors.ts";
import { count, quote } from "../../protocol/wording.ts";
import { namedStatePath, readStateFile } from "../../store/state-file.ts";
import type { Feature } from "../feature.ts";
import type { Session } from "../session.ts";
import { keeperOf } from "./keeper.ts";
import { namedStateOf, restoreName } from "./named.ts";
import { followTab, watchStorage } from "./trail.ts";
import { type Applied, applyState } from "./transfer.ts";

export function describeApplied({ cookies, origins, expired }: Omit<Applied, "failures">): string {
  const stale = expired > 0 ? ` (${count(expired, "cookie")} had expired)` : "";
  return `${count(cookies, "cookie")} and the storage of ${count(origins, "origin")}${stale}`;
}

/** Loads what `--restore` and `--state` name. Both files are checked before either is used. */
export async function loadStateFlags(session: Session, flags: SessionFlags): Promise<void> {
  const name = restoreName({ name: session.name, flags });
  const named = name && namedStatePath(name);
  const kept = named && existsSync(named) ? readStateFile(named) : undefined;
  const files = [
    ...(name && kept ? [{ label: `state ${quote(name)}`, state: kept }] : []),
    ...(flags.state ? [{ label: flags.state, state: readStateFile(flags.state) }] : []),
  ];
  if (kept) namedStateOf(session).startFrom(kept);
  else if (name) session.note(`there is no saved state ${quote(name)} yet`);
  for (const { label, state } of files) {
    const applied = await applyState(session, state);
    session.note(`loaded ${describeApplied(applied)} from ${label}`);
    for (const failure of applied.failures) session.note(`not loaded: ${failure}`);
  }
}

export const keeping: Feature = {
  targetAttached({ tab, type, cdp }) {
    if (tab && type === "iframe") return watchStorage(tab, cdp);
    return tab && type === "page" ? followTab(tab) : undefined;
  },

  flagsChanged(session, changed) {
    const kept = restoreName(session);
    const wanted = restoreName({ name: session.name, flags: changed });
    if (kept && wanted && kept !== wanted) {
      throw new OrielError(
        "conflict",
        `session ${session.name} keeps its logins as ${quote(kept)}, and they would mix with those of ${quote(wanted)}. \`oriel close\` it first, or name a new one with --session.`,
      );
    }
    return loadStateFlags(session, kept ? { state: changed.state } : changed);
  },

  sessionEnding: (session, how) => keeperOf(session).end(how),
};
