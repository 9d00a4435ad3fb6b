import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { FiltersEngine, parseFilters } from "@ghostery/adblocker";
import { z } from "zod";
import { ignore, messageOf, OrielError } from "../protocol/errors.ts";
import { makePrivateFolder } from "../protocol/folders.ts";
import { stateFolder } from "../protocol/paths.ts";
import { writePrivately } from "../store/files.ts";
import { readText } from "../store/text.ts";

const EASY_LISTS = ["https://easylist.to/easylist/easylist.txt", "https://easylist.to/easylist/easyprivacy.txt"];
const MOST_MIB = 32;

const storedSchema = z.object({
  version: z.literal(1),
  updatedAt: z.string(),
  lists: z.array(z.object({ source: z.string(), rules: z.number(), text: z.string() })),
});
type Stored = z.infer<typeof storedSchema>;

const folder = (): string => `${stateFolder()}/adblock`;
const listsPath = (): string => `${folder()}/lists.json`;
/** The lists, compiled. It loads far sooner, and only the library's version that wrote it can read it. */
const enginePath = (): string => `${folder()}/engine.bin`;

let engine: Promise<FiltersEngine | undefined> | undefined;

/** Nothing until the lists have been fetched, or if their file is torn. */
export async function storedLists(): Promise<Stored | undefined> {
  return storedSchema.safeParse(await Bun.file(listsPath()).json().catch(ignore)).data;
}

export function loadEngine(): Promise<FiltersEngine | undefined> {
  engine ??= Bun.file(enginePath())
    .bytes()
    .then((bytes) => FiltersEngine.deserialize(bytes))
    .catch(async () => {
      const stored = await storedLists();
      return stored && compile(stored);
    });
  return engine;
}

/** Fetches every list, and replaces the stored ones only if all are good. With no sources, those of last time. */
export async function updateLists(named: string[], cwd: string, signal: AbortSignal): Promise<void> {
  const last = (await storedLists())?.lists.map(({ source }) => source);
  const given = named.flatMap((source) => {
    if (source === "default") return EASY_LISTS;
    return /^https?:\/\//i.test(source) ? source : resolve(cwd, source);
  });
  const sources = given.length > 0 ? given : (last ?? EASY_LISTS);
  const lists = await Promise.all(sources.map((source) => readList(source, signal)));
  const stored: Stored = { version: 1, updatedAt: new Date().toISOString(), lists };
  const compiled = compile(stored);
  makePrivateFolder(folder());
  await rm(enginePath(), { force: true });
  await writePrivately(listsPath(), JSON.stringify(stored));
  await writePrivately(enginePath(), compiled.serialize());
  engine = Promise.resolve(compiled);
}

function compile({ lists }: Stored): FiltersEngine {
  return FiltersEngine.parse(lists.map(({ text }) => text).join("\n"));
}

async function readList(source: string, signal: AbortSignal): Promise<Stored["lists"][number]> {
  try {
    if (source.startsWith("/") && !existsSync(source)) throw new Error("there is no such file");
    const raw = source.startsWith("/") ? readText(source, MOST_MIB) : await download(source, signal);
    const text = raw.replace(/\r\n?/g, "\n");
    if (text.includes("\0")) throw new Error("it is not UTF-8 text");
    // Almost any line is a valid rule, so a sign-in page would be taken for a list.
    if (/^\s*</.test(text)) throw new Error("it is a web page, not a list");
    const { networkFilters, cosmeticFilters } = parseFilters(text);
    const rules = networkFilters.length + cosmeticFilters.length;
    if (rules === 0) throw new Error("it has no rules");
    return { source, rules, text };
  } catch (error) {
    throw new OrielError(
      "download_failed",
      `the list ${source} could not be read: ${messageOf(error).replace(/\.$/, "")}. The lists are as they were.`,
    );
  }
}

async function download(url: string, signal: AbortSignal): Promise<string> {
  const { ok, status, body } = await fetch(url, { signal });
  if (!ok) throw new Error(`its server answered ${status}`);
  let text = "";
  for await (const part of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += part;
    if (text.length > MOST_MIB * 2 ** 20) throw new Error(`it is past the limit of ${MOST_MIB} MiB`);
  }
  return text;
}
