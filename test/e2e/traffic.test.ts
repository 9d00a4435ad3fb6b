import { afterAll, afterEach, describe, expect, test } from "bun:test";
import { readFileSync, statSync } from "node:fs";
import Ajv from "ajv";
import harSchemas from "har-schema";
import { holdWorkers, inEveryWorker, script, textOf } from "../support/network.ts";
import { eventually, useOriel } from "../support/oriel.ts";
import { serve } from "../support/server.ts";

const oriel = useOriel();
const { server } = oriel;
const other = serve();
afterAll(() => other.stop());
afterEach(() => oriel("close"));

describe("routes", () => {
  test("take braces, spaces and letters outside ASCII as they are written", async () => {
    await oriel.open("Shop");
    for (const glob of ["**/*.{png,jpg}", "**/café", "/find?q=red kettle"])
      await oriel("network", "route", glob, "--body", "mock");
    const paths = ["/a.png", "/a.jpg", "/café", "/find?q=red kettle", "/a.gif"];
    const answers = await oriel.read(`Promise.all([${paths.map((path) => textOf(path))}])`);
    expect(answers).toEqual(["mock", "mock", "mock", "mock", "not found"]);
  });

  test("with too many choices are refused, and leave the others working", async () => {
    await oriel.open("Shop");
    await oriel("network", "route", `/${"{a,b}".repeat(8)}`, "--body", "mock");
    expect((await oriel.fails("network", "route", `/${"{a,b}".repeat(40)}`, "--abort")).code).toBe("too_large");
    expect(await oriel.read(textOf("/bbbbbbbb"))).toBe("mock");
  });

  test("hold for a shared worker's first request, and one that is running already is named", async () => {
    server.route("/first", () => new Response("real"));
    const worker = server.page(
      script(
        `const got = ${textOf("/first")}; onconnect = ({ ports }) => got.then((text) => ports[0].postMessage(text))`,
      ),
    );
    const start = `(name) => new Promise((done) => { new SharedWorker("${worker}", name).port.onmessage = ({ data }) => done(data); })`;
    await oriel.open("Shop");
    expect(await oriel.read(`(${start})("early")`)).toBe("real");
    const { notes } = await oriel.json("network", "route", "/first", "--body", "mock");
    expect(notes).toEqual([expect.stringContaining("a shared worker is running already")]);
    const answers = await oriel.read(`Promise.all(Array.from({ length: 40 }, (_, n) => "w" + n).map(${start}))`);
    expect(answers).toEqual(Array(40).fill("mock"));
  });

  test("mock and abort in pages, workers and popups, the latest first, until removed", async () => {
    server.route("/api/cart", () => new Response("real"));
    await oriel.open("Shop");
    await holdWorkers(oriel);
    await oriel.read(inEveryWorker(server, textOf("/api/cart")));
    server.log.length = 0;
    await oriel("network", "route", "**/api/*", "--abort");
    await oriel("network", "route", "**/api/cart", "--body", '{"é":1}', "--status", "201");
    const facts = `fetch("/api/cart?x=1").then(async (r) => [r.status, r.headers.get("content-type"), await r.json()])`;
    expect(await oriel.read(facts)).toEqual([201, "application/json; charset=utf-8", { é: 1 }]);
    expect(await oriel.read(textOf("/api/other"))).toBe("failed");
    for (const workers of ["askWorkers()", inEveryWorker(server, textOf("/api/cart"))])
      expect(await oriel.read(workers)).toEqual(Array(3).fill('{"é":1}'));
    const preflighted = `{ method: "PUT", credentials: "include", headers: { "x-a": "b" } }`;
    expect(await oriel.read(textOf(`${other.origin}/api/cart`, preflighted))).toBe('{"é":1}');
    await oriel.read(`void window.open("/api/cart?popup")`);
    await eventually(async () => /cart\?popup 201 document.* routed/.test(await oriel("network", "requests")));
    expect([...server.log, ...other.log].filter(({ path }) => path.startsWith("/api/"))).toEqual([]);

    expect((await oriel.fails("network", "unroute", "/api/")).error).toContain("**/api/cart");
    await oriel("network", "unroute", "**/api/cart");
    expect(await oriel.read(textOf("/api/cart"))).toBe("failed");
    await oriel("network", "unroute");
    expect(await oriel.read(textOf("/api/cart"))).toBe("real");
    expect((await oriel.fails("network", "route", "/x")).code).toBe("usage");
  });

  test("replace a script that the page has cached", async () => {
    const headers = { "cache-control": "max-age=600", "content-type": "text/javascript" };
    server.route("/app.js", () => new Response("document.title = 'real'", { headers }));
    const page = server.page(`<script src="/app.js"></script>`);
    await oriel("open", page);
    await oriel("network", "route", "app.js", "--body", "document.title = 'mock'");
    expect((await oriel.json("open", `${page}?2`)).title).toBe("mock");
    await oriel("network", "unroute");
    expect((await oriel.json("open", `${page}?3`)).title).toBe("real");
  });
});

