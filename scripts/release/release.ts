import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { $ } from "bun";
import { MANIFEST, MANIFEST_FORMAT, type Manifest, type Platform } from "../../src/setup/release-format.ts";
import { compile, ROOT } from "../compile.ts";
import { formula } from "./formula.ts";
import { NOTICES, thirdPartyNotices } from "./notices.ts";
import { packLauncher, packPlatform } from "./npm.ts";
import { writeTarball } from "./tarball.ts";

const CHECKSUMS = "SHA256SUMS";

export interface ReleaseOptions {
  folder: string;
  version: string;
  /** Where the folder will be published. May be empty. */
  releaseUrl: string;
  platforms: Platform[];
  /** gzip's, from 1 to 9. */
  level?: number;
}

/** Fills a flat folder, as a GitHub release or any file server can hold it. */
export async function buildRelease(options: ReleaseOptions): Promise<Manifest> {
  const { version, platforms, level = 6 } = options;
  const releaseUrl = options.releaseUrl.replace(/\/+$/, "");
  const destination = resolve(options.folder);
  const isOurs =
    !existsSync(destination) ||
    readdirSync(destination).length === 0 ||
    (existsSync(`${destination}/oriel.rb`) && existsSync(`${destination}/${CHECKSUMS}`));
  if (!isOurs) throw new Error(`${destination} holds something other than a release. Name another folder.`);
  mkdirSync(destination, { recursive: true });
  const work = mkdtempSync(`${destination}.work-`);
  try {
    const folder = `${work}/release`;
    mkdirSync(folder);
    const manifest: Manifest = { format: MANIFEST_FORMAT, version, platforms: {} };
    const notices = thirdPartyNotices();
    writeFileSync(`${folder}/${NOTICES}`, notices);
    for (const platform of platforms) {
      const contents = `${work}/${platform}`;
      await buildExecutable(`${contents}/oriel`, platform, version, releaseUrl);
      copyFileSync(`${ROOT}/LICENSE`, `${contents}/LICENSE`);
      writeFileSync(`${contents}/${NOTICES}`, notices);
      const file = `oriel-${version}-${platform}.tar.gz`;
      await writeTarball(`${folder}/${file}`, contents, ["oriel", "LICENSE", NOTICES], level);
      manifest.platforms[platform] = {
        file,
        sha256: sha256Of(`${folder}/${file}`),
        size: Bun.file(`${folder}/${file}`).size,
      };
      await packPlatform(contents, platform, version, folder, level);
    }
    await packLauncher(`${work}/launcher`, platforms, version, folder);
    writeFileSync(`${folder}/${MANIFEST}`, `${JSON.stringify(manifest, null, 2)}\n`);
    writeFileSync(`${folder}/oriel.rb`, formula(manifest, releaseUrl || pathToFileURL(destination).href));
    writeFileSync(`${folder}/install.sh`, installScript(releaseUrl), { mode: 0o755 });
    const sums = readdirSync(folder)
      .sort()
      .map((name) => `${sha256Of(`${folder}/${name}`)}  ${name}\n`);
    writeFileSync(`${folder}/${CHECKSUMS}`, sums.join(""));

    renameSync(destination, `${work}/previous`);
    renameSync(folder, destination);
    return manifest;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

async function buildExecutable(
  outfile: string,
  platform: Platform,
  version: string,
  releaseUrl: string,
): Promise<void> {
  await compile({ outfile, version, releaseUrl, target: `bun-${platform}` });
  // Some versions of Bun write a signature that macOS refuses.
  if (platform.startsWith("darwin") && process.platform === "darwin") await $`codesign --force --sign - ${outfile}`;
}

function sha256Of(path: string): string {
  return Bun.SHA256.hash(readFileSync(path), "hex");
}

function installScript(releaseUrl: string): string {
  const quoted = `'${releaseUrl.replaceAll("'", "'\\''")}'`;
  return readFileSync(`${ROOT}/install.sh`, "utf8").replace(
    "default_release_url=''",
    () => `default_release_url=${quoted}`,
  );
}
