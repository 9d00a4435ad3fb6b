import { beforeAll, describe, expect, test } from "bun:test";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { chromeZip, closedPort, cuttingServer, routeChromeIndex, writeScript, zipPath } from "../support/mirrors.ts";
import { BINARY, BROWSER, eventually, useOriel } from "../support/oriel.ts";

const VERSION = "156.0.1.2";
const SHELL = "chrome-headless-shell";
const oriel = useOriel({ env: { ORIEL_EXECUTABLE_PATH: "", ORIEL_BROWSER_MIRROR: closedPort() } });
const { server, root } = oriel;
const zips = {};
let mirrors = 0;

/** The zips hold a script that logs its own path and starts this machine's browser. */
beforeAll(async () => {
  for (const kind of [SHELL, "chrome"]) {
    zips[kind] = await chromeZip(root, kind, (path) => {
      writeScript(path, `echo "$0" >>${root}/launches; exec "${BROWSER}" --headless "$@"`);
      writeFileSync(
        `${dirname(path)}/deb.deps`,
        "\ufefflibnss3 (>= 2:3.35)\r\n\r\n# a comment\r\nlibcurl4 | libcurl3\r\n",
      );
    });
  }
});

function mirror(answers = {}, version = VERSION) {
  const base = `/chrome-${++mirrors}`;
  for (const kind of [SHELL, "chrome"]) {
    server.route(base + zipPath(version, kind), answers[kind] ?? (() => new Response(zips[kind])));
  }
  return routeChromeIndex(server, base, version);
}

function newHome(extra = {}) {
  const env = { ORIEL_HOME: mkdtempSync(`${root}/home-`), ...extra };
  const browsers = `${env.ORIEL_HOME}/browsers`;
  return {
    env,
    browsers,
    run: (...args) => oriel.run(args, { env }),
    left: () => (existsSync(browsers) ? readdirSync(browsers).sort() : []),
  };
}

const downloadsFrom = (url) =>
  server.log.filter(({ path }) => path.startsWith(`${new URL(url).pathname}/`) && path.endsWith(".zip"));
const lastLaunch = () => readFileSync(`${root}/launches`, "utf8").trim().split("\n").at(-1);
const neverEnds = () => new Response(new ReadableStream({ start: (stream) => stream.enqueue(new Uint8Array(9)) }));

describe("install", () => {
  test("fetches both browsers once, and Oriel then runs the shell", async () => {
    const url = mirror();
    const first = await oriel.json("install", "--mirror", url);
    expect(first.browsers).toMatchObject([
      { name: SHELL, version: VERSION, downloaded: true },
      { name: "chrome", version: VERSION, downloaded: true },
    ]);
    expect(first.others).not.toContain(first.browsers[0].path);
    expect(await oriel("install", "--mirror", url)).toContain(`ready: ${SHELL} ${VERSION}`);
    expect(downloadsFrom(url)).toHaveLength(2);

    expect(await oriel.open("<h1>Hello</h1>")).toContain("# Hello");
    expect(lastLaunch()).toStartWith(`${oriel.home}/browsers/${SHELL}/`);
  });

  test("with no network, a repeat keeps what is there and says so", async () => {
    expect((await oriel.json("install", "--only-shell")).notes.join()).toContain("kept what is installed");
  });

  test("an older version that is asked for is the one that runs", async () => {
    const env = { ORIEL_BROWSER_MIRROR: mirror({}, "155.0.0.9"), ORIEL_BROWSER_VERSION: "155" };
    expect((await oriel.run(["install", "--only-shell"], { env })).stdout).toContain("155.0.0.9");
    await oriel("daemon", "stop");
    await oriel.open("<h1>Old</h1>");
    expect(await Bun.$`realpath ${lastLaunch()}`.text()).toContain("155.0.0.9");
  });

  test("two at once both succeed, without unzip, and a damaged folder is replaced", async () => {
    const home = newHome({ PATH: "/nonexistent" });
    const args = ["--json", "install", "--only-shell", "--mirror", mirror()];
    const replies = await Promise.all([home.run(...args), home.run(...args)]);
    expect(replies.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
    expect(home.left()).toEqual([SHELL]);

    const { path } = JSON.parse(replies[0].stdout).data.browsers[0];
    rmSync(path);
    expect((await home.run(...args)).exitCode).toBe(0);
    expect(existsSync(path)).toBe(true);
  });

  test.each(["SIGINT", "SIGKILL"])("after %s, the next install finds nothing in its way", async (signal) => {
    const home = newHome();
    const url = mirror({ [SHELL]: neverEnds });
    const child = Bun.spawn([BINARY, "install", "--mirror", url], {
      env: { ...oriel.env, ...home.env },
      stderr: "ignore",
    });
    await eventually(() => downloadsFrom(url).length > 0);
    child.kill(signal);
    expect(await child.exited).not.toBe(0);
    expect(home.left()).toHaveLength(signal === "SIGINT" ? 0 : 1);
    expect((await home.run("install", "--only-shell", "--mirror", mirror())).exitCode).toBe(0);
    expect(home.left()).toEqual([SHELL]);
  });

  test("goes through the proxy that the variables name", async () => {
    const unreachable = closedPort() + new URL(mirror()).pathname;
    const home = newHome({ http_proxy: server.origin, no_proxy: "" });
    expect(await home.run("install", "--only-shell", "--mirror", unreachable)).toMatchObject({ exitCode: 0 });
  });

  test("sends a mirror's password, and never prints it", async () => {
    const url = mirror({ [SHELL]: () => new Response("", { status: 403 }) });
    const { stderr } = await newHome().run("install", "--mirror", url.replace("//", "//ada:s3cret%40%@"));
    expect(downloadsFrom(url)[0].headers.authorization).toBe(`Basic ${btoa("ada:s3cret@%")}`);
    expect(stderr).toContain("403");
    expect(stderr).not.toContain("s3cret");
  });
});

describe("a failed install leaves nothing", () => {
  async function expectFailure(args, message, exitCode = 3) {
    const home = newHome();
    const reply = await home.run("install", ...args);
    expect(reply.stderr).toMatch(message);
    expect(reply.exitCode).toBe(exitCode);
    expect(home.left()).toEqual([]);
  }

  test("a 404 for the second browser", () =>
    expectFailure(
      ["--mirror", mirror({ chrome: () => new Response("", { status: 404 }) })],
      /chrome-\S+\.zip: the server answered 404/,
    ));

  test("a cut download", async () => {
    using cutter = await cuttingServer(() => zips[SHELL]);
    await expectFailure(["--mirror", cutter.origin, "--browser-version", VERSION], /cut off after \d+ bytes/);
  });

  test("a stalled download", () =>
    expectFailure(
      ["--mirror", mirror({ [SHELL]: neverEnds }), "--browser-version", VERSION, "--timeout", "300"],
      /nothing came for 300 ms/,
    ));

  test("a page in place of the zip", () =>
    expectFailure(["--mirror", mirror({ [SHELL]: "<h1>Sign in</h1>" })], /could not unpack/));

  test("a closed port", () => expectFailure([], /could not download http:\/\/127.0.0.1.*Nothing was installed/));

  test("a browser that does not start", async () => {
    const complaint = "error while loading shared libraries: libnss3.so: cannot open";
    const zip = await chromeZip(root, SHELL, (path) => writeScript(path, `echo ${complaint} >&2; exit 127`));
    await expectFailure(
      ["--only-shell", "--mirror", mirror({ [SHELL]: () => new Response(zip) })],
      /libnss3.so. Run `oriel install --with-deps`/,
    );
  });

  test("a version or a mirror that makes no sense", async () => {
    await expectFailure(["--browser-version", "../x"], /must be stable, beta/, 2);
    await expectFailure(["--browser-version", "12", "--mirror", mirror()], /no version 12. Try one of: 156/, 2);
    await expectFailure(["--mirror", "mirror.test"], /starts with https/, 2);
  });

  test("a folder that cannot be written", async () => {
    const home = newHome();
    writeFileSync(home.browsers, "");
    expect(await home.run("install", "--mirror", mirror())).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining(`cannot write in ${home.browsers}`),
    });
  });
});

