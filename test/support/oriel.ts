import { afterAll, expect } from "bun:test";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { installedBrowsers } from "../../src/browser/process/find.ts";
import { serve } from "./server.ts";

export const BINARY = resolve(import.meta.dir, "../../dist/oriel");

/** Found before any test moves ORIEL_HOME, as the browser may be one that Oriel installed. */
export const BROWSER = installedBrowsers().next().value?.path;

/**
 * The compiled binary, with a home, a daemon, a working folder and a web server of its own.
 * Call it at the top of a file or a `describe`; it tidies up after the last test there.
 */
export function useOriel({ env: extraEnv = {}, binary = BINARY, homeName = "home" } = {}) {
  const root = realpathSync(mkdtempSync(`${tmpdir()}/oriel-test-`));
  const home = `${root}/${homeName}`;
  const cwd = `${root}/work`;
  mkdirSync(cwd);
  const inherited = Object.entries(process.env).filter(([name]) => !/^ORIEL_|^(WAYLAND_)?DISPLAY$|_proxy$/i.test(name));
  const linked = BROWSER && !BROWSER.startsWith("/usr/") ? { ORIEL_EXECUTABLE_PATH: BROWSER } : {};
  const env = { ...Object.fromEntries(inherited), ...linked, ORIEL_HOME: home, ...extraEnv };
  const server = serve();

  /** Runs a command line, and returns what it printed. */
  async function run(args, options = {}) {
    const child = Bun.spawn([options.binary ?? binary, ...args], {
      cwd: options.cwd ?? cwd,
      env: { ...env, ...options.env },
      stdin: options.stdin === undefined ? "ignore" : new Blob([options.stdin]),
      stderr: "pipe",
    });
    const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { stdout: stdout.trimEnd(), stderr: stderr.trimEnd(), exitCode };
  }

  /** Runs a command that must succeed, and returns its text. */
  async function oriel(...args) {
    const { stdout, stderr, exitCode } = await run(args);
    if (exitCode !== 0) throw new Error(`oriel ${args.join(" ")} exited ${exitCode}: ${stderr}${stdout}`);
    return stdout;
  }

  /** Clients that would start the daemon again if they ended after it. */
  const endings = [];
  afterAll(async () => {
    await Promise.all(endings.map((end) => end()));
    await run(["daemon", "stop"]);
    server.stop();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  return Object.assign(oriel, {
    run,
    binary,
    root,
    home,
    cwd,
    env,
    server,
    endings,
    /** The `data` of a command that must succeed. */
    json: async (...args) => JSON.parse(await oriel("--json", ...args)).data,
    /** The JSON reply of a command that must fail, with its exit code. */
    async fails(...args) {
      const { stdout, exitCode } = await run(["--json", ...args]);
      expect(JSON.parse(stdout)).toMatchObject({ success: false });
      return { ...JSON.parse(stdout), exitCode };
    },
    /** Serves some HTML, opens it, and returns the reply. */
    open: (html, ...args) => oriel("open", server.page(html), ...args),
    /** The value of an expression in the page. */
    read: async (js, ...args) => JSON.parse(await oriel("--json", "eval", js, ...args)).data.result,
  });
}

/** The ref, as a target, of the first control in a reply whose description starts so: `refOf(text, 'button "Pay"')`. */
export function refOf(text, description) {
  const ref = [...text.matchAll(/\[(e\d+) /g)].find(({ index, 0: start }) =>
    text.startsWith(description, index + start.length),
  );
  if (!ref) throw new Error(`no ${description} in:\n${text}`);
  return `@${ref[1]}`;
}

/** A reply with the numbers taken out of its refs, which depend on the tests that ran before. */
export function unnumbered(text) {
  return text.replace(/(?<!\\)\[e\d+ /g, "[");
}

/** Polls until `check` returns something truthy, and returns that. */
export async function eventually(check, timeoutMs = 45_000) {
  const endsAt = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > endsAt) throw new Error(`never became true: ${check}`);
    await Bun.sleep(20);
  }
}

export function isAlive(pid) {
  const { stdout } = Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)]);
  return /^[^Z\s]/.test(stdout.toString().trim());
}
