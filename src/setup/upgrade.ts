import { open, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { type Installation, installationOf, lastingPath } from "./installation.ts";
import { PACKAGE_MANAGER_MS, runProgram, tryProgram } from "./programs.ts";
import { announce } from "./progress.ts";
import {
  MANIFEST,
  type Manifest,
  manifestSchema,
  platformPackage,
  THIS_PLATFORM,
  versionSchema,
} from "./release-format.ts";
import { Staging } from "./staging.ts";
import { Mirror } from "./transfer.ts";

export interface UpgradeReport {
  method: Installation["method"];
  current: string;
  latest: string;
  updateAvailable: boolean;
  upgraded: boolean;
}

/** The newest version that an installation can get, and the way to get it. */
interface Offer {
  version: string;
  install(): void | Promise<void>;
}

/** The daemon is left alone: the new executable's first command replaces it, and its sessions carry over. */
export async function upgrade(onlyCheck: boolean, stallMs?: number): Promise<UpgradeReport> {
  const installation = installationOf(process.execPath);
  const offer = await offerFor(installation, stallMs);
  const updateAvailable = Bun.semver.order(offer.version, BUILD_VERSION) > 0;
  const upgraded = updateAvailable && !onlyCheck;
  if (upgraded) await offer.install();
  return { method: installation.method, current: BUILD_VERSION, latest: offer.version, updateAvailable, upgraded };
}

async function offerFor(installation: Installation, stallMs?: number): Promise<Offer> {
  if ("advice" in installation) {
    throw new OrielError("install_failed", `this copy of Oriel cannot upgrade itself: ${installation.advice}`);
  }
  if ("folder" in installation) return npmOffer(installation.folder, installation.method === "npm-global");

  const address = process.env.ORIEL_RELEASE_URL || BUILD_RELEASE_URL;
  if (!address) {
    const other = installation.method === "homebrew" ? ", or run `brew upgrade oriel`" : "";
    throw new OrielError(
      "install_failed",
      `this build has no release address. Set ORIEL_RELEASE_URL to the folder that holds a release's ${MANIFEST}${other}.`,
    );
  }
  const mirror = new Mirror(address, "ORIEL_RELEASE_URL", stallMs);
  const manifest = await mirror.readJson(MANIFEST, manifestSchema);
  return {
    version: manifest.version,
    install: () =>
      installation.method === "homebrew"
        ? upgradeWithBrew(installation.prefix, manifest.version)
        : swapExecutable(installation.path, mirror, manifest),
  };
}

async function swapExecutable(path: string, mirror: Mirror, { version, platforms }: Manifest): Promise<void> {
  const asset = platforms[THIS_PLATFORM];
  if (!asset) {
    const built = Object.keys(platforms).join(", ");
    throw new OrielError(
      "unsupported_platform",
      `Oriel ${version} has no build for ${THIS_PLATFORM}, only for: ${built}. ${UNCHANGED}`,
    );
  }
  using staging = new Staging(dirname(path), cannotReplace);
  const archive = `${staging.path}/${asset.file}`;
  announce(`Downloading oriel ${version}`);
  const sha256 = await mirror.download(asset.file, archive);
  if (sha256 !== asset.sha256) {
    throw new OrielError(
      "bad_checksum",
      `${asset.file} has the SHA-256 ${sha256}, and the release says ${asset.sha256}. ${UNCHANGED} Try again, or check ORIEL_RELEASE_URL.`,
    );
  }
  const executable = `${staging.path}/oriel`;
  await extractExecutable(archive, executable);
  requireVersion(executable, version, UNCHANGED);
  await rename(executable, path);
}

const UNCHANGED = "The installed version is unchanged.";

async function extractExecutable(archive: string, path: string): Promise<void> {
  const files = await new Bun.Archive(await Bun.file(archive).bytes()).files("oriel").catch(() => undefined);
  const executable = files?.get("oriel");
  if (!executable) throw new OrielError("install_failed", `the release's archive holds no executable. ${UNCHANGED}`);
  await using file = await open(path, "w");
  await file.writeFile(await executable.bytes());
  await file.chmod(0o755);
  // Else a power cut could leave an empty file in place of the old one.
  await file.sync();
}

function cannotReplace(folder: string, cause: unknown): OrielError {
  return new OrielError(
    "file_error",
    `cannot write in ${folder} (${messageOf(cause)}). Run \`oriel upgrade\` as that folder's owner. ${UNCHANGED}`,
  );
}

function requireVersion(executable: string, version: string, advice: string): void {
  const { success, stdout, stderr } = tryProgram([executable, "version", "--json=false"]);
  if (success && stdout === `oriel ${version}`) return;
  const printed = (stderr || stdout || "nothing").slice(0, 300);
  throw new OrielError(
    "install_failed",
    `the new executable did not run as oriel ${version}. ${advice} It printed: ${printed}`,
  );
}

function upgradeWithBrew(prefix: string, version: string): void {
  announce("Running brew upgrade oriel");
  runProgram([`${prefix}/bin/brew`, "upgrade", "oriel"], "brew upgrade", { timeout: PACKAGE_MANAGER_MS });
  requireVersion(
    lastingPath(process.execPath),
    version,
    "The formula may be behind: run `brew update`, and try again.",
  );
}

function npmOffer(folder: string, isGlobal: boolean): Offer {
  const npm = (...args: string[]): string =>
    runProgram(["npm", ...args, ...(isGlobal ? ["--global"] : []), "--prefix", folder], `npm ${args.join(" ")}`, {
      cwd: folder,
      timeout: PACKAGE_MANAGER_MS,
    });
  const { data: version } = versionSchema.safeParse(npm("view", "oriel@latest", "version", "--json=false"));
  if (!version) throw new OrielError("install_failed", "npm knows no latest version of oriel. Check `npm view oriel`.");
  return {
    version,
    install() {
      announce(`Installing oriel ${version} with npm`);
      // npm passes over an optional package that it cannot fetch, and would leave no executable at all.
      npm("cache", "add", `${platformPackage(THIS_PLATFORM)}@${version}`);
      npm("install", `oriel@${version}`, "--include=optional", "--no-audit", "--no-fund");
      const command = `${folder}/${isGlobal ? "bin" : "node_modules/.bin"}/oriel`;
      requireVersion(command, version, `To go back, install oriel@${BUILD_VERSION} with npm.`);
    },
  };
}
