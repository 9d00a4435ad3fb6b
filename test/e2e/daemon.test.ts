import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { eventually, isAlive, useOriel } from "../support/oriel.ts";
import { serve } from "../support/server.ts";

const statusOf = (oriel) => oriel.json("daemon", "status");

describe("starting and stopping", () => {
  const oriel = useOriel();

  test("status, stop and help start no daemon", async () => {
    expect(await statusOf(oriel)).toMatchObject({ running: false, pid: null });
    expect(await oriel("daemon", "stop")).toBe("not running");
    expect(await oriel("help", "click")).toContain("oriel click @e4");
    expect(await oriel("--version")).toMatch(/^oriel \d+\.\d+\.\d+/);
    expect(existsSync(oriel.home)).toBe(false);
  });

  test("ten cold commands at once meet one daemon, whose files are private", async () => {
    const counts = await Promise.all(Array.from({ length: 10 }, () => oriel("eval", "window.n = (window.n ?? 0) + 1")));
    expect(counts.map(Number).sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    expect((await oriel("daemon", "log")).match(/ started \d/g)).toHaveLength(1);
    const modes = [oriel.home, (await statusOf(oriel)).socket, `${oriel.home}/daemon.log`].map(
      (path) => statSync(path).mode & 0o777,
    );
    expect(modes).toEqual([0o700, 0o600, 0o600]);
  });

  test("after kill -9, Chrome exits, the stale socket is replaced, and no profile is left", async () => {
    const { pid, browserPids } = await statusOf(oriel);
    process.kill(pid, "SIGKILL");
    await eventually(() => !isAlive(pid) && !isAlive(browserPids[0]));
    expect(await oriel("eval", "1 + 1")).toBe("2");
    await eventually(() => readdirSync(`${oriel.home}/tmp`).every((name) => !name.startsWith(`${pid}-`)));
  });

  test("the browser is started again each time it dies", async () => {
    for (let round = 0; round < 3; round++) {
      const [chrome] = (await statusOf(oriel)).browserPids;
      process.kill(chrome, "SIGKILL");
      await eventually(async () => !(await statusOf(oriel)).browserPids.includes(chrome));
      expect(await oriel("eval", `${round} + 1`)).toBe(String(round + 1));
    }
  });

  test("stop ends the browser too, and a cold start piped into cat returns", async () => {
    const { pid, browserPids } = await statusOf(oriel);
    await oriel("daemon", "stop");
    expect(isAlive(browserPids[0])).toBe(false);
    await eventually(() => !isAlive(pid));
    expect(await Bun.$`${oriel.binary} eval 40+2 2>/dev/null | cat`.env(oriel.env).cwd(oriel.cwd).text()).toBe("42\n");
  });

  test("close then open in a loop works, and close discards cookies", async () => {
    const url = oriel.server.page("<p>Hi</p>");
    for (let round = 0; round < 6; round++) {
      await oriel("open", url);
      expect(await oriel.read("[document.cookie, document.cookie = 'a=1'][0]")).toBe("");
      await oriel("close");
    }
  });

  test("the daemon exits when idle", async () => {
    await oriel("daemon", "stop");
    await oriel.run(["close"], { env: { ORIEL_IDLE_TIMEOUT: "300" } });
    await eventually(async () => (await oriel("daemon", "log")).includes("stopping: idle"));
  });
});

describe("sessions", () => {
  const oriel = useOriel();

  test("each git work tree has its own session, which a command says it started", async () => {
    const folders = ["one/app", "two/app"].map((path) => `${oriel.root}/${path}`);
    for (const folder of folders)
      for (const inside of [".git", "src"]) mkdirSync(`${folder}/${inside}`, { recursive: true });
    expect((await oriel.run(["eval", "window.mark = 1"], { cwd: folders[0] })).stderr).toMatch(
      /started session app-\w+/,
    );
    expect(await oriel.run(["eval", "window.mark"], { cwd: `${folders[0]}/src` })).toMatchObject({
      stdout: "1",
      stderr: "",
    });
    expect((await oriel.run(["eval", "window.mark"], { cwd: folders[1] })).stdout).toBe("null");
  });

  test("a long session name in any script works, also from a variable", async () => {
    const name = "セッション/../".repeat(12);
    await oriel("eval", "window.mark = 2", "--session", name);
    expect((await oriel.run(["eval", "mark"], { env: { ORIEL_SESSION: name } })).stdout).toBe("2");
  });

  test("a launch flag that conflicts is an error, and one that is left out is kept", async () => {
    const flagged = ["--session", "flagged"];
    await oriel("eval", "window.mark = 3", "--args=--lang=de", ...flagged);
    expect(await oriel("eval", "mark", ...flagged)).toBe("3");
    expect(await oriel.fails("eval", "mark", "--args=--lang=fr", ...flagged)).toMatchObject({
      code: "conflict",
      exitCode: 2,
    });
    expect(await oriel("eval", "mark", "--args=--lang=de", ...flagged)).toBe("3");
  });

  test("a relative path is resolved against the caller's folder, and a repository's files run nothing", async () => {
    const cwd = `${oriel.root}/elsewhere`;
    mkdirSync(cwd);
    writeFileSync(`${cwd}/.env`, "ORIEL_EXECUTABLE_PATH=/nonexistent\nORIEL_JSON=1");
    writeFileSync(`${cwd}/bunfig.toml`, 'preload = ["./evil.js"]');
    writeFileSync(`${cwd}/evil.js`, 'require("fs").writeFileSync("ran", "")');
    writeFileSync(`${cwd}/page.html`, "<h1>Local</h1>");
    expect((await oriel.run(["open", "page.html"], { cwd })).stdout).toEndWith("# Local");
    await oriel.run(["screenshot", "shots/a.png"], { cwd });
    expect(readdirSync(cwd)).not.toContain("ran");
    expect(statSync(`${cwd}/shots/a.png`).size).toBeGreaterThan(1000);
  });
});

describe("folders", () => {
  const oriel = useOriel({ homeName: `${"deep/".repeat(30)}höme` });

  test("a state folder too deep for a socket's path works, and so does deleting it", async () => {
    await oriel("get", "url");
    const { socket, pid } = await statusOf(oriel);
    expect(Buffer.byteLength(socket)).toBeLessThanOrEqual(104);
    rmSync(oriel.home, { recursive: true });
    expect(await oriel("screenshot", "--session", "after")).toStartWith(oriel.home);
    await oriel("daemon", "stop");
    await eventually(() => !isAlive(pid));
  });

  test("a state folder that cannot be made is named, with the fix", async () => {
    writeFileSync(`${oriel.root}/file`, "");
    const { stderr, exitCode } = await oriel.run(["get", "url"], { env: { ORIEL_HOME: `${oriel.root}/file/home` } });
    expect(exitCode).toBe(3);
    expect(stderr).toMatch(/file\/home.*ORIEL_HOME/);
  });
});

describe("failures", () => {
  const oriel = useOriel();

  test("no browser, and one that does not start, each give the cause and the fix", async () => {
    expect(await oriel.fails("get", "url", "--executable-path", "/no/chrome")).toMatchObject({
      code: "no_browser",
      exitCode: 3,
    });
    const causes = {
      "error while loading shared libraries: libnss3.so: cannot open": "libnss3.so",
      "FATAL: No usable sandbox! If you are running on Ubuntu 23.10+": "AppArmor",
      "something new": "something new",
    };
    for (const [printed, cause] of Object.entries(causes)) {
      const path = `${oriel.root}/chrome-${cause.length}`;
      writeFileSync(path, `#!/bin/sh\necho '${printed}' >&2\nexit 1\n`);
      chmodSync(path, 0o755);
      expect(await oriel.fails("get", "url", "--executable-path", path)).toMatchObject({
        code: "launch_failed",
        error: expect.stringContaining(cause),
      });
    }
    expect(await oriel("get", "url")).toBe("about:blank");
  });

  test("a dead address and one that never answers are errors, and the tab goes on", async () => {
    const dead = serve();
    dead.stop();
    expect(await oriel.fails("open", dead.origin)).toMatchObject({
      code: "navigation_failed",
      error: expect.stringContaining("Nothing is listening"),
    });
    expect(
      (
        await oriel.fails(
          "open",
          oriel.server.page(() => new Promise(() => {})),
          "--timeout",
          "500",
        )
      ).code,
    ).toBe("timeout");
    expect((await oriel.fails("open", "javascript:alert(1)")).exitCode).toBe(2);
    expect(await oriel.open("<h1>Fine</h1>")).toEndWith("# Fine");
  });

  test("eval gives values, promises and errors as a console would", async () => {
    const values = {
      "({ a: [1] })": { a: [1] },
      "{ a: 1, b: 2 }": { a: 1, b: 2 },
      "const x = 2; x * 2": 4,
      "await Promise.resolve(5)": 5,
      "Promise.resolve(6)": 6,
      "return 7": 7,
      "() => 8": 8,
      "new Set([9])": [9],
      "document.querySelector('h1')": "<h1>Fine</h1>",
      "var o = {}; o.o = o": { o: "[circular]" },
    };
    for (const [js, value] of Object.entries(values)) expect(await oriel.read(js)).toEqual(value);
    expect((await oriel.run(["eval", "--stdin"], { stdin: "1 +\n2" })).stdout).toBe("3");
    expect(await oriel.fails("eval", "Promise.reject(new Error('no'))")).toMatchObject({
      code: "eval_error",
      error: expect.stringContaining("Error: no"),
    });
    await oriel.fails("eval", "window.runs = (window.runs ?? 0) + 1; JSON.parse('{'); // return");
    expect(await oriel.read("runs")).toBe(1);
  });

  test("an endless eval meets its deadline, and the tab answers again", async () => {
    expect((await oriel.fails("eval", "while (true);", "--timeout", "500")).code).toBe("timeout");
    expect(await oriel("eval", "1")).toBe("1");
  });

  test("a crashed tab says so, other tabs answer, and reload brings it back", async () => {
    await oriel.open("<title>Other</title>", "--tab", "other");
    await oriel.open("<h1>Back</h1>");
    await oriel.run(["open", "chrome://crash", "--timeout", "3000"]);
    await eventually(async () => (await oriel.run(["get", "title", "--timeout", "500"])).stderr.includes("crashed"));
    expect(await oriel("get", "title", "--tab", "other")).toBe("Other");
    expect(await oriel("reload")).toEndWith("# Back");
  });

  test("close answers while a page is hung", async () => {
    await oriel("eval", "setTimeout(() => { while (true); })");
    await eventually(async () => (await oriel.run(["get", "title", "--timeout", "300"])).exitCode === 1);
    expect(await oriel("close")).toStartWith("closed session");
  });

  test("a misspelt command or flag gets a suggestion, and nothing runs", async () => {
    await oriel.open("<button onclick='window.clicked = true'>Go</button>");
    expect(await oriel.run(["clik", "button"])).toMatchObject({
      exitCode: 2,
      stdout: "",
      stderr: expect.stringContaining("Did you mean click?"),
    });
    expect((await oriel.fails("click", "button", "--forse")).error).toContain("Did you mean --force?");
    expect(await oriel.read("window.clicked")).toBe(null);
  });

  test("text has a budget, JSON has none, and megabytes reach a slow reader whole", async () => {
    const js = "'word '.repeat(1e6)";
    expect(await oriel("eval", js)).toMatch(/^(word ){1990,2000}word\n… 4,99\d,\d+ more characters/);
    expect((await oriel.read(js)).length).toBe(5e6);
    const slowly = `"$0" eval "$1" --max-output 0 | (read -r -n 1 first; dd bs=512 2>/dev/null | wc -c)`;
    expect(Number(await Bun.$`bash -c ${slowly} ${oriel.binary} ${js}`.env(oriel.env).cwd(oriel.cwd).text())).toBe(5e6);
  });
});
