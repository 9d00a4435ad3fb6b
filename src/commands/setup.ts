import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Check } from "../setup/finding.ts";

const install = defineCommand({
  name: "install",
  summary: "Download Chrome for Testing, and check that it runs",
  details: "Safe to repeat. --timeout is the longest silence in a download. Default: 30000",
  examples: ["install", "install --with-deps --only-shell", "install --browser-version 156"],
  input: z.object({
    withDeps: toggle("Also install system libraries and fonts; and Chromium, if Chrome for Testing is not to be had"),
    onlyShell: toggle("Leave out full Chrome, which windows and extensions need"),
    browserVersion: flag(
      z.string().min(1).optional(),
      "A channel, a milestone or a full version. Default: ORIEL_BROWSER_VERSION, or stable",
      { hint: "VERSION" },
    ),
    mirror: flag(z.string().min(1).optional(), "Where to download from. Default: ORIEL_BROWSER_MIRROR, or Google", {
      hint: "URL",
      secret: true,
    }),
  }),
  effect: "acts",
  scope: "local",
  async run(input, { globals, given, notes }) {
    const { installBrowser } = await import("../setup/install.ts");
    const report = await installBrowser({ ...input, args: globals.args, timeout: given.timeout }, notes);
    if (globals.executablePath) notes.push(`Oriel is set to use ${globals.executablePath} in place of this browser.`);
    return report;
  },
  text: ({ browsers, others }) =>
    [
      ...browsers.map(
        ({ name, version, path, downloaded }) => `${downloaded ? "installed" : "ready:"} ${name} ${version} at ${path}`,
      ),
      ...others.map((path) => `also on this machine: ${path}`),
      "Next: oriel open URL",
    ].join("\n"),
});

const upgrade = defineCommand({
  name: "upgrade",
  aliases: ["update"],
  summary: "Move to the newest Oriel, the way this one was installed",
  details: "Sessions carry over. ORIEL_RELEASE_URL sets where releases are.",
  examples: ["upgrade", "upgrade --check"],
  input: z.object({ check: toggle("Only say whether there is a newer version") }),
  effect: "acts",
  scope: "local",
  run: async ({ check = false }, { given }) => (await import("../setup/upgrade.ts")).upgrade(check, given.timeout),
  text({ method, current, latest, updateAvailable, upgraded }) {
    if (upgraded) return `upgraded oriel ${current} → ${latest} (${method})`;
    if (updateAvailable) return `oriel ${latest} is out, and this is ${current} (${method}). Run \`oriel upgrade\`.`;
    return `oriel ${current} is up to date (${method})`;
  },
});

function listChecks(checks: Check[]): string {
  const rows = checks.map(({ name, status, detail, fix, fixed }) => {
    const more = [fix && `fix: ${fix}`, fixed && `fixed: ${fixed}`].filter(Boolean);
    return [`${status.padEnd(5)}${name.padEnd(13)}${detail}`, ...more].join("\n").replaceAll("\n", "\n".padEnd(19));
  });
  return rows.join("\n");
}

const doctor = defineCommand({
  name: "doctor",
  summary: "Check the browser, libraries, sandbox, fonts, display, socket and stale files",
  details: "It fails only if a page cannot be opened.",
  examples: ["doctor", "doctor --fix"],
  input: z.object({ fix: toggle("Install what is missing, and delete stale files") }),
  effect: "acts",
  scope: "local",
  async run({ fix }, { globals: { executablePath, args }, notes }) {
    const { checks, code } = await (await import("../setup/doctor.ts")).diagnose({ fix, executablePath, args }, notes);
    if (code) throw new OrielError(code, `a page cannot be opened.\n${listChecks(checks)}`, { checks });
    return { checks };
  },
  text: ({ checks }) => listChecks(checks),
});

const completions = defineCommand({
  name: "completions",
  summary: "Print a shell's completion script",
  details: "The script's first comment says where to put it.",
  examples: ["completions bash", "completions zsh", "completions fish"],
  input: z.object({
    shell: positional(z.enum(["bash", "zsh", "fish"]), "The shell"),
    words: positional(z.array(z.string()).default([]), "After --, a command line to complete, as the script asks"),
  }),
  effect: "reads",
  scope: "local",
  foldsItself: true,
  async run({ shell, words }, { registry }) {
    const { complete, SCRIPTS } = await import("../setup/completions.ts");
    return words.length > 0 ? { candidates: complete(words, registry) } : { script: SCRIPTS[shell] };
  },
  text: ({ script, candidates = [] }) =>
    script ?? candidates.map(({ word, description }) => `${word}\t${description}`).join("\n"),
});

export const setupCommands = [install, upgrade, doctor, completions];
