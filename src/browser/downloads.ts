import { constants, existsSync } from "node:fs";
import { chmod, copyFile, mkdir, rm } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import type { Protocol } from "puppeteer-core";
import { ignore, messageOf, OrielError } from "../protocol/errors.ts";
import { outputFolder } from "../protocol/paths.ts";
import { count, quote } from "../protocol/wording.ts";
import { type Feature, stateFor } from "./feature.ts";
import { Notifier } from "./notifier.ts";
import { makeTemporaryFolder } from "./process/spawn.ts";
import type { Session } from "./session.ts";
import type { Tab } from "./tab.ts";
import { fetchDownload } from "./transfer.ts";

export interface Download {
  /** The name that the page suggested, made safe. */
  name: string;
  url: string;
  tab?: Tab;
  bytes: number;
  /** Set once the whole file is on disk. */
  path?: string;
  failure?: string;
  /** Where a command wants it, instead of the download folder. */
  destination?: string;
  /** A command has answered for it, so `wait --download` looks for another. */
  isClaimed: boolean;
}

const MOST_REMEMBERED = 100;
const LONGEST_NAME_BYTES = 200;

/** A session's downloads. Chrome writes each under a random name, and a finished one is moved to its place. */
export class Downloads {
  readonly changed = new Notifier();
  /** Where a tab's downloads go, if not to the session's folder. */
  folderFor?: (tab: Tab | undefined) => string | undefined;
  private readonly byGuid = new Map<string, Download>();
  /** A tab that opens only to download is gone before the download begins. */
  private readonly recentTabs = new Map<string, Tab>();
  private staging?: string;
  /** Where a browser on another machine writes them first. */
  private remoteStaging?: string;

  constructor(private readonly session: Session) {}

  list(): Download[] {
    return [...this.byGuid.values()];
  }

  async start(): Promise<void> {
    const { connection } = this.session.browser;
    this.staging = makeTemporaryFolder("downloads");
    if (!this.session.browser.sharesDisk) this.remoteStaging = `/tmp/oriel-downloads-${crypto.randomUUID()}`;
    connection.on("Browser.downloadWillBegin", this.onBegin);
    connection.on("Browser.downloadProgress", this.onProgress);
    const browserContextId = this.session.contextId;
    // The setting holds for a whole context, and a person's own downloads must go where they always do.
    const version = this.session.isGuest ? await connection.send("Browser.getVersion") : undefined;
    const hasPerson = version && !/Headless/.test(version.userAgent);
    await connection.send("Browser.setDownloadBehavior", {
      behavior: hasPerson ? "default" : "allowAndName",
      browserContextId,
      downloadPath: this.remoteStaging ?? this.staging,
      eventsEnabled: true,
    });
  }

  async stop(): Promise<void> {
    const { connection } = this.session.browser;
    connection.off("Browser.downloadWillBegin", this.onBegin);
    connection.off("Browser.downloadProgress", this.onProgress);
    // The other machine may be this one.
    if (this.remoteStaging) await rm(this.remoteStaging, { recursive: true, force: true }).catch(ignore);
    if (this.staging) await rm(this.staging, { recursive: true, force: true });
  }

  noteTab(tab: Tab): void {
    remember(this.recentTabs, tab.targetId, tab);
  }

  /** Waits for a download to end, and returns where it is: at `destination`, if one is given. */
  async finish(download: Download, destination: string | undefined, signal: AbortSignal): Promise<string> {
    download.destination = destination;
    download.isClaimed = true;
    const wasSaved = download.path !== undefined;
    await this.changed.until(() => download.path !== undefined || download.failure !== undefined, signal);
    if (download.path === undefined)
      throw new OrielError("download_failed", `the download of ${quote(download.name)} failed: ${download.failure}.`);
    if (wasSaved && destination) download.path = await moveTo(download.path, destination, download.name);
    return download.path;
  }

