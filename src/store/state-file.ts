import { existsSync, readdirSync, statSync } from "node:fs";
import { z } from "zod";
import { OrielError } from "../protocol/errors.ts";
import { stateFolder } from "../protocol/paths.ts";
import { FILE_ORIGIN, type State } from "../protocol/storage.ts";
import { digest, writePrivately } from "./files.ts";
import { parseJson, readText } from "./text.ts";

// State files are Playwright's storage state, with our version under `oriel`. The storage of `file:` pages is there
// too, as Playwright could not load it.

const MOST_MIB = 256;
const LONGEST_FILE_NAME = 160;

const keyPath = { keyPath: z.string().optional(), keyPathArray: z.array(z.string()).optional() };
const off = z.boolean().default(false);

const cookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string().min(1),
  path: z.string().default("/"),
  expires: z.number().default(-1),
  httpOnly: off,
  secure: off,
  sameSite: z.enum(["Strict", "Lax", "None"]).default("Lax"),
  partitionKey: z.string().optional(),
  _crHasCrossSiteAncestor: z.boolean().optional(),
});
const store = z.object({
  name: z.string(),
  autoIncrement: off,
  ...keyPath,
  records: z.array(z.looseObject({})),
  indexes: z.array(z.object({ name: z.string(), ...keyPath, multiEntry: off, unique: off })).default([]),
});
const origin = z.object({
  origin: z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin),
  localStorage: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  indexedDB: z
    .array(z.object({ name: z.string(), version: z.number().int().min(1), stores: z.array(store) }))
    .optional(),
});
const stateSchema = z
  .object({
    oriel: z
      .object({
        version: z.literal(1, "is newer than this Oriel reads"),
        files: origin.extend({ origin: z.literal(FILE_ORIGIN) }).optional(),
      })
      .optional(),
    cookies: z.array(cookie).optional(),
    origins: z.array(origin).optional(),
  })
  .refine(({ cookies, origins }) => cookies ?? origins, 'it has neither "cookies" nor "origins"');

/** The whole file is checked before any of it is used. */
export function readStateFile(path: string): State {
  const json = parseJson(readText(path, MOST_MIB), path, "bad_state");
  const { data, error } = stateSchema.safeParse(json);
  if (data) return { cookies: data.cookies ?? [], origins: (data.origins ?? []).concat(data.oriel?.files ?? []) };
  const [{ path: where = [], message = "" } = {}] = error.issues;
  const next = Array.isArray(json)
    ? "For a list of cookies, use `oriel cookies set --curl FILE`."
    : "`oriel state save` and Playwright's storageState write such files.";
  const cause = where.length > 0 ? `${where.join(".")}: ${message}` : message;
  throw new OrielError("bad_state", `${path} is not a state file (${cause}). Nothing was changed. ${next}`);
}

export function writeStateFile(path: string, { cookies, origins }: State, isWanted?: () => boolean): Promise<void> {
  const files = origins.find(({ origin }) => origin === FILE_ORIGIN);
  const json = { cookies, origins: origins.filter((each) => each !== files), oriel: { version: 1, files } };
  return writePrivately(path, `${JSON.stringify(json)}\n`, isWanted);
}

const statesFolder = (): string => `${stateFolder()}/states`;

/** Where `--restore=NAME` keeps its file. No name leads out of the folder. */
export function namedStatePath(name: string): string {
  const escaped = (text: string): string => encodeURIComponent(text.toWellFormed());
  const fits = escaped(name).length <= LONGEST_FILE_NAME;
  return `${statesFolder()}/${fits ? escaped(name) : `${escaped(name.slice(0, 12))}-${digest(name)}`}.json`;
}

export interface NamedState {
  name: string;
  path: string;
  bytes: number;
  savedAt: string;
}

export function namedStates(): NamedState[] {
  const files = existsSync(statesFolder()) ? readdirSync(statesFolder()) : [];
  return files
    .filter((file) => file.endsWith(".json"))
    .sort()
    .map((file) => {
      const path = `${statesFolder()}/${file}`;
      const { size, mtime } = statSync(path);
      const name = new URLSearchParams(`=${file.slice(0, -".json".length)}`).get("") ?? "";
      return { name, path, bytes: size, savedAt: mtime.toISOString() };
    });
}
