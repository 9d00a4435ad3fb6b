import { existsSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { platformPackage, THIS_PLATFORM } from "./release-format.ts";

export type Installation =
  | { method: "standalone"; path: string }
  | { method: "homebrew"; prefix: string }
  | { method: "npm-global" | "npm-project"; folder: string }
  /** Something else looks after it. `advice` says how to upgrade. */
  | { method: "source" | "managed"; advice: string };

const IN_CELLAR = /^(.*)\/Cellar\/oriel\/[^/]+\/bin\/oriel$/;
const OTHER_LOCKFILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };

/** Tells from an executable's real path how it was installed. */
export function installationOf(path: string): Installation {
  const prefix = IN_CELLAR.exec(path)?.[1];
  if (prefix) return { method: "homebrew", prefix };

  const root = dirname(dirname(path));
  const isBuiltInPlace = basename(dirname(path)) === "dist" && existsSync(`${root}/scripts/compile.ts`);
  if (isBuiltInPlace && !root.includes("/node_modules/")) {
    return { method: "source", advice: `it was built in ${root}. Run \`git pull && npm run build\` there.` };
  }
  if (isBuiltInPlace || /\/builds\/\d+-\d+\/oriel$/.test(path)) {
    return {
      method: "source",
      advice: "npm installed it from a tarball or a git address. Run that `npm install` again.",
    };
  }
  if (path.endsWith(`/node_modules/${platformPackage(THIS_PLATFORM)}/oriel`)) {
    return npmInstallation(path.slice(0, path.indexOf("/node_modules/")));
  }
  return { method: "standalone", path };
}

/** A path to the executable that still holds after an upgrade, for other programs' settings. */
export function lastingPath(path: string): string {
  return path.replace(IN_CELLAR, "$1/opt/oriel/bin/oriel");
}

function npmInstallation(folder: string): Installation {
  const managed = (advice: string): Installation => ({ method: "managed", advice });
  if (folder.includes("/_npx/")) return managed("npx fetched it. Run `npx oriel@latest`.");
  const manager = Object.entries(OTHER_LOCKFILES).find(([file]) => existsSync(`${folder}/${file}`))?.[1];
  if (manager) return managed(`${manager} installed it. Run \`${manager} add oriel@latest\` in ${folder}.`);
  if (existsSync(`${folder}/package.json`)) {
    const project = JSON.parse(new TextDecoder().decode(readFileSync(`${folder}/package.json`)));
    const { oriel } = { ...project.dependencies, ...project.devDependencies, ...project.optionalDependencies };
    if (oriel) return { method: "npm-project", folder };
  } else if (basename(folder) === "lib") {
    return { method: "npm-global", folder: dirname(folder) };
  }
  return managed(`a package under ${folder} depends on it. Run \`npm install oriel@latest\` in that package.`);
}
