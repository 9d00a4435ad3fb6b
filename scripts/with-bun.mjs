// Runs a script with the pinned Bun, installing the dependencies first if they are missing or out of date.
// It needs only Node and npm.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const stampPath = `${root}node_modules/.oriel-lock-hash`;

function run(command, args) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

const lockHash = createHash("sha256")
  .update(readFileSync(`${root}package-lock.json`))
  .digest("hex");
if (!existsSync(stampPath) || readFileSync(stampPath, "utf8") !== lockHash) {
  const verb = existsSync(`${root}node_modules`) ? ["install", "--no-save"] : ["ci"];
  run("npm", [...verb, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
  writeFileSync(stampPath, lockHash);
}

// Bun's install script moves its executable out of the platform's package, but npm may not have run it.
const builds = readdirSync(`${root}node_modules/@oven`).sort((a, b) => a.length - b.length);
const bun = [...builds.map((name) => `@oven/${name}/bin/bun`), "bun/bin/bun.exe"]
  .map((path) => `${root}node_modules/${path}`)
  .find((path) => spawnSync(path, ["--version"]).status === 0);
if (!bun) throw new Error("The bun package has no build that runs on this machine.");
run(bun, process.argv.slice(2));
