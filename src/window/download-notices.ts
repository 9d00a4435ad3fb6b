import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { downloadsOf } from "../browser/downloads.ts";
import { boundsOf } from "../browser/network/file-requests.ts";
import type { Tab } from "../browser/tab.ts";
import { isHeld, windows } from "./holding.ts";
import { isPersonal } from "./personal.ts";
import type { TabWindow } from "./window.ts";

/** The folder has another name in most languages, which a Linux desktop keeps in this file. */
function downloadsFolder(): string {
  const names = `${process.env.XDG_CONFIG_HOME || `${homedir()}/.config`}/user-dirs.dirs`;
  const named = existsSync(names) && /^XDG_DOWNLOAD_DIR="(.+)"/m.exec(readFileSync(names, "utf8"))?.[1];
  return named ? named.replace("$HOME", homedir()) : `${homedir()}/Downloads`;
}

/** What a person downloads is theirs, unless an agent asked them to, or the session names a folder or is a model's. */
function folderFor(tab: Tab | undefined): string | undefined {
  if (!tab || tab.session.flags.downloadPath || boundsOf.has(tab.session)) return undefined;
  return (isHeld(tab) ? !windows.get(tab)?.request : isPersonal(tab)) ? downloadsFolder() : undefined;
}

/** Tells the person how each of the window's downloads ends. */
export function watchDownloads(window: TabWindow, signal: AbortSignal): void {
  const downloads = downloadsOf(window.tab.session);
  downloads.folderFor = folderFor;
  const told = new WeakSet(downloads.list());
  const tellOfEnded = (): false => {
    for (const download of downloads.list()) {
      const { tab, name, path, failure } = download;
      if (told.has(download) || !tab || windows.get(tab) !== window || !(path || failure)) continue;
      told.add(download);
      window.tell({ type: "notice", text: path ? `Saved ${path}` : `${name} was not saved: ${failure}` });
    }
    return false;
  };
  void downloads.changed.until(tellOfEnded, signal);
}
