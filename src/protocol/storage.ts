// What a site keeps in a browser, in the shapes of Playwright's storage state.

export interface Cookie {
  name: string;
  value: string;
  /** With a dot in front, it also goes to subdomains. */
  domain: string;
  path: string;
  /** Seconds since the epoch, or -1 for the life of the session. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite: "Strict" | "Lax" | "None";
  /** The top-level site that a partitioned cookie belongs to. */
  partitionKey?: string;
  _crHasCrossSiteAncestor?: boolean;
}

export interface Item {
  name: string;
  value: string;
}

export interface KeyPath {
  keyPath?: string;
  keyPathArray?: string[];
}

/** What JSON cannot hold as it is stands under `keyEncoded` or `valueEncoded`. */
export interface StoredRecord {
  key?: unknown;
  keyEncoded?: unknown;
  value?: unknown;
  valueEncoded?: unknown;
}

export interface Store extends KeyPath {
  name: string;
  autoIncrement: boolean;
  records: StoredRecord[];
  indexes: (KeyPath & { name: string; multiEntry: boolean; unique: boolean })[];
}

export interface Database {
  name: string;
  version: number;
  stores: Store[];
}

export interface OriginState {
  origin: string;
  localStorage: Item[];
  indexedDB?: Database[];
}

export interface State {
  cookies: Cookie[];
  origins: OriginState[];
}

/** All `file:` pages share one storage. */
export const FILE_ORIGIN = "file://";

/** The most IndexedDB that is saved for one origin, as JSON. */
export const MOST_DATABASE_MIB = 16;
