import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { SessionFlags } from "../../dispatch/globals.ts";
import { makePrivateFolder } from "../../protocol/folders.ts";
import type { Cookie, Database, Item, OriginState, State } from "../../protocol/storage.ts";
import { namedStatePath, readStateFile, writeStateFile } from "../../store/state-file.ts";
import { stateFor } from "../feature.ts";
import { Queue } from "../queue.ts";
import type { Session } from "../session.ts";
import { identityOf } from "./cookies.ts";

// The state that `--restore` keeps. Sessions may share one, so each writes only what it has changed, and one that
// still has an old login never puts it back.

/** The name under which `--restore` keeps the session's state, if it does. */
export function restoreName({ name, flags: { restore } }: { name: string; flags: SessionFlags }): string | undefined {
  if (restore === true || restore === "true" || restore === "1") return name;
  return restore && restore !== "false" && restore !== "0" ? restore : undefined;
}

type Piece = { cookie: Cookie } | { origin: string; item: Item } | { origin: string; database: Database };
/** Each cookie, key and database, by what it would replace. */
type Pieces = Map<string, Piece>;

function toPieces({ cookies, origins }: State): Pieces {
  const pieces: Pieces = new Map(cookies.map((cookie) => [identityOf(cookie), { cookie }]));
  for (const { origin, localStorage, indexedDB = [] } of origins) {
    for (const item of localStorage) pieces.set(`${origin} key ${item.name}`, { origin, item });
    for (const database of indexedDB) pieces.set(`${origin} database ${database.name}`, { origin, database });
  }
  return pieces;
}

function toState(pieces: Pieces): State {
  const cookies: Cookie[] = [];
  const origins = new Map<string, OriginState>();
  for (const piece of pieces.values()) {
    if ("cookie" in piece) {
      cookies.push(piece.cookie);
      continue;
    }
    const site = origins.get(piece.origin) ?? { origin: piece.origin, localStorage: [] };
    origins.set(piece.origin, site);
    if ("item" in piece) site.localStorage.push(piece.item);
    else site.indexedDB = [...(site.indexedDB ?? []), piece.database];
  }
  return { cookies, origins: [...origins.values()] };
}

const writers = new Queue();

class NamedState {
  private base: Pieces = new Map();

  /** The file has had all of this, so only what differs from it is news. */
  startFrom(state: State): void {
    this.base = toPieces(state);
  }

  async save(name: string, state: State, isWanted: () => boolean): Promise<void> {
    const path = namedStatePath(name);
    const own = toPieces(state);
    const changed = [...own].filter(([key, piece]) => !Bun.deepEquals(piece, this.base.get(key)));
    const removed = [...this.base.keys()].filter((key) => !own.has(key));
    if (changed.length + removed.length > 0 || !existsSync(path)) {
      const leave = await writers.enter();
      try {
        const merged = new Map([...(existsSync(path) ? toPieces(readStateFile(path)) : own), ...changed]);
        for (const key of removed) merged.delete(key);
        makePrivateFolder(dirname(path));
        await writeStateFile(path, toState(merged), isWanted);
      } finally {
        leave();
      }
    }
    this.base = own;
  }
}

export const namedStateOf = stateFor((_: Session) => new NamedState());
