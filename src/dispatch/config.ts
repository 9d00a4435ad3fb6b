import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { configFolder } from "../protocol/paths.ts";
import { quote } from "../protocol/wording.ts";
import { parseJson, readText } from "../store/text.ts";
import { fieldsOf, flag } from "./fields.ts";
import { type Globals, globalFlags } from "./globals.ts";
import { didYouMean } from "./suggest.ts";

/** The keys of the user's config that are not global flags. A part of Oriel that needs one adds it here. */
const settings = z.object({
  version: flag(z.literal(1).optional(), "The version of this format"),
  searchUrl: flag(
    z
      .string()
      .regex(/^https?:\/\/.*%s/, "must be an address with %s for the words")
      .optional(),
    "The search engine of `oriel search` and the bar",
  ),
  agentMode: flag(z.boolean().optional(), "Whether `oriel URL` keeps its tab hidden"),
});

const configSchema = z.object({ ...globalFlags.shape, ...settings.shape });
export type Config = z.infer<typeof configSchema>;

/** A repository is not trusted: these keys run nothing, name no file or host, pick no login and lift no guard. */
const HARMLESS_KEYS = [
  "version",
  "timeout",
  "settle",
  "maxOutput",
  "quiet",
  "userAgent",
  "colorScheme",
  "hideScrollbars",
  "noAutoDialog",
  "screenshotFormat",
  "screenshotQuality",
];
const MOST_MIB = 1;

const userConfigPath = (): string => `${configFolder()}/config.json`;

/** The user's config.json, as it is now. */
export function userConfig(): Config {
  return load(userConfigPath(), (entries) => entries) ?? {};
}

/** The global flags that the config files set: the project's over the user's. */
export function configuredFlags(cwd: string, notes: string[]): Globals {
  const entries = Object.entries({ ...userConfig(), ...projectConfig(cwd, notes) });
  return Object.fromEntries(entries.filter(([key]) => key in globalFlags.shape));
}

/** The nearest oriel.json, from a folder up to the top of its git work tree. */
function projectConfig(folder: string, notes: string[]): Config | undefined {
  const path = resolve(folder, "oriel.json");
  const config = load(path, (entries) => {
    const refused = entries.filter(([key]) => !HARMLESS_KEYS.includes(key)).map(([key]) => quote(key, 40));
    if (refused.length > 0)
      notes.push(`ignored ${refused.slice(0, 10).join(", ")} in ${path}: a project may set only harmless keys`);
    return entries.filter(([key]) => HARMLESS_KEYS.includes(key));
  });
  const isTop = (): boolean => folder === dirname(folder) || stampOf(`${folder}/.git`) !== undefined;
  return config ?? (isTop() ? undefined : projectConfig(dirname(folder), notes));
}

type Entries = [key: string, value: unknown][];

const cache = new Map<string, { stamp: string; config: Config }>();

function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
  } catch {
    // A folder on the way up that we may not enter.
    return undefined;
  }
}

/** Every command asks, so a file is parsed again only when it has changed. */
function load(path: string, admit: (entries: Entries) => Entries): Config | undefined {
  const stamp = stampOf(path);
  if (stamp === undefined) return undefined;
  if (cache.get(path)?.stamp !== stamp) cache.set(path, { stamp, config: check(admit(entriesOf(path)), path) });
  return cache.get(path)?.config;
}

const looseKey = (key: string): string => key.replace(/[-_]/g, "").toLowerCase();

/** `max-output`, `max_output` and `MaxOutput` all mean `maxOutput`. */
function entriesOf(path: string): Entries {
  const json = parseJson(readText(path, MOST_MIB).trim() || "{}", path, "bad_config");
  if (typeof json !== "object" || json === null || Array.isArray(json))
    throw new OrielError("bad_config", `${path} must hold one JSON object, such as {"timeout": 20000}.`);
  const keys = new Map(Object.keys(configSchema.shape).map((key) => [looseKey(key), key]));
  return Object.entries(json)
    .filter(([key, value]) => key !== "$schema" && value !== null)
    .map(([key, value]) => [keys.get(looseKey(key)) ?? key, value]);
}

function check(entries: Entries, path: string): Config {
  const fields = fieldsOf(configSchema);
  const config: Params = {};
  for (const [key, written] of entries) {
    const field = fields.find((each) => each.key === key);
    if (!field) {
      const suggestion = didYouMean(key, Object.keys(configSchema.shape));
      throw new OrielError("bad_config", `${path} has the unknown key ${quote(key, 80)}.${suggestion}`);
    }
    const absolute = (item: unknown): unknown =>
      field.path && typeof item === "string"
        ? resolve(dirname(path), item.replace(/^~(?=\/)/, process.env.HOME ?? "~"))
        : item;
    const items = field.commas && typeof written === "string" ? written.trim().split(/\s*,\s*/) : [written].flat();
    const { data, error } = field.schema.safeParse(field.list ? items.map(absolute) : absolute(written));
    if (error) throw new OrielError("bad_config", `${quote(key)} in ${path}: ${error.issues[0]?.message}.`);
    config[key] = data;
  }
  return config;
}
