import { mkdirSync, renameSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { config, version as packageVersion } from "../package.json";
import { registry } from "../src/commands/registry.ts";
import { LOCAL_FLAGS } from "../src/dispatch/argv.ts";
import { pageScripts } from "./page-scripts.ts";

export const ROOT = resolve(import.meta.dir, "..");
export const BINARY = `${ROOT}/dist/oriel`;

/** Leaves out the parts of Bun that nothing can reach, which are two fifths of the file. Bun's types lack the option. */
const TRIM = { trim: true };

export interface CompileOptions {
  outfile?: string;
  version?: string;
  /** Where `upgrade` looks for releases. */
  releaseUrl?: string;
  /** Default: this machine. */
  target?: Bun.Build.CompileTarget;
}

/** The first word of each command that the thin client must not simply forward to the daemon. */
function localWords(): string[] {
  const local = registry.commands.filter(({ scope, withoutDaemon }) => scope === "local" || withoutDaemon);
  const names = local.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  return [...new Set([...LOCAL_FLAGS, ...names.map((name) => name.split(" ")[0] as string)])];
}

export async function compile({
  outfile = BINARY,
  version = packageVersion,
  releaseUrl = config.releaseUrl,
  target,
}: CompileOptions = {}): Promise<string> {
  // Two first calls of an npm install may build at once.
  const staged = `${outfile}.${process.pid}.new`;
  mkdirSync(dirname(outfile), { recursive: true });
  await Bun.build({
    entrypoints: [`${ROOT}/src/main.ts`, `${ROOT}/src/vision/worker.ts`],
    // Split into bytecode chunks, a call loads only its own role, and starts ten times sooner.
    splitting: true,
    minChunkSize: 16_384,
    bytecode: true,
    format: "esm",
    minify: true,
    target: "bun",
    plugins: [pageScripts],
    define: {
      BUILD_VERSION: JSON.stringify(version),
      BUILD_RELEASE_URL: JSON.stringify(releaseUrl),
      BUILD_TIME: String(Date.now()),
      BUILD_WORKFLOW_API: JSON.stringify(await Bun.file(`${ROOT}/src/workflow/api.ts`).text()),
      BUILD_LOCAL_WORDS: JSON.stringify(localWords()),
    },
    compile: {
      outfile: staged,
      // A repository's .env or bunfig.toml must not be able to run code through Oriel.
      autoloadDotenv: false,
      autoloadBunfig: false,
      ...TRIM,
      ...(target && { target }),
    },
  });
  // A daemon may be running from the old file.
  renameSync(staged, outfile);
  return outfile;
}
