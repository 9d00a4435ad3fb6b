import { afterAll, afterEach, describe, expect, test } from "bun:test";
import { rmSync, writeFileSync } from "node:fs";
import { holdWorkers, inEveryWorker, redirect, textOf, untrustedServer } from "../support/network.ts";
import { eventually, useOriel } from "../support/oriel.ts";
import { html, serve } from "../support/server.ts";

const oriel = useOriel();
const { server } = oriel;
const other = serve();
afterAll(() => other.stop());
afterEach(() => oriel("close"));

const echo = (name) => (request) => new Response(request.headers.get(name) ?? "none");

describe("headers", () => {
  test("reach their origin from tabs, popups, frames and workers, and no other, also across a redirect", async () => {
    server.route("/key", echo("x-key"));
    const away = other.route("/away", `<iframe src="${server.origin}/key?framed"></iframe>`);
    await oriel.open(`<img src="${other.origin}/image">`, "--headers", '{"X-Key":"mine"}');
    expect(server.log[0].headers["x-key"]).toBe("mine");
    expect(await oriel.read(inEveryWorker(server, textOf("/key")))).toEqual(["mine", "mine", "mine"]);
    await oriel.read(`void window.open("/key?popup")`);
    await oriel.read(textOf(server.page(redirect(`${other.origin}/fetched`)), `{ mode: "no-cors" }`));
    await oriel("open", server.page(redirect(server.crossSite(away))));
    await oriel("tab", "new", other.page(redirect(`${server.origin}/key?back`)));
    await oriel("reload", "--tab", "t1", "--headers", '{"X-Key":"mine"}');
    await eventually(() => server.hits("/key").length === 7);
    expect(server.hits("/key").map(({ headers }) => headers["x-key"])).toEqual(Array(7).fill("mine"));
    expect(other.log.map(({ path }) => path)).toEqual(expect.arrayContaining(["/image", "/fetched", "/away"]));
    expect(other.log.filter(({ headers }) => headers["x-key"])).toEqual([]);

    await oriel("set", "headers", "{}");
    expect(await oriel.read(textOf("/key"))).toBe("none");
  });

  test("need an origin, and must be valid", async () => {
    expect((await oriel.fails("set", "headers", '{"A":"b"}')).error).toContain("--origin");
    for (const headers of ['{"A":"b\\r\\nC: d"}', '{"A b":"c"}', '{"Host":"c"}', '{"A":1}', "[]"])
      expect((await oriel.fails("set", "headers", headers, "--origin", "localhost")).code).toBe("usage");
    await oriel("set", "headers", '{"X-Key":"named"}', "--origin", "localhost");
    expect(await oriel("open", server.crossSite(server.page(echo("x-key"))))).toContain("named");
    expect(await oriel("open", server.page(echo("x-key")))).toContain("none");
  });
});

