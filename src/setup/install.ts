import { realpathSync } from "node:fs";
import { findBrowser, installedBrowsers } from "../browser/process/find.ts";
import { hasCode, OrielError } from "../protocol/errors.ts";
import { unusableFolder } from "../protocol/folders.ts";
import { browsersFolder } from "../protocol/paths.ts";
import { ChromeBuild, ChromeSource, FULL_CHROME, FULL_VERSION, SHELL } from "./chrome-for-testing.ts";
import { type Proof, proveBrowser } from "./probe.ts";
import { Staging } from "./staging.ts";
import { installDependencies, installDistributionChromium } from "./system-packages.ts";

const VERSION = /^(stable|beta|dev|canary|\d+)$/;

export interface InstallOptions {
  withDeps?: boolean;
  onlyShell?: boolean;
  mirror?: string;
  browserVersion?: string;
  /** More arguments for the browser, as it is tried. */
  args?: string;
  /** The longest silence in a download. */
  timeout?: number;
}

export interface ReadyBrowser {
  name: string;
  version: string;
  path: string;
  downloaded: boolean;
}

export interface InstallReport {
  source: "chrome-for-testing" | "distribution";
  browsers: ReadyBrowser[];
  /** The paths of the other browsers on this machine. */
  others: string[];
}

/** Installs a browser and proves that it runs. What the user should know beside the report is added to `notes`. */
export async function installBrowser(given: InstallOptions, notes: string[]): Promise<InstallReport> {
  const options = {
    ...given,
    // macOS has the libraries and the fonts.
    withDeps: given.withDeps && process.platform === "linux",
    mirror: given.mirror || process.env.ORIEL_BROWSER_MIRROR || undefined,
    browserVersion: (given.browserVersion || process.env.ORIEL_BROWSER_VERSION || "stable").trim().toLowerCase(),
  };
  if (!VERSION.test(options.browserVersion) && !FULL_VERSION.test(options.browserVersion)) {
    throw new OrielError(
      "usage",
      "--browser-version (ORIEL_BROWSER_VERSION) must be stable, beta, dev, canary, a milestone such as 156, or a full version such as 156.0.8078.73.",
    );
  }
  try {
    return withOthers("chrome-for-testing", await installChromeForTesting(options, notes));
  } catch (error) {
    if (!hasCode(error, "transfer_failed", "unsupported_platform")) throw error;
    // The distribution's version would not be the one that was asked for.
    if (!options.withDeps || options.browserVersion !== "stable") throw withAlternatives(error, options);
    notes.push(`Chrome for Testing is not to be had, so this is the distribution's Chromium: ${error.message}`);
    return withOthers("distribution", await installFromDistribution(options, notes));
  }
}

async function installChromeForTesting(
  options: InstallOptions & { browserVersion: string },
  notes: string[],
): Promise<ReadyBrowser[]> {
  const source = new ChromeSource(options.mirror, options.timeout);
  const kinds = options.onlyShell ? [SHELL] : [SHELL, FULL_CHROME];
  using staging = new Staging(browsersFolder(), unusableFolder);
  const builds = await source.resolve(options.browserVersion).then(
    (version) => kinds.map((kind) => new ChromeBuild(kind, version)),
    (error: unknown) => {
      const kept = kinds.flatMap((kind) => ChromeBuild.chosen(kind) ?? []);
      const canKeep = kept.length === kinds.length && options.browserVersion === "stable";
      if (!canKeep || !hasCode(error, "transfer_failed")) throw error;
      notes.push(`kept what is installed, without looking for a newer version: ${error.message}`);
      return kept;
    },
  );

  // Nothing is published before all of it has run, as a download takes precedence over the system's browsers.
  const fetched = builds.filter((build) => !build.isPublished);
  for (const build of fetched) await build.fetch(source, staging.path);
  const executables = builds.map((build) => build.executable);
  if (options.withDeps) installDependencies(executables);
  await proveAll(executables, options, notes).catch((error: unknown) => {
    throw hasCode(error, "launch_failed") ? unstaged(error, staging.path, fetched.length > 0) : error;
  });
  return builds.map((build) => {
    build.publish(staging.path);
    return { name: build.kind, version: build.version, path: build.executable, downloaded: fetched.includes(build) };
  });
}

async function installFromDistribution(options: InstallOptions, notes: string[]): Promise<ReadyBrowser[]> {
  installDistributionChromium();
  const paths = [...new Set([false, !options.onlyShell].map((full) => findBrowser(undefined, full).path))];
  const proofs = await proveAll(paths, options, notes);
  return proofs.map(({ version, path }) => ({ name: path.replace(/^.*\//, ""), version, path, downloaded: true }));
}

async function proveAll(
  paths: string[],
  { args, withDeps }: InstallOptions,
  notes: string[],
): Promise<(Proof & { path: string })[]> {
  const proofs = [];
  for (const path of paths) proofs.push({ path, ...(await proveBrowser(path, args)) });
  const missing = [...new Set(proofs.flatMap((proof) => proof.missingFonts))].join(", ");
  if (missing && withDeps) {
    throw new OrielError("install_failed", `there is still no font for: ${missing}. Install one, then try again.`);
  }
  if (missing) notes.push(`there is no font for: ${missing}. \`oriel install --with-deps\` adds them.`);
  return proofs;
}

/** A staged browser is about to be deleted, so the message names the place that it was meant for. */
function unstaged({ code, message }: OrielError, stagingFolder: string, wasFetched: boolean): OrielError {
  const outcome = wasFetched ? "The download was discarded." : "If its folder is damaged, delete it and install again.";
  return new OrielError(code, `${message.replaceAll(stagingFolder, browsersFolder())}\n${outcome}`);
}

function withAlternatives({ code, message }: OrielError, { withDeps }: InstallOptions): OrielError {
  const present = installedBrowsers().next().value;
  const fallback = !withDeps && process.platform === "linux";
  const advice = present
    ? ` Meanwhile Oriel uses ${present.path}.`
    : fallback
      ? " `oriel install --with-deps` falls back on the distribution's Chromium."
      : "";
  return new OrielError(code, `${message} Nothing was installed.${advice}`);
}

function withOthers(source: InstallReport["source"], browsers: ReadyBrowser[]): InstallReport {
  const others = new Map([...installedBrowsers()].map(({ path }) => [realpathSync(path), path]));
  for (const { path } of browsers) others.delete(realpathSync(path));
  return { source, browsers, others: [...others.values()] };
}
