import { expect, test } from "bun:test";
import { utimesSync, writeFileSync } from "node:fs";
import { eventually, useOriel } from "../support/oriel.ts";
import { readImage } from "../support/pixels.ts";
import { html } from "../support/server.ts";

const oriel = useOriel();
const { server } = oriel;

test("one pass has the session's login, and leaves its tabs alone", async () => {
  await oriel.open("<title>Mine</title><script>document.cookie = 'user=ada'</script>");
  const url = server.page(
    (request) => `<title>Home</title><body style="background:#0f0">Hello ${request.headers.get("cookie")}`,
  );
  const data = await oriel.json(
    "verify",
    url,
    "--eval",
    "6 * 7",
    "--expect-text",
    "Hello user=ada",
    "--shot",
    "home.png",
  );
  expect(data).toMatchObject({
    pass: true,
    status: 200,
    title: "Home",
    result: 42,
    errors: [],
    path: `${oriel.cwd}/home.png`,
  });
  expect(readImage(data.path).at(600, 600)).toBe("#00ff00");
  expect((await oriel.json("tab")).tabs.map(({ title }) => title)).toEqual(["Mine"]);
});

test("an edited file is never stale, whatever the cache headers, the hash or a service worker say", async () => {
  let colour = "green";
  const headers = { "cache-control": "max-age=31536000, immutable" };
  const script = (body) => new Response(body, { headers: { ...headers, "content-type": "text/javascript" } });
  server.route("/app.js", () => script(`document.title = "${colour}"`));
  server.route("/worker.js", () =>
    script(
      `onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(new Response("<title>stale</title>"))`,
    ),
  );
  const url = server.page(() => html(`<script src="/app.js"></script>`, { headers }));
  await oriel("open", url);
  await oriel.read(
    "navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(() => 1)",
  );
  for (colour of ["red", "blue"]) {
    expect((await oriel.json("verify", `${url}#top`)).title).toBe(colour);
    writeFileSync(`${oriel.cwd}/site.css`, `body { color: ${colour} }`);
    utimesSync(`${oriel.cwd}/site.css`, 1, 1);
    writeFileSync(`${oriel.cwd}/site.html`, `<link rel="stylesheet" href="site.css"><body>`);
    const { result } = await oriel.json("verify", "site.html", "--eval", "getComputedStyle(document.body).color");
    expect(result).toBe(colour === "red" ? "rgb(255, 0, 0)" : "rgb(0, 0, 255)");
  }
  await oriel("close");
});

test("a pass leaves nothing running or stored for the next", async () => {
  const url = server.page(
    "<script>sessionStorage.visits = +(sessionStorage.visits ?? 0) + 1; onpagehide = () => navigator.sendBeacon('/left')</script>",
  );
  for (const round of [1, 2]) {
    expect((await oriel.json("verify", url, "--eval", "sessionStorage.visits")).result).toBe("1");
    await eventually(() => server.hits("/left").length === round);
  }
});

test("an error status, an uncaught error, a missing text and a throwing script each fail it", async () => {
  const misses = async (page, ...args) => {
    const { exitCode, code, data } = await oriel.fails("verify", server.page(page), ...args);
    expect([exitCode, code, data.pass]).toEqual([1, "check_failed", false]);
    return [...data.misses, ...data.errors].join("\n");
  };
  expect(await misses(() => html("Oops", { status: 500 }))).toBe("the page's status is 500");
  expect(await misses("<script>Promise.reject(new Error('boom'))</script>")).toContain("Error: boom");
  expect(await misses("<p>Goodbye</p>", "--expect-text", "Hello", "--timeout", "2000")).toContain(
    'the page says "Goodbye"',
  );
  expect(await misses("<p>Fine</p>", "--eval", "nothing.here")).toContain("--eval threw ReferenceError");
});

test("what the load's timers, frames and requests go on to do is part of the pass", async () => {
  const broken = server.page(() => html("Oops", { status: 500 }));
  for (const [script, miss] of [
    ["setTimeout(() => null.x, 200)", "1 uncaught error"],
    ["onload = () => requestAnimationFrame(() => requestAnimationFrame(() => null.x))", "1 uncaught error"],
    [`setTimeout(() => fetch("${broken}").then((reply) => reply.json()), 100)`, "1 uncaught error"],
    [`setTimeout(() => (location = "${broken}"), 100)`, "the page's status is 500"],
  ])
    expect((await oriel.fails("verify", server.page(`<script>${script}</script>`))).data.misses).toEqual([miss]);
  const endless = "(function tick() { setTimeout(tick, 10); requestAnimationFrame(() => {}) })()";
  expect((await oriel.json("verify", server.page(`<script>${endless}</script>`))).events).toEqual([]);
});

test("another failed request is listed, and does not fail it", async () => {
  expect(await oriel("verify", server.page("<script src='/gone.js'></script>"))).toMatch(
    /^pass .*\nGET \/gone.js 404$/,
  );
});

test("a dialog or an answer with no page is an error, and the next pass works", async () => {
  expect((await oriel.fails("verify", server.page("<script>confirm('Sure?')</script>"))).error).toContain(
    'confirm dialog "Sure?"',
  );
  expect(
    (
      await oriel.fails(
        "verify",
        server.page(() => new Response(null, { status: 204 })),
      )
    ).code,
  ).toBe("navigation_failed");
  const titles = ["One", "Two", "Three"];
  const passes = await Promise.all(titles.map((title) => oriel.json("verify", server.page(`<title>${title}</title>`))));
  expect(passes.map(({ title }) => title)).toEqual(titles);
});

test("each width has its own picture and baseline", async () => {
  const page = (css) => server.page(`<style>@media (max-width: 500px) { ${css} }</style><h1>Shop</h1>`);
  const widths = ["--widths", "375,1000"];
  const reply = await oriel("verify", page(""), "--shot", "shop.png", ...widths);
  expect(reply.match(/shop-\d+\.png/g)).toEqual(["shop-375.png", "shop-1000.png"]);
  expect(readImage(oriel.cwd, "shop-375.png").width).toBe(375);
  const { data } = await oriel.fails(
    "verify",
    page("h1 { color: red }"),
    "--baseline",
    "shop.png",
    "--min-match",
    "100",
    ...widths,
  );
  expect(data.widths.map(({ matchPercent }) => matchPercent === 100)).toEqual([false, true]);
  expect(data.causes[0].selector).toBe("h1");
  expect((await oriel.fails("verify", page(""), "--baseline", "shop.png", "--shot", "shop.png", ...widths)).code).toBe(
    "usage",
  );
});

test("overflow at one of the widths fails it, and is named", async () => {
  const { error } = await oriel.fails(
    "verify",
    server.page('<div id="wide" style="width:600px">Wide</div>'),
    "--widths",
    "375,1000",
  );
  expect(error).toMatch(/^at 375 px, the page is 233 px too wide\.\n.*#wide sticks out.*1000: fits$/s);
});

test("a slow background image is in the picture", async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg"><rect width="100%" height="100%" fill="#00f"/></svg>';
  server.route(
    "/slow.svg",
    async () => (await Bun.sleep(600)) ?? new Response(svg, { headers: { "content-type": "image/svg+xml" } }),
  );
  const { path } = await oriel.json(
    "verify",
    server.page('<p style="height:300px;background:url(/slow.svg)">'),
    "--shot",
    "slow.png",
  );
  expect(readImage(path).at(100, 100)).toBe("#0000ff");
});
