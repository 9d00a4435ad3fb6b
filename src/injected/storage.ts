// Reads and writes the storage of the document's origin.

import type { Item, OriginState } from "../protocol/storage.ts";
import type { Refusal } from "./core/state.ts";
import { type Databases, readDatabases, writeDatabase } from "./storage/databases.ts";

export type Area = "local" | "session";

function using<Result>(area: Area, use: (storage: Storage) => Result): Result {
  try {
    return use(area === "local" ? localStorage : sessionStorage);
  } catch (error) {
    const message =
      (error as Error).name === "QuotaExceededError"
        ? `${area}Storage is full, at about 5 MB. Nothing was stored.`
        : `this page (${location.protocol}) has no ${area}Storage. Open a page of the site first.`;
    throw { refusal: "storage_refused", message } satisfies Refusal;
  }
}

/** By index, as a key such as "length" is not among an object's own. */
export function readItems(area: Area): Item[] {
  return using(area, (storage) =>
    Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "")
      .sort()
      .map((name) => ({ name, value: storage.getItem(name) ?? "" })),
  );
}

export function readItem(area: Area, name: string): string | null {
  return using(area, (storage) => storage.getItem(name));
}

export function writeItems(area: Area, items: Item[]): void {
  using(area, (storage) => {
    for (const { name, value } of items) storage.setItem(name, value);
  });
}

/** Returns how many there were. */
export function clearItems(area: Area): number {
  return using(area, (storage) => {
    const { length } = storage;
    storage.clear();
    return length;
  });
}

export function readIndexedDB(): Promise<Databases> {
  return readDatabases();
}

/** Returns what could not be written. */
export async function writeOrigin({ localStorage: items, indexedDB: databases = [] }: OriginState): Promise<string[]> {
  const failures: string[] = [];
  try {
    writeItems("local", items);
  } catch {
    failures.push("part of localStorage (it is full)");
  }
  for (const database of databases) {
    await writeDatabase(database).catch((error: Error | null) =>
      failures.push(`IndexedDB ${JSON.stringify(database.name)} (${error?.message})`),
    );
  }
  return failures;
}
