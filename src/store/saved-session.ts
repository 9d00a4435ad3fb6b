import {
  closeSync,
  constants,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { rm, utimes } from "node:fs/promises";
import type { BrowserFlags, SessionFlags } from "../dispatch/globals.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { makePrivateFolder } from "../protocol/folders.ts";
import { stateFolder } from "../protocol/paths.ts";
import type { Cookie, Item, OriginState } from "../protocol/storage.ts";
import { digest, writePrivately } from "./files.ts";
import { seal, unseal } from "./seal.ts";

export interface SavedTab {
  id: string;
  label?: string;
  url: string;
  targetId: string;
  isActive: boolean;
  /** Loading it again would repeat a POST. */
  wasPosted: boolean;
  sessionStorage?: Item[];
}

export interface SessionRecord {
  name: string;
  project?: string;
  launch: BrowserFlags;
  flags: SessionFlags;
  /** The keys that were given as flags, which variables and config files do not override. */
  given: string[];
  /** Each feature's own, by its key. */
  settings: Record<string, unknown>;
  tabs: SavedTab[];
  cookies: Cookie[];
  /** Typed secrets that stand in the saved data anyway, and must stay masked. */
  secrets: string[];
  /** The origins whose storage, as frames of another site, could not be saved. */
  unkept?: string[];
  /** The browser had the time to write its own profile. */
  endedCleanly: boolean;
}

export interface SavedOrigin extends OriginState {
  /** The IndexedDB that was left out. */
  skipped: string[];
}

export type Counters = [refs: number, tabs: number];

const KEPT_MS = 7 * 24 * 3_600_000;
const COUNTER_DIGITS = 15;
const DISCARDED = ".discarded";

const sessionsFolder = (): string => `${stateFolder()}/sessions`;

/** One session's folder: its record, a file for each origin's storage, and the last ref and tab numbers. */
export class SavedSession {
  private isWritable = true;
  private isMade = false;

  private constructor(private readonly folder: string) {}

  static named(name: string): SavedSession {
    return new SavedSession(`${sessionsFolder()}/${digest(name)}`);
  }

  static all(): SavedSession[] {
    const names = existsSync(sessionsFolder()) ? readdirSync(sessionsFolder()) : [];
    return names.map((name) => new SavedSession(`${sessionsFolder()}/${name}`));
  }

  /** Those that can be read. */
  static async records(): Promise<SessionRecord[]> {
    const records = await Promise.all(SavedSession.all().map((saved) => saved.readRecord().catch(ignore)));
    return records.filter((record) => record !== undefined);
  }

  /** Deletes the sessions that have expired, and what a kill left of discarded ones. */
  static async sweep(): Promise<void> {
    for (const saved of SavedSession.all()) if (!saved.isCurrent) await saved.discard();
  }

  get usedAt(): number {
    return statSync(this.folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  get isCurrent(): boolean {
    return Date.now() - this.usedAt < KEPT_MS && !this.folder.endsWith(DISCARDED);
  }

  async readRecord(): Promise<SessionRecord | undefined> {
    const path = `${this.folder}/record`;
    if (!this.isCurrent || !existsSync(path)) return undefined;
    const record = await unseal<SessionRecord>(path);
    if (!record) throw new OrielError("bad_state", `${path} is torn, or from another version or machine.`);
    return record;
  }

  /** Nothing stands for each file that cannot be read. */
  readOrigins(): Promise<(SavedOrigin | undefined)[]> {
    const names = readdirSync(this.folder).filter((name) => name.endsWith(".origin"));
    return Promise.all(names.map((name) => unseal<SavedOrigin>(`${this.folder}/${name}`)));
  }

  readCounters(): Counters {
    const path = `${this.folder}/counters`;
    const [, refs, tabs] = existsSync(path) ? readFileSync(path, "utf8").trim().split(/ +/).map(Number) : [];
    return [refs || 0, tabs || 0];
  }

  /** This one is written before a reply, so it is a single write of a fixed width, in place. */
  writeCounters(counters: Counters): void {
    if (!this.isWritable) return;
    if (!this.isMade) makePrivateFolder(this.folder);
    this.isMade = true;
    const file = openSync(`${this.folder}/counters`, constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      writeSync(file, `v1 ${counters.map((each) => String(each).padStart(COUNTER_DIGITS)).join(" ")}\n`);
    } finally {
      closeSync(file);
    }
  }

  writeRecord(json: string): Promise<void> {
    return this.write("record", json);
  }

  async writeOrigin(origin: SavedOrigin): Promise<void> {
    const name = `${digest(origin.origin)}.origin`;
    const isEmpty = origin.localStorage.length + (origin.indexedDB?.length ?? 0) + origin.skipped.length === 0;
    if (!isEmpty) await this.write(name, JSON.stringify(origin));
    else if (this.isWritable) await rm(`${this.folder}/${name}`, { force: true });
  }

  /** Leaves only this record. The old one goes last, so that no kill leaves the session without its fence. */
  async replaceWith(json: string): Promise<void> {
    for (const name of readdirSync(makePrivateFolder(this.folder)))
      if (name !== "record") rmSync(`${this.folder}/${name}`, { force: true });
    await this.writeRecord(json);
  }

  async markUsed(): Promise<void> {
    await utimes(this.folder, new Date(), new Date()).catch(ignore);
  }

  /** Writes that are under way come to nothing, as another session may take the name. */
  stopWriting(): void {
    this.isWritable = false;
  }

  /** It is gone before the first await, so no kill can leave half a session. */
  async discard(): Promise<void> {
    this.stopWriting();
    if (!existsSync(this.folder)) return;
    const aside = `${sessionsFolder()}/${crypto.randomUUID()}${DISCARDED}`;
    renameSync(this.folder, aside);
    await rm(aside, { recursive: true, force: true, maxRetries: 3 }).catch(ignore);
  }

  private async write(name: string, json: string): Promise<void> {
    const sealed = await seal(json);
    if (this.isWritable)
      await writePrivately(`${makePrivateFolder(this.folder)}/${name}`, sealed, () => this.isWritable);
  }
}
