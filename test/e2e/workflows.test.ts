import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { closedPort } from "../support/mirrors.ts";
import { BINARY, eventually, useOriel } from "../support/oriel.ts";

/** Writes a workflow whose body starts on line 2, and returns its path. */
async function workflow(oriel, name, body, params = {}) {
  const path = `${oriel.cwd}/.oriel/workflows/${name}.ts`;
  const head = `export default { description: "About ${name}", params: ${JSON.stringify(params)},`;
  await Bun.write(path, `${head} async run({ params, step, page, assert, call }: any) {\n${body}\n} };`);
  return path;
}

describe("before the browser is touched", () => {
  const oriel = useOriel();

  test("mistakes fail, and name their cause", async () => {
    const params = { email: { required: true }, token: { secret: true }, tries: { default: 1 } };
    await workflow(oriel, "login", "await page().open('about:blank');", params);
    await workflow(oriel, "broken", "const = 1;");
    writeFileSync(`${oriel.cwd}/rows.csv`, "email,tries\na,1\n,2\n");
    const cases = [
      [["broken"], "bad_workflow", "broken.ts:2:"],
      [["logn"], "bad_workflow", "Did you mean login?"],
      [["login"], "usage", "needs the parameter email"],
      [["login", "--workers", "2", "--profile", "p"], "usage", "cannot share one --profile"],
      [["login", "--restore"], "usage", "--restore=NAME"],
      [["login", "--param", "email="], "usage", "needs the parameter email"],
      [["login", "--param", "emial=a"], "usage", "Did you mean email?"],
      [["login", "--param", "email=a", "--param", "tries=x"], "usage", "takes a number"],
      [["login", "--param", "email=a", "--param", "token=env://NOT_SET"], "secret_unavailable", "NOT_SET is not set"],
      [["login", "--params", "rows.csv"], "usage", "login (row 2) needs"],
    ];
    for (const [args, code, words] of cases)
      expect(await oriel.fails("run", ...args)).toMatchObject({ code, error: expect.stringContaining(words) });
    expect(await oriel("workflow", "list")).toMatch(/broken {2}broken: .*\nlogin {2}About login/);
    expect(await oriel("workflow", "describe", "login")).toContain("token (optional, secret)");
    expect(await oriel("daemon", "status")).toBe("not running");
  });

  test("the types accept a right workflow, and refuse a wrong one", async () => {
    await oriel("workflow", "types", "oriel.d.ts");
    const calls = [
      'page().fill("a", "b", { timeout: 5 })',
      'page().wait({ url: "x" })',
      'page().select("a", "b", "c")',
      'page().fill("a")',
      'page().click("a", { button: "top" })',
      'page().get("colour")',
    ];
    await Bun.write(
      `${oriel.cwd}/typed.ts`,
      `import type { Workflow } from "oriel"; export default { async run({ page }) {\n${calls.join("\n")}\n} } satisfies Workflow;`,
    );
    const tsc = resolve(import.meta.dir, "../../node_modules/.bin/tsc");
    const { stdout } = Bun.spawnSync([tsc, "--noEmit", "--strict", "typed.ts", "oriel.d.ts"], { cwd: oriel.cwd });
    expect(stdout.toString().match(/^\S+\(\d+/gm)).toEqual(["typed.ts(5", "typed.ts(6", "typed.ts(7"]);
  });
});

describe("running", () => {
  const oriel = useOriel();
  const { server } = oriel;
  const sessions = async () => (await oriel.json("daemon", "status")).sessions;
  const failureOf = async (...args) => (await oriel.fails("run", ...args)).data.runs[0].failure;

  test("named pages, retries and calls", async () => {
    const url = server.page((request) => `<title>${new URL(request.url).search}</title>`);
    await workflow(
      oriel,
      "visit",
      `await step("open", () => page(params.name).open("${url}?" + params.name)); return params.n + 1;`,
      { name: { required: true }, n: { default: 1 } },
    );
    await workflow(
      oriel,
      "outer",
      `const sums = [await call("visit", { name: "a" }), await call("./visit.ts", { name: "b", n: "5" })];
      await step("flaky", { retries: 2 }, ({ attempt }) => assert(attempt === 3));
      return [sums, await page("a").get("title"), await page("b").get("title"), await page("c").get("url")];`,
    );
    const [run] = (await oriel.json("run", "outer")).runs;
    expect(run.result).toEqual([[2, 6], { title: "?a" }, { title: "?b" }, { url: "about:blank" }]);
    expect(run.steps.map(({ name, attempts }) => `${name} ${attempts}`)).toEqual([
      "visit › open 1",
      "visit › open 1",
      "flaky 3",
    ]);
    expect(await sessions()).toEqual([]);
  });

  test("the first named page takes the session's blank tab, and is still not the unnamed page", async () => {
    await workflow(
      oriel,
      "tabs",
      `await page("a").open("${server.page("<title>A</title>")}");
      const { length } = (await page("a").tabList()).tabs;
      await page().open("${server.page("<title>B</title>")}");
      return [length, await page("a").get("title"), await page().get("title")];`,
    );
    expect((await oriel.json("run", "tabs")).runs[0].result).toEqual([1, { title: "A" }, { title: "B" }]);
  });

  test("a timed-out try does nothing more, even if it catches", async () => {
    await workflow(
      oriel,
      "slow",
      `await page().open("${server.page("hi")}");
      const { promise, resolve } = Promise.withResolvers();
      await step("slow", { timeout: 1500, retries: 1 }, async ({ attempt }) => {
        if (attempt === 1) await promise; else resolve();
        await page().eval("fetch('/try?" + attempt + "').then(() => 1)").catch(() => fetch("${server.origin}/try?caught"));
      });`,
    );
    await oriel("run", "slow");
    expect(server.hits("/try").map(({ path }) => path)).toEqual(["/try?2"]);
  });

  test("a failed step ends the run, caught or not awaited", async () => {
    const after = `await page().open("${server.origin}/after");`;
    await workflow(oriel, "caught", `try { await step("one", () => assert(false, "no")); } catch {}\n${after}`);
    await workflow(
      oriel,
      "forgot",
      `await step("one", () => {\npage().click("#none", { timeout: 200 });\n});\n${after}`,
    );
    expect(await failureOf("caught")).toMatchObject({ step: "one", message: "no", line: 2 });
    expect(await failureOf("forgot")).toMatchObject({ step: "one", line: 3 });
    expect(server.hits("/after")).toEqual([]);
  });

  test("a slip in a workflow does not pass for a success", async () => {
    const follow = (url) =>
      `await page().eval("location = '${url}'"); return page().wait({ pathname: "/done", timeout: 1500 })`;
    const slips = {
      ERR_CONNECTION_REFUSED: follow(`${closedPort()}/done`),
      "status 500": follow(server.route("/done", () => new Response("broken", { status: 500 }))),
      "cannot call process.exit": "process.exit(0)",
      "Pick from: visible": 'assert(await page().is("visible", "p"))',
      "text is undefined": 'await page().expect("h1", { text: params.total })',
      "argument 1 is undefined": 'await page().expect(params.where, { text: "Total" })',
    };
    const open = `await page().open("${server.page("<h1>Total</h1><p hidden>x</p>")}");`;
    const files = await Promise.all(Object.values(slips).map((line, at) => workflow(oriel, `slip${at}`, open + line)));
    const { runs } = (await oriel.fails("run", ...files)).data;
    expect(runs.map(({ failure, result }) => failure?.message ?? result)).toEqual(
      Object.keys(slips).map((words) => expect.stringContaining(words)),
    );
  });

  test("a failure explains itself, in text and in JUnit", async () => {
    const url = server.page("<h1>Total &lt;18</h1><script>console.error('coupon broke')</script>");
    await workflow(
      oriel,
      "total",
      `await page("cart").open("${url}");\nawait step("total", async () => {\nassert.equal((await page("cart").get("text", "h1")).text, "Total 24");\n});`,
    );
    const { stdout, stderr, exitCode } = await oriel.run(["run", "total", "--reporter", "junit"]);
    expect(exitCode).toBe(1);
    for (const part of [
      "step: total",
      "total.ts:4: assert.equal(",
      'expected: "Total 24"',
      'actual:   "Total <18"',
      "# Total <18",
      "coupon broke",
    ])
      expect(stderr).toContain(part);
    expect(
      readFileSync(/screenshot: (.*)/.exec(stderr)[1])
        .subarray(1, 4)
        .toString(),
    ).toBe("PNG");
    const parsed = `new DOMParser().parseFromString(${JSON.stringify(stdout)}, "text/xml")`;
    expect(await oriel.read(`${parsed}.querySelector("testsuite[failures='1'] failure").textContent`)).toContain(
      "Total <18",
    );
    await oriel("close");

    await workflow(oriel, "absent", `await step("pay", { timeout: 1500 }, () => page().click("text=Pay"));`);
    expect(await failureOf("absent")).toMatchObject({ code: "not_found", step: "pay", line: 2 });
  });

  test("secrets come from each source, and show nowhere", async () => {
    for (const [program, value] of [
      ["op", "from-op"],
      ["secret-tool", "from-keychain"],
      ["security", "from-keychain"],
    ]) {
      writeFileSync(`${oriel.root}/${program}`, `#!/bin/sh\necho ${value}\n`);
      chmodSync(`${oriel.root}/${program}`, 0o755);
    }
    writeFileSync(`${oriel.cwd}/key.txt`, "\ufefffrom-file\r\n");
    const sources = { a: "env://KEY", b: "file://key.txt", c: "op://v/i/f", d: "keychain://s/a", e: "7391x" };
    await workflow(
      oriel,
      "leaky",
      `const all = Object.values(params).join("_");
      await page().open("${server.route("/leak", "<input><script>console.log(location.search)</script>")}?" + all);
      await page().fill("input", all);
      console.log(params); process.stdout.write(all); console.write(all);
      await step("with " + all, () => assert.equal({ [all]: all }, "", all));`,
      Object.fromEntries(Object.entries(sources).map(([name, value]) => [name, { secret: true, default: value }])),
    );
    const env = { KEY: "from-env", PATH: `${oriel.root}:${process.env.PATH}` };
    const { stdout, stderr } = await oriel.run(["run", "leaky", "--reporter", "json"], { env });
    expect(server.hits("/leak")[0].path).toBe("/leak?from-env_from-file_from-op_from-keychain_7391x");
    expect(stdout + stderr + (await oriel("daemon", "log"))).not.toMatch(/from-|7391x/);
    expect(existsSync(JSON.parse(stdout).runs[0].failure.screenshot)).toBe(true);
  });

  test("a missing secret is asked for on a terminal, without echo", async () => {
    await workflow(oriel, "asks", `await page().open("${server.route("/asked", "hi")}?" + params.pin);`, {
      pin: { required: true, secret: true },
    });
    const screen = [];
    const child = Bun.spawn([BINARY, "run", "asks"], {
      cwd: oriel.cwd,
      env: oriel.env,
      terminal: { data: (_, bytes) => screen.push(Buffer.from(bytes)) },
    });
    await eventually(() => screen.join("").includes("pin"));
    child.terminal.write("qzqzqz\r");
    expect(await child.exited).toBe(0);
    expect(server.hits("/asked")[0].path).toBe("/asked?qzqzqz");
    expect(screen.join("")).not.toContain("qz");
  });

  test("the rows of a spreadsheet's CSV run at once, in isolated sessions", async () => {
    const together = Promise.withResolvers();
    server.route("/meet", async () => {
      if (server.hits("/meet").length === 3) together.resolve();
      await together.promise;
      return "met";
    });
    await workflow(
      oriel,
      "rows",
      `await page().open("${server.page("hi")}");
      await page().cookiesSet("who", encodeURIComponent(params.fullName));
      await page().open("${server.origin}/meet");
      return decodeURIComponent((await page().eval("document.cookie")).result);`,
      { fullName: { required: true } },
    );
    writeFileSync(`${oriel.cwd}/rows.csv`, '\ufeffFull Name;\r\nZoë;\r\n"A; ""B""";\r\n;\r\n007;\r\n');
    const { runs } = await oriel.json("run", "rows", "--params", "rows.csv", "--workers", "3");
    expect(runs.map(({ result }) => result)).toEqual(["who=Zoë", 'who=A; "B"', "who=007"]);
    expect(await sessions()).toEqual([]);
  });

  test.each(["SIGINT", "SIGKILL", "browser"])("a run ended by %s leaves no session", async (how) => {
    await workflow(
      oriel,
      "hangs",
      `await page().open("${server.route(`/${how}`, "hi")}"); await step("nap", () => Bun.sleep(50000));`,
    );
    const child = Bun.spawn([BINARY, "run", "hangs"], { cwd: oriel.cwd, env: oriel.env, stderr: "pipe" });
    await eventually(() => server.hits(`/${how}`).length > 0);
    if (how === "browser") process.kill((await oriel.json("daemon", "status")).browserPids[0], "SIGKILL");
    else child.kill(how);
    expect(await child.exited).not.toBe(0);
    if (how === "browser") expect(await child.stderr.text()).toContain("browser_closed");
    await eventually(async () => (await sessions()).length === 0);
  });
});