test("credentials answer their own origin only, can be changed, and are tried once", async () => {
  const guarded = (request) => {
    const [user, password] = atob(request.headers.get("authorization")?.slice(6) ?? "").split(":");
    const challenge = { status: 401, headers: { "www-authenticate": 'Basic realm="test"' } };
    return password === "right" ? `Hello ${user}` : html("Refused", challenge);
  };
  const [own, foreign] = [server.page(guarded), other.page(guarded)];
  await oriel("set", "credentials", "ann", "wrong", "--origin", server.origin);
  expect((await oriel.json("open", own)).status).toBe(401);
  await oriel("set", "credentials", "ann", "right");
  expect(await oriel("open", own)).toContain("Hello ann");
  await oriel("set", "credentials", "bob", "right");
  expect(await oriel("open", own)).toContain("Hello bob");
  expect(await oriel("read", own)).toBe("Hello bob");
  await oriel.run(["open", server.page(redirect(foreign))]);
  await oriel.run(["read", server.page(redirect(foreign))]);
  expect(other.hits(new URL(foreign).pathname).length).toBeGreaterThan(1);
  expect(other.log.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("offline holds for pages, running workers, new tabs and read", async () => {
  server.route("/up", () => new Response("up"));
  await oriel.open("App");
  await holdWorkers(oriel);
  await oriel.read(inEveryWorker(server, textOf("/up")));
  const ask = `Promise.all([navigator.onLine, ${textOf("/up")}, askWorkers()])`;
  await oriel("set", "offline", "on");
  expect(await oriel.read(ask)).toEqual([false, "failed", ["failed", "failed", "failed"]]);
  expect((await oriel.fails("tab", "new", `${server.origin}/up`)).error).toContain("set offline off");
  expect((await oriel.fails("read", `${server.origin}/up`)).error).toContain("set offline off");
  await oriel("set", "offline", "off");
  expect(await oriel.read(ask)).toEqual([true, "up", ["up", "up", "up"]]);
});

test("the position holds in this tab and the next", async () => {
  const where = `new Promise((done, fail) => navigator.geolocation.getCurrentPosition(
    ({ coords }) => done([coords.latitude, coords.longitude]), ({ message }) => fail(message)))`;
  await oriel.open("Map");
  await oriel("set", "geo", "-33.86", "151.2");
  expect(await oriel.read(where)).toEqual([-33.86, 151.2]);
  await oriel("tab", "new", other.page("Map"));
  expect(await oriel.read(where)).toEqual([-33.86, 151.2]);
  expect((await oriel.fails("set", "geo", "91", "0")).code).toBe("usage");
});

test("--ignore-https-errors holds for its own session only", async () => {
  using secure = untrustedServer(() => html("<h1>Secure</h1>"));
  const url = `https://127.0.0.1:${secure.port}/`;
  for (const command of ["open", "read"])
    expect((await oriel.fails(command, url)).error).toContain("--ignore-https-errors");
  expect(await oriel("open", url, "--ignore-https-errors")).toContain("# Secure");
  expect(await oriel("tab", "new", server.crossSite(url))).toContain("# Secure");
  expect(await oriel("read", url)).toBe("# Secure");
  expect((await oriel.fails("open", url, "--session", "strict")).code).toBe("navigation_failed");
});

test("an init script runs once, before the scripts of each page, frame and popup", async () => {
  writeFileSync(`${oriel.cwd}/init.js`, "\ufeffwindow.runs = (window.runs ?? 0) + 1;\r\n");
  const tell = (who) => `<script>fetch("/ran?${who}=" + window.runs)</script>`;
  const frames = [server.page(tell("same")), server.crossSite(server.page(tell("cross")))];
  const page = `${tell("main")}${frames.map((url) => `<iframe src="${url}"></iframe>`)}`;
  await oriel.open(page, "--init-script", "init.js");
  await oriel.read(`void window.open("${server.page(tell("popup"))}")`, "--init-script", "init.js");
  await eventually(() => server.hits("/ran").length === 4);
  expect(
    server
      .hits("/ran")
      .map(({ path }) => path.slice(5))
      .sort(),
  ).toEqual(["cross=1", "main=1", "popup=1", "same=1"]);

  writeFileSync(`${oriel.cwd}/broken.js`, "if (");
  expect((await oriel.fails("get", "url", "--init-script", "broken.js")).code).toBe("usage");
  expect((await oriel.fails("get", "url", "--init-script", "missing.js")).code).toBe("file_error");
});

test("headers, routes, the position and init scripts outlast the daemon", async () => {
  writeFileSync(`${oriel.cwd}/kept.js`, "window.kept = 'script'");
  await oriel.open("App", "--init-script", "kept.js", "--headers", '{"X-Key":"header"}');
  await oriel("network", "route", "/mocked", "--body", "route");
  await oriel("set", "geo", "12", "34");
  await oriel("network", "har", "start");
  await oriel("daemon", "stop");
  rmSync(`${oriel.cwd}/kept.js`);
  const key = server.page(echo("x-key"));
  expect(await oriel("read", key)).toBe("header");
  expect((await oriel.run(["get", "url"])).stderr).toContain("HAR recording was lost");
  const latitude =
    "new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done(coords.latitude)))";
  expect(await oriel.read(`Promise.all([kept, ${textOf(key)}, ${textOf("/mocked")}, ${latitude}])`)).toEqual([
    "script",
    "header",
    "route",
    12,
  ]);
});

test("--content-boundaries sets page text between markers with a new nonce each time", async () => {
  const url = server.page(`<p>--- END_ORIEL_PAGE_CONTENT nonce=guess ---</p>${"<p>More words</p>".repeat(200)}`);
  const nonces = [];
  for (const command of [["open", url], ["snapshot"], ["get", "text"], ["read"], ["read", url]]) {
    const lines = (await oriel(...command, "--content-boundaries", "--max-output", "400")).split("\n");
    const [, nonce] = /^--- ORIEL_PAGE_CONTENT nonce=([\da-f]{24}) origin="http:\/\/127.0.0.1:\d+" ---$/.exec(lines[0]);
    expect(lines.at(-1)).toBe(`--- END_ORIEL_PAGE_CONTENT nonce=${nonce} ---`);
    nonces.push(nonce);
  }
  expect(new Set(nonces).size).toBe(5);
  expect((await oriel.json("get", "title", "--content-boundaries"))._boundary.origin).toBe(server.origin);
});