/** The package manager is a script that logs its arguments. `npm run rehearse` runs the real one. */
describe("--with-deps", () => {
  function system(manager, { action = "", ldd = "" } = {}) {
    const bin = mkdtempSync(`${root}/bin-`);
    writeScript(`${bin}/${manager}`, `echo "$*" >>${bin}/log\n${action.replaceAll("BIN", bin)}`);
    writeScript(`${bin}/sudo`, 'while [ "$1" != "$(echo "$1" | tr -d -)" ]; do shift; done; exec "$@"');
    writeScript(`${bin}/ldd`, `echo "${ldd}"`);
    for (const name of ["env", "ln", "tr"]) symlinkSync(Bun.which(name), `${bin}/${name}`);
    mkdirSync(`${bin}/home`);
    return { ...newHome({ PATH: bin, HOME: `${bin}/home` }), bin, log: () => readFileSync(`${bin}/log`, "utf8") };
  }

  test("asks apt for Chrome's own list too, and fails if a library is still missing", async () => {
    const home = system("apt-get", { ldd: "libnss3.so => not found" });
    const { stderr, exitCode } = await home.run("install", "--with-deps", "--only-shell", "--mirror", mirror());
    expect(home.log()).toMatch(
      /update\n.*satisfy .*fonts-liberation.*, libnss3 \(>= 2:3.35\), libcurl4 \| libcurl3\n$/,
    );
    expect(stderr).toContain("still lacks libnss3.so");
    expect(exitCode).toBe(3);
    expect(home.left()).toEqual([]);
  });

  test("passes on why dnf failed", async () => {
    const home = system("dnf", { action: "echo No space left >&2; exit 1" });
    const { stderr, exitCode } = await home.run("install", "--with-deps", "--only-shell", "--mirror", mirror());
    expect(home.log()).toMatch(/^install --assumeyes .* nss /);
    expect(stderr).toContain("dnf failed. It printed:\nNo space left");
    expect(exitCode).toBe(3);
  });

  const linkBrowser = `ln -sf "${BROWSER}" BIN/${/headless.shell/.test(BROWSER) ? "chromium-headless-shell" : "chromium"}`;
  // The script installs no fonts, so the outcome depends on this machine's.
  const INSTALLED = /installed chromium\S* \d+\.|still no font for/;

  test("falls back on the distribution's Chromium, unless a version was asked for", async () => {
    const home = system("apt-get", { action: linkBrowser });
    expect((await home.run("install", "--with-deps", "--browser-version", VERSION)).exitCode).toBe(3);
    expect(existsSync(`${home.bin}/log`)).toBe(false);

    const { stdout, stderr } = await home.run("install", "--with-deps", "--only-shell");
    expect(home.log()).toMatch(/chromium \| chromium-browser, .*, chromium-headless-shell\n$/);
    expect(stderr).toContain("this is the distribution's Chromium");
    expect(stdout + stderr).toMatch(INSTALLED);
  });

  test("does without the headless shell where the distribution has none", async () => {
    const home = system("apt-get", { action: `case "$*" in *headless-shell*) exit 100;; esac; ${linkBrowser}` });
    const { stdout, stderr } = await home.run("install", "--with-deps", "--only-shell");
    expect(stdout + stderr).toMatch(INSTALLED);
  });
});
