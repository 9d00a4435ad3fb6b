// `npm test`: set up, lint, check types and the reference page, then run the tests. Arguments go to `bun test`.

import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { compile, ROOT } from "./compile.ts";
import { aptInstall, ensureBrowser } from "./ensure-browser.ts";

const REPORT = `${ROOT}/dist/junit.xml`;
const TEST_TIMEOUT_MS = 180_000;
/** The programs that tests run, each with its Debian package. */
const PROGRAMS = {
  curl: "curl",
  "fc-match": "fontconfig",
  fish: "fish",
  openssl: "openssl",
  shellcheck: "shellcheck",
  xdotool: "xdotool",
  Xvfb: "xvfb",
  zip: "zip",
  zsh: "zsh",
};

function run(...command: string[]): boolean {
  return Bun.spawnSync(command, { cwd: ROOT, stdio: ["ignore", "inherit", "inherit"] }).success;
}

const filters = process.argv.slice(2);
await ensureBrowser();
const missingPackages = Object.entries(PROGRAMS).flatMap(([program, name]) => (Bun.which(program) ? [] : [name]));
if (missingPackages.length > 0) aptInstall(missingPackages);
await compile();
mkdirSync(`${ROOT}/dist`, { recursive: true });
rmSync(REPORT, { force: true });

const checks: Record<string, string[]> = {
  lint: [`${ROOT}/node_modules/.bin/biome`, "ci", "--error-on-warnings"],
  types: [`${ROOT}/node_modules/.bin/tsc`],
  "reference page": [process.execPath, "scripts/reference.ts", "--check"],
};
const failedChecks = filters.length > 0 ? [] : Object.keys(checks).filter((name) => !run(...(checks[name] ?? [])));
const testsPassed = run(
  process.execPath,
  "test",
  `--timeout=${TEST_TIMEOUT_MS}`,
  "--reporter=junit",
  `--reporter-outfile=${REPORT}`,
  ...filters,
);

const report = readFileSync(REPORT, "utf8");
// A log's reader often sees only its end, so the causes are repeated there.
for (const [, cause] of report.matchAll(/<failure [^>]*>([^<]*)/g))
  console.log(`\n${Bun.XML.parse(`<cause>${cause}</cause>`).cause}`);
const totals = /<testsuites [^>]*>/.exec(report)?.[0] ?? "";
const total = (name: string): number => Number(new RegExp(` ${name}="(\\d+)"`).exec(totals)?.[1] ?? 0);
// A file that fails to load fails the run without failing a test.
const failed = Math.max(total("failures"), testsPassed ? 0 : 1) + failedChecks.length;
for (const name of failedChecks) console.log(`FAILED: ${name}`);
console.log(`${total("tests") - total("failures") - total("skipped")} passed, ${failed} failed`);
process.exit(failed > 0 ? 1 : 0);
