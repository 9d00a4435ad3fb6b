import { existsSync, mkdirSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { unpackArchive } from "@puppeteer/browsers/lib/fileUtil.js";
import {
  Browser,
  BrowserPlatform,
  Cache,
  detectBrowserPlatform,
  getDownloadUrl,
  getVersionComparator,
} from "@puppeteer/browsers/lib/main.js";
import { z } from "zod";
import { chosenDownload } from "../browser/process/find.ts";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { browsersFolder } from "../protocol/paths.ts";
import { announce } from "./progress.ts";
import { removePath } from "./staging.ts";
import { Mirror } from "./transfer.ts";

const INDEX_URL = "https://googlechromelabs.github.io/chrome-for-testing";
const ZIPS_URL = "https://storage.googleapis.com/chrome-for-testing-public";
const FIRST_FOR_ARM_LINUX = "153.0.8001.0";
export const FULL_VERSION = /^\d+(\.\d+){3}$/;

export const SHELL = Browser.CHROMEHEADLESSSHELL;
export const FULL_CHROME = Browser.CHROME;

const versions = z.record(z.string(), z.object({ version: z.string().regex(FULL_VERSION) }));

/** Where Chrome for Testing comes from. A mirror holds the index beside the folders of zips. */
export class ChromeSource {
  private readonly index: Mirror;
  readonly zips: Mirror;

  constructor(mirror: string | undefined, stallMs?: number) {
    const setting = "--mirror (ORIEL_BROWSER_MIRROR)";
    this.index = new Mirror(mirror ?? INDEX_URL, setting, stallMs);
    this.zips = new Mirror(mirror ?? ZIPS_URL, setting, stallMs);
  }

  /** Turns a channel or a milestone into a full version. */
  async resolve(wanted: string): Promise<string> {
    if (FULL_VERSION.test(wanted)) return wanted;
    const listed = /^\d+$/.test(wanted)
      ? (await this.index.readJson("latest-versions-per-milestone.json", z.object({ milestones: versions }))).milestones
      : (await this.index.readJson("last-known-good-versions.json", z.object({ channels: versions }))).channels;
    const match = Object.entries(listed).find(([name]) => name.toLowerCase() === wanted);
    if (match) return match[1].version;
    const known = Object.keys(listed).slice(-8).join(", ").toLowerCase();
    throw new OrielError("usage", `Chrome for Testing has no version ${wanted}. Try one of: ${known}.`);
  }
}

/** One version of the shell or of full Chrome. It is fetched into a staging folder, and published once it has run. */
export class ChromeBuild {
  private readonly platform: BrowserPlatform;
  private readonly home = new Cache(browsersFolder());
  private staged?: Cache;

  constructor(
    readonly kind: Browser,
    readonly version: string,
  ) {
    const platform = detectBrowserPlatform();
    // The library would hand out the x64 zip.
    const isTooOld =
      platform === BrowserPlatform.LINUX_ARM && getVersionComparator(kind)(version, FIRST_FOR_ARM_LINUX) < 0;
    if (!platform || isTooOld) {
      throw new OrielError(
        "unsupported_platform",
        `Chrome for Testing ${version} has no build for ${process.platform}-${process.arch}.`,
      );
    }
    this.platform = platform;
  }

  /** The build of this kind that the last install chose, if it is still there. */
  static chosen(kind: Browser): ChromeBuild | undefined {
    const link = chosenDownload(kind === SHELL);
    const build = existsSync(link) ? new ChromeBuild(kind, readlinkSync(link).replace(/^.*-/, "")) : undefined;
    return build?.isPublished ? build : undefined;
  }

  get executable(): string {
    return this.executableIn(this.staged ?? this.home);
  }

  get isPublished(): boolean {
    return existsSync(this.executableIn(this.home));
  }

  async fetch(source: ChromeSource, stagingFolder: string): Promise<void> {
    const name = getDownloadUrl(this.kind, this.platform, this.version, "file://").pathname.slice(1);
    const zip = `${stagingFolder}/${this.kind}.zip`;
    announce(`Downloading ${this.kind} ${this.version}`);
    await source.zips.download(name, zip);
    this.staged = new Cache(stagingFolder);
    try {
      await unpackArchive(zip, this.folderIn(this.staged));
      if (!existsSync(this.executable)) throw new Error("the browser is not in it");
    } catch (error) {
      const cause = messageOf((error as Error).cause ?? error)
        .replace(/\s+/g, " ")
        .slice(0, 300);
      throw new OrielError(
        "transfer_failed",
        `could not unpack ${name} (${cause}). Check the mirror and the free disk space, then try again.`,
      );
    }
    removePath(zip);
  }

  /** Moves it into place, and makes it the one that Oriel uses. */
  publish(stagingFolder: string): void {
    const folder = this.folderIn(this.home);
    mkdirSync(this.home.browserRoot(this.kind), { recursive: true });
    try {
      if (this.staged) renameSync(this.folderIn(this.staged), folder);
    } catch (error) {
      if (!existsSync(folder)) throw error;
      // Another install got there first, or else the folder is damaged.
      if (this.staged && !this.isPublished) this.replaceWith(this.staged, stagingFolder);
    }
    this.staged = undefined;
    const link = `${stagingFolder}/${this.kind}.link`;
    symlinkSync(`${this.platform}-${this.version}`, link);
    renameSync(link, chosenDownload(this.kind === SHELL));
  }

  private replaceWith(staged: Cache, stagingFolder: string): void {
    renameSync(this.folderIn(this.home), `${stagingFolder}/${this.kind}.damaged`);
    renameSync(this.folderIn(staged), this.folderIn(this.home));
  }

  private folderIn(cache: Cache): string {
    return cache.installationDir(this.kind, this.platform, this.version);
  }

  private executableIn(cache: Cache): string {
    return cache.computeExecutablePath({ browser: this.kind, platform: this.platform, buildId: this.version });
  }
}
