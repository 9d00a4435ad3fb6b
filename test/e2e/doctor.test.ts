import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { registry } from "../../src/commands/registry.ts";
import { complete } from "../../src/setup/completions.ts";
import { chromeZip, closedPort, routeChromeIndex, writeScript, zipPath } from "../support/mirrors.ts";
import { BINARY, BROWSER, useOriel } from "../support/oriel.ts";

const oriel = useOriel({ env: { ORIEL_BROWSER_MIRROR: closedPort() } });
const { root, server } = oriel;

/** With no package manager on the PATH, --fix cannot touch this machine. */
async function doctor(args = [], env = {}) {
  const isolated = { PATH: "/nonexistent", ORIEL_EXECUTABLE_PATH: BROWSER, ...env };
  const { stdout, exitCode } = await oriel.run(["--json", "doctor", ...args], { env: isolated });
  const { data, code } = JSON.parse(stdout);
  return { ...Object.fromEntries(data.checks.map((check) => [check.name, check])), exitCode, code };
}

describe("doctor", () => {
  test("passes with warnings, and starts no daemon", async () => {
    const report = await doctor();
    expect(Object.keys(report).slice(0, 7)).toEqual([
      "browser",
      "libraries",
      "sandbox",
      "fonts",
      "display",
      "socket",
      "stale files",
    ]);
    expect(report).toMatchObject({ exitCode: 0, browser: { status: "ok" }, display: { status: "warn" } });
    expect(report.fonts.detail).not.toContain("for: Latin");
    expect(await oriel("daemon", "status")).toBe("not running");
  });

  test("names the writing that has no font", async () => {
    const latin = (await Bun.$`fc-match -f %{file} "Liberation Sans"`.text()).trim();
    await Bun.write(`${root}/fonts/latin.ttf`, Bun.file(latin));
    writeFileSync(
      `${root}/fonts.conf`,
      `<fontconfig><dir>${root}/fonts</dir><cachedir>${root}/fc</cachedir></fontconfig>`,
    );
    expect(await doctor([], { FONTCONFIG_FILE: `${root}/fonts.conf` })).toMatchObject({
      exitCode: 0,
      fonts: { status: "warn", detail: expect.stringContaining("Chinese and Japanese, Korean") },
    });
  });

  test("tells a refused sandbox from a missing library", async () => {
    const refused = writeScript(`${root}/refused`, "echo 'No usable sandbox!' >&2; exit 1");
    expect(await doctor(["--executable-path", refused])).toMatchObject({
      exitCode: 3,
      sandbox: { status: "fail", fix: expect.stringContaining("user namespaces") },
    });
    const ldd = writeScript(`${root}/bin/ldd`, "echo '  libgbm.so.1 => not found'");
    expect(
      await doctor(["--executable-path", writeScript(`${root}/bare`, "exit 127")], { PATH: dirname(ldd) }),
    ).toMatchObject({
      exitCode: 3,
      libraries: { status: "fail", detail: "missing: libgbm.so.1" },
    });
  });

  test("--fix installs a browser, and clears a damaged lock and what dead processes left", async () => {
    const home = mkdtempSync(`${root}/home-`);
    const dead = `${home}/tmp/${Bun.spawnSync(["true"]).pid}-profile-a`;
    const live = `${home}/tmp/${process.pid}-profile-a`;
    for (const folder of [dead, live]) mkdirSync(folder, { recursive: true });
    writeFileSync(`${home}/daemon.lock`, "junk ".repeat(200));
    for (const kind of ["chrome-headless-shell", "chrome"]) {
      const zip = await chromeZip(root, kind, (path) => writeScript(path, `exec "${BROWSER}" --headless "$@"`));
      server.route(zipPath("156.0.1.2", kind), () => new Response(zip));
    }
    const ORIEL_BROWSER_MIRROR = routeChromeIndex(server, "", "156.0.1.2");
    const env = { ORIEL_HOME: home, HOME: home, ORIEL_EXECUTABLE_PATH: "", ORIEL_BROWSER_MIRROR };

    expect(await doctor([], env)).toMatchObject({
      code: "no_browser",
      socket: { status: "fail" },
      "stale files": { status: "warn" },
    });
    const mended = { status: "ok", fixed: expect.any(String) };
    expect(await doctor(["--fix"], env)).toMatchObject({
      exitCode: 0,
      browser: mended,
      socket: mended,
      "stale files": mended,
    });
    expect([existsSync(dead), existsSync(live)]).toEqual([false, true]);
  });

  test("leaves a live session alone, and fails on a daemon that does not answer", async () => {
    await oriel.open("<title>Kept</title>");
    const { pid } = await oriel.json("daemon", "status");
    expect((await doctor(["--fix"])).socket.detail).toContain(`pid ${pid}`);
    process.kill(pid, "SIGSTOP");
    const report = await doctor().finally(() => process.kill(pid, "SIGCONT"));
    expect(report).toMatchObject({ code: "daemon_unreachable", socket: { status: "fail" } });
    expect(await oriel("get", "title")).toBe("Kept");
  });
});

describe("completions", () => {
  const offered = (line) => complete(line.split(" "), registry).map(({ word }) => word);

  test("reach every command, word by word", () => {
    for (const { name } of registry.commands) {
      const words = name.split(" ");
      for (const [index, word] of words.entries())
        expect(offered([...words.slice(0, index), ""].join(" "))).toContain(word);
    }
  });

  test.each([
    ["--session a doc", ["doctor"]],
    ["install --with", ["--with-deps"]],
    ["doctor --sess", ["--session"]],
    ["completions ", ["bash", "zsh", "fish"]],
    ["help daemon st", ["status", "stop"]],
    ["click @e1 --button r", ["right"]],
    ["click @e1 --button=r", ["--button=right"]],
    ["click @e1 --button = r", ["right"]],
    ["--session ", []],
    ["fill @e1 -- --", []],
  ])("%s", (line, words) => expect(offered(line)).toEqual(words));

  const inShell = async (...command) => {
    const env = { ...oriel.env, HOME: root, PATH: `${dirname(BINARY)}:${process.env.PATH}`, ORIEL_JSON: "" };
    return (await Bun.$`${command}`.env(env).text()).trim();
  };

  test("work in bash", async () => {
    const script = `eval "$(oriel completions bash)"; COMP_WORDS=(oriel daemon st); COMP_CWORD=2; _oriel; echo "\${COMPREPLY[*]}"`;
    expect(await inShell("bash", "-c", script)).toBe("status stop");
  });

  test("work in fish", async () => {
    const script = "oriel completions fish | source; complete -C 'oriel daemon sto'";
    expect(await inShell("fish", "-c", script)).toBe("stop\tStop the daemon and its browsers");
  });

  test("work in zsh", async () => {
    const script = `zmodload zsh/zpty; zpty shell zsh -f
      zpty -w shell 'autoload compinit; compinit -uD; source <(oriel completions zsh)'
      zpty -w shell $'oriel vers\\t'
      zpty -r shell seen '*oriel [0-9]*.[0-9]*'; echo $seen`;
    expect(await inShell("zsh", "-fc", script)).toMatch(/oriel \d+\.\d+/);
  });
});
