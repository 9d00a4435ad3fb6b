// Runs a script with the pinned Bun, installing the dependencies first if they are missing or out of date.
// It needs only Node and npm.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const lockPath = `${root}package-lock.json`;
const stampPath = `${root}node_modules/.oriel-lock-hash`;

function run(command, args) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

function installDependencies() {
  const lockHash = createHash("sha256").update(readFileSync(lockPath)).digest("hex");
  if (existsSync(stampPath) && readFileSync(stampPath, "utf8") === lockHash) return;
  // An install that is cut short must not pass for the last one that finished.
  rmSync(stampPath, { force: true });
  const verb = existsSync(`${root}node_modules`) ? ["install", "--no-save"] : ["ci"];
  run("npm", [...verb, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
  writeFileSync(stampPath, lockHash);
}

// A copy that npm installed as a package has no lock file, and already has its dependencies.
if (existsSync(lockPath)) installDependencies();

// Bun's install script moves its executable out of the platform's package, but npm may not have run it.
const bunPackage = createRequire(import.meta.url).resolve("bun/package.json");
const build = `@oven/bun-${process.platform}-${process.arch.replace("arm64", "aarch64")}`;
const folders = createRequire(bunPackage).resolve.paths(build);
const bun = [
  bunPackage.replace(/package\.json$/, "bin/bun.exe"),
  ...folders.flatMap((folder) => [`${folder}/${build}/bin/bun`, `${folder}/${build}-musl/bin/bun`]),
].find((path) => spawnSync(path, ["--version"]).status === 0);
if (!bun) throw new Error("The bun package has no build that runs on this machine.");
run(bun, process.argv.slice(2));