  private readonly onBegin = ({
    frameId,
    guid,
    url,
    suggestedFilename,
  }: Protocol.Browser.DownloadWillBeginEvent): void => {
    const source = this.session.tabs.list().find(({ frames }) => frames.get(frameId)) ?? this.recentTabs.get(frameId);
    if (!source) return;
    const tab = source.loading.documents === 0 && source.opener ? source.opener : source;
    const download = { name: safeName(suggestedFilename), url, tab, bytes: 0, isClaimed: false };
    remember(this.byGuid, guid, download);
    tab.loading.beginDownload(download, download.name);
    // A tab that was opened only for this has nothing to show.
    if (tab !== source) void source.close().then(() => tab.changed.notify());
    this.changed.notify();
  };

  private readonly onProgress = async ({
    guid,
    state,
    receivedBytes,
    filePath,
  }: Protocol.Browser.DownloadProgressEvent): Promise<void> => {
    const download = this.byGuid.get(guid);
    if (!download) return;
    download.bytes = receivedBytes;
    if (state === "inProgress") return;
    try {
      if (state === "canceled") throw new Error("the connection broke, or the server refused");
      const staged = (!this.remoteStaging && filePath) || `${this.staging}/${guid}`;
      if (this.remoteStaging)
        await fetchDownload(this.session, filePath ?? `${this.remoteStaging}/${guid}`, staged, receivedBytes);
      await this.save(download, staged);
    } catch (error) {
      download.failure = messageOf(error);
    }
    const { tab, name, path, bytes, failure, isClaimed } = download;
    const text = path
      ? `downloaded ${path} (${count(bytes, "byte")})`
      : `the download of ${quote(name)} failed: ${failure}`;
    if (!isClaimed) tab?.report({ type: "download", text, path, name });
    tab?.loading.endDownload(download);
    this.changed.notify();
  };

  private async save(download: Download, staged: string): Promise<void> {
    const folder = this.folderFor?.(download.tab) ?? this.session.flags.downloadPath ?? `${outputFolder()}/downloads`;
    const asked = download.destination;
    let path = await moveTo(staged, asked ?? `${folder}/`, download.name);
    // A command may have named a place while the file was being moved.
    if (download.destination && download.destination !== asked)
      path = await moveTo(path, download.destination, download.name);
    download.path = path;
  }
}

function remember<Value>(recent: Map<string, Value>, key: string, value: Value): void {
  recent.set(key, value);
  if (recent.size > MOST_REMEMBERED) recent.delete(recent.keys().next().value as string);
}

/** A page chooses the name, so it must not lead out of the folder or hide in it. */
function safeName(suggested: string): string {
  const name =
    basename(suggested.replaceAll("\\", "/"))
      .replace(/\p{Cc}/gu, "")
      .replace(/^[.\s]+/, "") || "download";
  const extension = extname(name).slice(0, 12);
  const stem = [...name.slice(0, name.length - extname(name).length)];
  while (Buffer.byteLength(stem.join("") + extension) > LONGEST_NAME_BYTES) stem.pop();
  return stem.join("") + extension;
}

/** Moves a file to a path, or into a folder under a name that is still free there. */
async function moveTo(source: string, destination: string, name: string): Promise<string> {
  const isFolder = destination.endsWith("/") || existsSync(`${destination}/.`);
  await mkdir(isFolder ? destination : dirname(destination), { recursive: true, mode: 0o700 });
  const stem = basename(name, extname(name));
  for (let copy = 0; ; copy++) {
    const path = isFolder ? join(destination, copy === 0 ? name : `${stem} (${copy})${extname(name)}`) : destination;
    if (path === source) return path;
    try {
      await copyFile(source, path, isFolder ? constants.COPYFILE_EXCL : 0);
    } catch (error) {
      if (isFolder && (error as NodeJS.ErrnoException).code === "EEXIST") continue;
      throw error;
    }
    await Promise.all([chmod(path, 0o600), rm(source)]);
    return path;
  }
}

export const downloadsOf = stateFor((session: Session) => new Downloads(session));

export const downloads: Feature = {
  sessionStarted: (session) => downloadsOf(session).start(),
  targetAttached({ type, tab, session }) {
    if (type === "page" && tab) downloadsOf(session).noteTab(tab);
    return undefined;
  },
  sessionEnding: (session) => downloadsOf(session).stop(),
};
