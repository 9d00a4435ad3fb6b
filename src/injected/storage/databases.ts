import {
  type Database,
  type KeyPath,
  MOST_DATABASE_MIB,
  type Store,
  type StoredRecord,
} from "../../protocol/storage.ts";
import { decode, encode, isPlainJson, type Later, Unreadable } from "./values.ts";

const RECORDS_A_READ = 200;

export interface Databases {
  databases: Database[];
  /** What was left out, and why. */
  skipped: string[];
  /** How much was read, also of what was left out. */
  bytes: number;
}

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function describeKeyPath(path: string | string[] | null): KeyPath {
  return Array.isArray(path) ? { keyPathArray: path } : { keyPath: path ?? undefined };
}

export async function readDatabases(): Promise<Databases> {
  const read: Databases = { databases: [], skipped: [], bytes: 0 };
  let room = MOST_DATABASE_MIB * 2 ** 20;
  for (const { name = "" } of await indexedDB.databases()) {
    const reading = new Reading(room);
    try {
      const database = await reading.read(name);
      if (database) read.databases.push(database);
      room -= reading.bytes;
      for (const kind of reading.unreadable)
        read.skipped.push(`records in ${JSON.stringify(name)} that hold a ${kind}`);
    } catch (error) {
      read.skipped.push(`${JSON.stringify(name)} (${(error as Error).message})`);
    }
    read.bytes += reading.bytes;
  }
  return read;
}

/** One database, read in one transaction, and given up as soon as it is too large. */
class Reading implements Later {
  readonly tasks: Later["tasks"] = [];
  readonly unreadable = new Set<string>();
  bytes = 0;

  constructor(private readonly room: number) {}

  async read(name: string): Promise<Database | undefined> {
    const opening = indexedDB.open(name);
    // The page has just deleted it, and looking must not make it again.
    opening.onupgradeneeded = () => opening.transaction?.abort();
    const db = await resultOf(opening).catch((error: Error) => {
      if (error.name !== "AbortError") throw error;
    });
    if (!db) return undefined;
    try {
      const names = [...db.objectStoreNames];
      const transaction = names.length > 0 ? db.transaction(names) : undefined;
      const stores: Store[] = [];
      if (transaction) for (const each of names) stores.push(await this.readStore(transaction.objectStore(each)));
      await Promise.all(this.tasks.map((task) => task()));
      return { name, version: db.version, stores };
    } finally {
      db.close();
    }
  }

  private async readStore(store: IDBObjectStore): Promise<Store> {
    const indexes = [...store.indexNames].map((name) => {
      const { keyPath, multiEntry, unique } = store.index(name);
      return { name, ...describeKeyPath(keyPath), multiEntry, unique };
    });
    const records: StoredRecord[] = [];
    for (let rest: IDBKeyRange | undefined; ; ) {
      const [keys, values] = await Promise.all([
        resultOf(store.getAllKeys(rest, RECORDS_A_READ)),
        resultOf(store.getAll(rest, RECORDS_A_READ)),
      ]);
      records.push(
        ...keys.flatMap((key, index) => this.toRecord(store.keyPath === null ? key : undefined, values[index])),
      );
      if (keys.length < RECORDS_A_READ) break;
      rest = IDBKeyRange.lowerBound(keys.at(-1), true);
    }
    return {
      name: store.name,
      autoIncrement: store.autoIncrement,
      ...describeKeyPath(store.keyPath),
      records,
      indexes,
    };
  }

  private toRecord(key: unknown, value: unknown): StoredRecord[] {
    const part = (name: string, each: unknown): object =>
      isPlainJson(each) ? { [name]: each } : { [`${name}Encoded`]: encode(each, this) };
    try {
      const record = { ...(key !== undefined && part("key", key)), ...part("value", value) };
      const { length } = JSON.stringify(record);
      this.bytes += length;
      if (this.bytes > this.room) throw new Error(`past the ${MOST_DATABASE_MIB} MiB that an origin may have`);
      return [record];
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.unreadable.add(error.message);
      return [];
    }
  }
}

/** Replaces the records of each store in one transaction. It never deletes a database, which an open tab would block. */
export async function writeDatabase({ name, version, stores }: Database): Promise<void> {
  const decodeRecord = async (record: StoredRecord): Promise<[unknown, IDBValidKey | undefined]> => [
    "value" in record ? record.value : await decode(record.valueEncoded),
    ("key" in record ? record.key : await decode(record.keyEncoded)) as IDBValidKey | undefined,
  ];
  const contents = await Promise.all(stores.map(({ records }) => Promise.all(records.map(decodeRecord))));
  const db = await openAs(name, version, stores);
  try {
    if (stores.length === 0) return;
    const transaction = db.transaction(
      stores.map((store) => store.name),
      "readwrite",
    );
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
      try {
        stores.forEach((each, index) => {
          const store = transaction.objectStore(each.name);
          store.clear();
          for (const [value, key] of contents[index] ?? []) store.put(value, key);
        });
      } catch (error) {
        reject(error);
        transaction.abort();
      }
    });
  } finally {
    db.close();
  }
}

function openAs(name: string, version: number, stores: Store[]): Promise<IDBDatabase> {
  const opening = indexedDB.open(name, version);
  return new Promise((resolve, reject) => {
    opening.onblocked = () => {
      opening.onupgradeneeded = () => opening.transaction?.abort();
      reject(new Error("a tab has an older version of it open"));
    };
    opening.onupgradeneeded = () => {
      const db = opening.result;
      for (const old of [...db.objectStoreNames]) db.deleteObjectStore(old);
      for (const { name: storeName, autoIncrement, keyPath, keyPathArray, indexes } of stores) {
        const store = db.createObjectStore(storeName, { autoIncrement, keyPath: keyPathArray ?? keyPath });
        for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
      }
    };
    resultOf(opening).then(resolve, reject);
  });
}
