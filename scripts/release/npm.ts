import { cpSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { description, license } from "../../package.json";
import { type Platform, platformPackage } from "../../src/setup/release-format.ts";
import { ROOT } from "../compile.ts";
import { writeTarball } from "./tarball.ts";

interface PackageJson {
  name: string;
  version: string;
  [field: string]: unknown;
}

/** Makes `contents` into the tarball that `npm publish` takes, and uses it up. */
async function pack(contents: string, fields: PackageJson, folder: string, level: number): Promise<void> {
  writeFileSync(`${contents}/package.json`, `${JSON.stringify({ ...fields, license }, null, 2)}\n`);
  mkdirSync(`${contents}.npm`);
  renameSync(contents, `${contents}.npm/package`);
  await writeTarball(`${folder}/${fields.name}-${fields.version}.tgz`, `${contents}.npm`, ["package"], level);
}

export function packPlatform(
  contents: string,
  platform: Platform,
  version: string,
  folder: string,
  level: number,
): Promise<void> {
  const [os, cpu] = platform.split("-");
  const fields = {
    name: platformPackage(platform),
    version,
    description: `Oriel's executable for ${platform}`,
    os: [os],
    cpu: [cpu],
    ...(os === "linux" && { libc: ["glibc"] }),
    preferUnplugged: true,
  };
  return pack(contents, fields, folder, level);
}

/** The package that people install. npm picks the one optional dependency that fits the machine. */
export function packLauncher(contents: string, platforms: Platform[], version: string, folder: string): Promise<void> {
  for (const path of ["bin/oriel", "README.md", "LICENSE"]) cpSync(`${ROOT}/${path}`, `${contents}/${path}`);
  const fields = {
    name: "oriel",
    version,
    description,
    bin: { oriel: "bin/oriel" },
    // Only a head start: it links the executable while the folder is sure to be writable.
    scripts: { postinstall: "bin/oriel version || true" },
    optionalDependencies: Object.fromEntries(platforms.map((platform) => [platformPackage(platform), version])),
  };
  return pack(contents, fields, folder, 9);
}
