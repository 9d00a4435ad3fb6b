import { afterEach, expect, test } from "bun:test";
import { existsSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { BROWSER, eventually, useOriel } from "../support/oriel.ts";
import { html } from "../support/server.ts";
import { crash, filesUnder, getRecord, logIn, putRecord, serveLogin, untilSaved, whoAmI } from "../support/state.ts";

const oriel = useOriel();
const { server, cwd, home } = oriel;
const other = server.crossSite(server.origin);
serveLogin(server);
afterEach(() => oriel("close", "--all"));

const RICH = `(() => {
  const shared = { n: -0 }, value = { when: new Date(5), map: new Map([[1, shared]]), again: shared, bytes: new Uint16Array([1, 300]), big: 2n ** 70n, none: undefined };
  return Object.assign(value, { self: value });
})()`;
const DESCRIBE_RICH = `${getRecord("rich")}.then((v) => [+v.when, v.map.get(1) === v.again, Object.is(v.again.n, -0), [...v.bytes], String(v.big), "none" in v, v.self === v])`;
const RICH_DESCRIBED = [5, true, true, [1, 300], "1180591620717411303424", true, true];

test("cookies are set with their attributes, sent, listed and cleared", async () => {
  expect((await oriel.fails("cookies", "set", "a", "1")).error).toContain("--url or --domain");
  await oriel.open("Home");
  await oriel("cookies", "set", "plain", "-1");
  await oriel(
    "cookies",
    "set",
    "sid",
    "s3",
    "--http-only",
    "--same-site",
    "strict",
    "--path",
    "/me",
    "--expires",
    "1900000000",
  );
  await oriel("open", `${server.origin}/me`);
  expect(server.hits("/me").at(-1).headers.cookie).toBe("sid=s3; plain=-1");
  expect((await oriel.json("cookies")).cookies[1]).toMatchObject({
    name: "sid",
    httpOnly: true,
    sameSite: "Strict",
    path: "/me",
  });
  expect((await oriel.fails("cookies", "set", "bad", "a;b")).code).toBe("storage_refused");
  expect((await oriel.fails("cookies", "set", "huge", "x".repeat(5000))).code).toBe("storage_refused");
  await oriel("cookies", "set", "plain", "", "--expires", "0");
  expect(await oriel("cookies", "clear")).toBe("cleared 1 cookie");
  expect(await oriel("cookies")).toBe("no cookies");
});

test("a copied curl command logs in, with a BOM and CRLF, and its values are not printed", async () => {
  writeFileSync(
    `${cwd}/curl.txt`,
    `\ufeff\r\ncurl --url '${server.origin}/me' \\\r\n  -H 'accept: */*' \\\r\n  -b 'sid=copied; theme=dark'\r\n\r\n`,
  );
  expect(await oriel("cookies", "set", "--curl", "curl.txt")).toBe("set 2 cookies for 127.0.0.1");
  expect((await whoAmI(oriel, server.origin))[0]).toBe("copied");
  await oriel("cookies", "set", "--curl", "curl.txt", "--domain", "localhost");
  expect((await whoAmI(oriel, other))[0]).toBe("copied");
});

test("storage is read, set and cleared", async () => {
  expect((await oriel.fails("storage", "local")).code).toBe("storage_refused");
  await oriel.open("<script>localStorage.setItem('length', 'odd')</script>");
  await oriel("storage", "local", "set", "k", "-v\n2");
  await oriel("storage", "session", "set", "k", "own");
  expect(await oriel.read("[localStorage.k, sessionStorage.k]")).toEqual(["-v\n2", "own"]);
  expect((await oriel.json("storage", "local")).storage).toEqual({ k: "-v\n2", length: "odd" });
  expect((await oriel.fails("storage", "local", "get", "none")).code).toBe("not_found");
  await oriel("storage", "local", "clear");
  expect(await oriel.read("[localStorage.length, sessionStorage.length]")).toEqual([0, 1]);
});

test("a state has every origin, partitioned cookies and rich values, and loads without a request", async () => {
  const partitioned = { "set-cookie": "chip=1; Secure; SameSite=None; Partitioned" };
  const widget = server.crossSite(
    server.route("/widget", () => html("<script>localStorage.apart = 1</script>", { headers: partitioned })),
  );
  const host = server.page(`<iframe src="${widget}"></iframe>`);
  await logIn(oriel, other, "there");
  await logIn(oriel, server.origin, "here");
  await oriel.read(putRecord(RICH, "rich"));
  const key = (extractable) =>
    `await crypto.subtle.generateKey({ name: "AES-GCM", length: 128 }, ${extractable}, ["encrypt"])`;
  await oriel.read(putRecord(`[new File(["text"], "a.txt"), ${key(true)}]`, "file"));
  await oriel.read(putRecord(key(false), "locked"));
  await oriel("open", host);
  await eventually(async () => (await oriel("cookies")).includes("partitioned under"));
  expect(await oriel("state", "save", "deep/auth.json")).toMatch(
    /^saved 3 cookies and the storage of 2 origins .*\nnot saved: .*CryptoKey/,
  );
  expect(statSync(`${cwd}/deep/auth.json`).mode & 0o777).toBe(0o600);
  await oriel("close");

  const requests = server.log.length;
  await oriel("state", "load", "deep/auth.json");
  expect(server.log.slice(requests)).toEqual([]);
  expect(await whoAmI(oriel, other)).toEqual(["there", "there", "there"]);
  expect(await oriel.read("localStorage.length")).toBe(1);
  expect(await whoAmI(oriel, server.origin)).toEqual(["here", "here", "here"]);
  expect(await oriel.read(DESCRIBE_RICH)).toEqual(RICH_DESCRIBED);
  const describeFile = `${getRecord("file")}.then(async ([file, key]) => [file.name, await file.text(), key.algorithm.name])`;
  expect(await oriel.read(describeFile)).toEqual(["a.txt", "text", "AES-GCM"]);
  await oriel("open", host);
  expect((await eventually(() => server.hits("/widget")[1])).headers.cookie).toBe("chip=1");
});

test("a state that is saved while the session saves itself has the site that was just left", async () => {
  const [there, here] = [server.crossSite(server.page("there")), server.page("here")];
  // The session's own save starts somewhere in this sweep.
  for (let pause = 100; pause <= 180; pause += 10) {
    const steps = [`open ${there}`, `storage local set turn turn${pause}`, `open ${here}`, `wait ${pause}`];
    await oriel("batch", "--bail", ...steps, "state save sweep.json");
    expect(await Bun.file(`${cwd}/sweep.json`).text()).toContain(`turn${pause}`);
  }
});

test("state goes to Playwright and comes back", async () => {
  await logIn(oriel, server.origin, "ours");
  await oriel.read(putRecord(RICH, "rich"));
  await oriel("state", "save", "out.json");
  await oriel("close");

  await using playwright = await chromium.launch({ executablePath: BROWSER });
  const context = await playwright.newContext({ storageState: `${cwd}/out.json` });
  const page = await context.newPage();
  await page.goto(`${server.origin}/me`);
  expect(await page.evaluate("login")).toEqual(["ours", "ours", "ours"]);
  expect(await page.evaluate(DESCRIBE_RICH)).toEqual(RICH_DESCRIBED);
  await page.goto(`${server.origin}/login?theirs`);
  await page.getByText("logged in").waitFor();
  await context.storageState({ path: `${cwd}/in.json`, indexedDB: true });

  expect(await whoAmI(oriel, server.origin, "--state", "in.json")).toEqual(["theirs", "theirs", "theirs"]);
  expect(await oriel.read(DESCRIBE_RICH)).toEqual(RICH_DESCRIBED);
});

test("a torn or foreign file is refused whole, and an untidy one is read", async () => {
  await logIn(oriel, server.origin, "first");
  await oriel("state", "save", "good.json");
  await logIn(oriel, server.origin, "second");
  const good = readFileSync(`${cwd}/good.json`, "utf8");
  const bad = [
    good.slice(0, -40),
    "",
    "[]",
    '{"name":"app"}',
    good.replace('"oriel":{"version":1', '"oriel":{"version":2'),
    good.replace('"origin":"http', '"origin":"file'),
  ];
  for (const text of bad) {
    writeFileSync(`${cwd}/bad.json`, text);
    const { code, error } = await oriel.fails("state", "load", "bad.json");
    expect([code, error.includes("first"), readFileSync(`${cwd}/bad.json`, "utf8")]).toEqual([
      "bad_state",
      false,
      text,
    ]);
  }
  expect(await whoAmI(oriel, server.origin)).toEqual(["second", "second", "second"]);
  writeFileSync(
    `${cwd}/untidy.json`,
    `\ufeff\r\n${JSON.stringify(JSON.parse(good), null, 2).replaceAll("\n", "\r\n\r\n")}`,
  );
  await oriel("state", "load", "untidy.json");
  expect(await whoAmI(oriel, server.origin)).toEqual(["first", "first", "first"]);
});

test("--restore keeps a login by name, inside its folder, through close and a crash", async () => {
  const flag = "--restore=../work";
  await logIn(oriel, server.origin, "named", flag);
  expect((await oriel.fails("get", "url", "--restore=other")).code).toBe("conflict");
  expect((await oriel.fails("state", "delete", "../work")).code).toBe("conflict");
  await oriel("close");
  const [{ name, path }] = (await oriel.json("state", "list")).states;
  expect([name, filesUnder(`${home}/states`)]).toEqual(["../work", [path]]);
  expect(await whoAmI(oriel, server.origin)).toEqual([null, null, null]);
  expect(await whoAmI(oriel, server.origin, flag, "--session", "b")).toEqual(["named", "named", "named"]);

  await logIn(oriel, server.origin, "newer", "--session", "b");
  await eventually(() => readFileSync(path, "utf8").split("newer").length === 4);
  await crash(oriel, "daemon");
  expect(await whoAmI(oriel, server.origin, flag, "--session", "c")).toEqual(["newer", "newer", "newer"]);
  await oriel("close", "--all");
  await oriel("state", "delete", "../work");
  expect(existsSync(path)).toBe(false);
});

test("sessions that share a named state each write only their own changes", async () => {
  const inSession = (name) => ["--restore=shared", "--session", name];
  await logIn(oriel, server.origin, "old", ...inSession("fresh"));
  await oriel("cookies", "set", "gone", "1", ...inSession("fresh"));
  await oriel("close", "--session", "fresh");
  expect(await whoAmI(oriel, server.origin, ...inSession("stale"))).toEqual(["old", "old", "old"]);

  await logIn(oriel, server.origin, "new", ...inSession("fresh"));
  await oriel("cookies", "set", "gone", "1", "--expires", "1", ...inSession("fresh"));
  await oriel("close", "--session", "fresh");
  // The other session comes back with the old login, and changes something else.
  await oriel("daemon", "stop");
  await oriel("storage", "local", "set", "theme", "dark", ...inSession("stale"));
  await oriel("cookies", "set", "seen", "1", ...inSession("stale"));
  await oriel("close", "--session", "stale");

  expect(await whoAmI(oriel, server.origin, "--restore=shared")).toEqual(["new", "new", "new"]);
  expect(await oriel.read("[document.cookie, localStorage.theme]")).toEqual(["seen=1", "dark"]);
});

test("the storage of file: pages outlasts a crash, and is in a state file where Playwright does not look", async () => {
  writeFileSync(`${cwd}/local.html`, "<script>window.first = [localStorage.draft, sessionStorage.step]</script>");
  await oriel("open", "local.html");
  await oriel.read(`localStorage.draft = "unsent"; sessionStorage.step = "second"; ${putRecord('"filed"')}`);
  await untilSaved(home, "unsent", "second", "filed");
  await crash(oriel, "daemon");
  expect(await oriel.read(`[...first, await ${getRecord()}]`)).toEqual(["unsent", "second", "filed"]);

  await oriel.open("Elsewhere");
  await oriel("state", "save", "files.json");
  expect((await Bun.file(`${cwd}/files.json`).json()).origins).toEqual([]);
  await oriel("close");
  await oriel("open", "local.html", "--state", "files.json");
  expect(await oriel.read(`[first[0], await ${getRecord()}]`)).toEqual(["unsent", "filed"]);
});

test.each([
  ["localStorage", "localStorage.draft = 1"],
  ["sessionStorage", "sessionStorage.draft = 1"],
  ["IndexedDB", putRecord("1")],
])("the %s of another site's frame is named by a save and by a restore", async (_, store) => {
  await oriel.open(`<iframe src="${server.crossSite(server.page(`<script>${store}</script>`))}"></iframe>`);
  const unkept = `what frames stored inside another site's page: ${other}`;
  await eventually(async () => (await oriel("state", "save", "partial.json")).includes(`not saved: ${unkept}`));
  await oriel("daemon", "stop");
  expect((await oriel.json("get", "url")).notes).toContain(`not restored: ${unkept}`);
});

test("a new session does not empty a state file, and a state is not deleted under a saved session", async () => {
  await oriel("cookies", "set", "sid", "1", "--domain", ".localhost", "--restore=held");
  await oriel("state", "save", "held.json");
  const fromNew = ["state", "save", "held.json", "--session", "new"];
  expect((await oriel.fails(...fromNew)).code).toBe("conflict");
  expect((await Bun.file(`${cwd}/held.json`).json()).cookies).toHaveLength(1);
  await oriel(...fromNew, "--force");
  expect((await Bun.file(`${cwd}/held.json`).json()).cookies).toEqual([]);

  await oriel("daemon", "stop");
  expect((await oriel.fails("state", "delete", "held")).code).toBe("conflict");
  await oriel("close");
  await oriel("state", "delete", "held");
});

test("a pipe, a link or the shell's own stream is refused, and stays what it is", async () => {
  Bun.spawnSync(["mkfifo", `${cwd}/pipe`]);
  writeFileSync(`${cwd}/real.json`, "kept");
  symlinkSync("real.json", `${cwd}/link.json`);
  for (const command of ["state save pipe", "state load pipe", "cookies set --curl pipe", "state save link.json"])
    expect((await oriel.fails(...command.split(" "))).code).toBe("file_error");
  expect([lstatSync(`${cwd}/pipe`).isFIFO(), readFileSync(`${cwd}/link.json`, "utf8")]).toEqual([true, "kept"]);
  expect((await oriel.fails("cookies", "set", "--curl", "/dev/fd/63")).code).toBe("usage");
});

test("a failed restore, then close, leaves the saved state as it was", async () => {
  await logIn(oriel, server.origin, "good", "--restore");
  await oriel("close");
  const path = `${home}/states/default.json`;
  const good = readFileSync(path, "utf8");
  expect((await oriel.fails("get", "url", "--restore", "--state", "missing.json")).code).toBe("file_error");
  await oriel("close");
  expect(readFileSync(path, "utf8")).toBe(good);

  writeFileSync(path, good.slice(0, 50));
  await oriel.open("Running");
  expect((await oriel.fails("get", "url", "--restore")).code).toBe("bad_state");
  await oriel("close");
  expect(readFileSync(path, "utf8")).toBe(good.slice(0, 50));
});