describe("requests and HAR", () => {
  test("a token in a request's address is also masked in an action's reply and the console", async () => {
    const send = (origin) => `fetch('${origin}/pay?access_token=tok-123&n=1').catch(() => 0)`;
    await oriel.open(`<button onclick="window.sent = Promise.all([${send("")}, ${send(other.origin)}])">Pay</button>`);
    const clicked = JSON.stringify(await oriel.json("click", "button", "--settle", "20000"));
    await oriel.read("sent.then(() => 0)");
    for (const reply of [clicked, JSON.stringify(await oriel.json("console"))]) {
      expect(reply).toContain("GET /pay?access_token=••••&n=1 404");
      expect(reply).not.toContain("tok-123");
    }
  });

  const SECRETS = ["hunter2 & more", "hunter2+%26+more", "cookie-value", "bearer-value", "issued-token", "own-value"];
  const leaked = (text) => SECRETS.filter((secret) => text.includes(secret));

  async function logIn() {
    server.route(
      "/login",
      () =>
        new Response(null, { status: 303, headers: { location: "/home", "set-cookie": "sid=cookie-value; HttpOnly" } }),
    );
    server.route("/me", () => Response.json({ name: "Ann", access_token: "issued-token" }));
    server.route(
      "/home",
      `<h1>Home</h1><script>fetch("/me?q={a|b}", { headers: { Authorization: "Bearer bearer-value" } })</script>`,
    );
    const form = `<form method=post action=/login><input name=p type=password><button>Go</button></form>`;
    await oriel.open(form, "--headers", '{"X-Tenant":"own-value"}');
    await oriel("fill", "input", SECRETS[0]);
    await oriel("click", "button");
  }

  test("are listed, filtered and shown with credentials masked", async () => {
    await logIn();
    await oriel.read(textOf("/missing"));
    const find = async (...flags) => (await oriel.json("network", "requests", ...flags)).requests;
    const [login] = await find("--method", "post");
    expect(login).toMatchObject({ url: `${server.origin}/login`, status: 303, type: "document", tabId: "t1" });
    expect(await find("--status", "4xx", "--type", "fetch")).toMatchObject([{ url: `${server.origin}/missing` }]);
    const [me] = await find("--filter", "/me?");
    const shown = (await oriel("network", "request", login.id)) + (await oriel("network", "request", me.id));
    for (const text of ["> p=••••", "sid=••••; HttpOnly", "> Cookie: sid=••••", "Bearer ••••", '"name":"Ann"'])
      expect(shown).toContain(text);
    expect(leaked(shown + (await oriel("--json", "network", "request", me.id)))).toEqual([]);
    expect(leaked(await oriel("network", "request", me.id, "--reveal"))).toEqual(SECRETS.slice(2));
    await oriel("network", "requests", "--clear");
    expect(await find("--filter", "/me?")).toEqual([]);
  });

  test("the list is bounded, and keeps the newest within the budget", async () => {
    await oriel.open("Busy");
    await oriel.read(
      `(async () => { for (let n = 0; n < 20; n++) await fetch("/big" + n, { method: "POST", body: "x".repeat(2 ** 20) }).then((r) => r.text()); })()`,
    );
    const { stdout, stderr } = await oriel.run(["network", "requests", "--max-output", "300"]);
    expect(stdout).toMatch(/^… \d+ earlier requests.*\/big19 404 fetch \d+ ms$/s);
    expect(stderr).toContain("no longer kept");
  });

  test("a HAR passes the 1.2 schema, has bodies of pages since left, and no secret", async () => {
    const validate = new Ajv({ schemas: Object.values(harSchemas), format: "full", validateSchema: false }).getSchema(
      "har.json",
    );
    expect((await oriel.fails("network", "har", "stop", "none.har")).code).toBe("not_found");
    await oriel("network", "har", "start");
    await logIn();
    await oriel("network", "route", "/cut", "--abort");
    await oriel.read(textOf("/cut"));
    await oriel("open", other.page("Elsewhere"));
    expect((await oriel.fails("network", "har", "stop", oriel.cwd)).code).toBe("file_error");
    await oriel("network", "har", "stop", "out/login.har");

    const text = readFileSync(`${oriel.cwd}/out/login.har`, "utf8");
    const { log } = JSON.parse(text);
    expect([validate({ log }), validate.errors]).toEqual([true, null]);
    expect(leaked(text)).toEqual([]);
    expect(statSync(`${oriel.cwd}/out/login.har`).mode & 0o777).toBe(0o600);
    const entry = (path) => log.entries.find(({ request }) => request.url.includes(path));
    expect(entry("/login")).toMatchObject({
      request: { method: "POST", postData: { text: "p=••••" } },
      response: { status: 303, redirectURL: "/home", cookies: [{ name: "sid", value: "••••" }] },
    });
    expect(entry("/home").response.content.text).toContain("<h1>Home</h1>");
    expect(entry("/me?").request.queryString).toEqual([{ name: "q", value: "{a|b}" }]);
    expect(entry("/cut").response).toMatchObject({ status: 0, _error: "net::ERR_FAILED" });
    for (const { time, timings } of log.entries) {
      const phases = Object.entries(timings).filter(([name, ms]) => name !== "ssl" && ms > 0);
      expect(time).toBeCloseTo(phases.reduce((sum, [, ms]) => sum + ms, 0));
    }

    await oriel("network", "har", "start");
    await logIn();
    await oriel("network", "har", "stop", "plain.har", "--reveal");
    expect(leaked(readFileSync(`${oriel.cwd}/plain.har`, "utf8"))).toEqual(SECRETS.slice(1));
  });
});
