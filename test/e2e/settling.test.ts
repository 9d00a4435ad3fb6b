import { expect, test } from "bun:test";
import { unnumbered, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;
const never = () => new Promise(() => {});
const reportOf = async (...args) =>
  unnumbered(await oriel(...args))
    .split("\n")
    .slice(1);

test("suggestions 300 ms after typing, and the request behind them, are in the reply", async () => {
  server.route("/suggest", async () => {
    await Bun.sleep(150);
    return Response.json(["Oslo", "Osaka"]);
  });
  await oriel.open(`<input id=city oninput="clearTimeout(window.timer); timer = setTimeout(suggest, 300)"><ul id=list></ul><script>
    const suggest = async () => { const names = await (await fetch("/suggest")).json(); await new Promise((done) => setTimeout(done, 50));
      list.innerHTML = names.map((name) => "<li>" + name).join("") }</script>`);
  expect(await reportOf("type", "#city", "Os")).toEqual(["GET /suggest 200", "+ - Oslo", "+ - Osaka"]);
});

test("a clock, polling, an event stream, an endless image and a hash are not waited for", async () => {
  server.route("/poll", async () => {
    await Bun.sleep(120);
    return new Response("{}");
  });
  server.route("/endless.png", never);
  server.route(
    "/stream",
    () =>
      new Response(
        async function* () {
          yield "data: 1\n\n";
          await never();
        },
        { headers: { "content-type": "text/event-stream" } },
      ),
  );
  const opened = await oriel.open(
    `<img src=/endless.png><a id=hash href=#part onclick="new EventSource('/stream'); new Image().src = '/endless.png?2'; setTimeout(() => done.textContent = 'Done', 200)">Go</a>
    <p id=done>Idle</p><script>(function tick() { window.ticks = (window.ticks ?? 0) + 1; setTimeout(tick, 20) })(); (function frame() { requestAnimationFrame(frame) })();
    setInterval(() => fetch("/poll?" + Date.now()), 40)</script>`,
    "--settle",
    "20000",
  );
  expect(opened).not.toContain("still going on");
  const report = await reportOf("click", "#hash", "--settle", "20000", "--timeout", "30000");
  expect(report).toEqual([expect.stringMatching(/^navigated to .*#part$/), "~ Idle → Done"]);
});

test("work past the cap is named, and wait then shows its result", async () => {
  const { promise, resolve } = Promise.withResolvers();
  server.route("/slow", () => promise);
  await oriel.open(
    `<button onclick="fetch('/slow', { method: 'POST' }).then(() => out.textContent = 'Saved')">Save</button><p id=out>Draft</p>`,
  );
  expect(await reportOf("click", "button", "--settle", "600")).toEqual(["still going on: POST /slow"]);
  resolve(new Response("ok"));
  expect(await oriel("wait", "--text", "saved")).toBe('"saved" is there\n~ Draft → Saved');
});

test("the page's timers are its own again after an action", async () => {
  await oriel.open(
    "<button>Go</button><script>window.before = [setTimeout, requestAnimationFrame]; window.names = Object.keys(window).length + 1</script>",
  );
  await oriel("click", "button");
  expect(
    await oriel.read(
      "[before[0] === setTimeout, before[1] === requestAnimationFrame, Object.keys(window).length - names]",
    ),
  ).toEqual([true, true, 0]);
});

test("a click that navigates shows the new page, and a slow one says that it is still loading", async () => {
  const next = server.page("<title>Next</title><h1>Arrived</h1>");
  server.route("/hangs", never);
  await oriel.open(`<form action="${next}"><input id=q name=q></form>`);
  await oriel("fill", "#q", "tea");
  expect(await reportOf("press", "Enter")).toEqual([`navigated to "Next" ${next}?q=tea 200`, "# Arrived"]);
  await oriel.open("<a href=/hangs>Slow</a>");
  expect(await reportOf("click", "a", "--settle", "600")).toEqual([
    `still going on: loading ${server.origin}/hangs (oriel wait --load load)`,
  ]);
  expect(await oriel("open", next)).toContain("# Arrived");
});

test("every wait ends when its condition holds", async () => {
  const later = (js) => oriel("eval", `setTimeout(() => { ${js} }, 200)`);
  await oriel.open("<p id=spinner>Loading</p><p class=row hidden>One</p><p class=row hidden>Two</p>");
  await later("spinner.hidden = true");
  await oriel("wait", "#spinner", "--state", "hidden");
  expect(await oriel.read("spinner.hidden")).toBe(true);
  await oriel("wait", ".row", "--state", "attached");
  await later("for (const row of document.querySelectorAll('.row')) row.hidden = false; spinner.remove()");
  await oriel("wait", ".row");
  await oriel("wait", "#spinner", "--state", "detached");
  await later("window.app = { ready: 7 }");
  expect((await oriel.json("wait", "--fn", "app.ready")).result).toBe(7);
  await later(`location = "${server.route("/dashboard", "<h1>Home</h1>")}?from=login"`);
  expect(await oriel("wait", "--url", "**/dashboard")).toContain("# Home");
  await oriel("wait", "--load", "networkidle");
  expect(await oriel("wait", "600", "--timeout", "300")).toBe("waited 600 ms");
});

test("a timeout says what was seen last", async () => {
  await oriel.open("<p id=state>Order pending</p>");
  const seen = async (...args) => {
    const { code, error } = await oriel.fails("wait", ...args, "--timeout", "700");
    expect(code).toBe("timeout");
    return error;
  };
  expect(await seen("--text", "Order placed")).toContain("Order pending");
  expect(await seen("#state", "--state", "hidden")).toContain("is visible");
  expect(await seen("--url", "**/done")).toContain(server.origin);
  expect(await seen("--fn", "state.childElementCount")).toContain("it was 0");
  expect((await oriel.fails("wait", "--fn", "1 +")).code).toBe("eval_error");
  expect((await oriel.fails("wait")).exitCode).toBe(2);
});

test("an action waits for the rest of a document that is still arriving", async () => {
  const halves = server.page(
    () =>
      new Response(
        async function* () {
          yield `<!doctype html><button>Go</button>${" ".repeat(2000)}`;
          await Bun.sleep(700);
          yield "<button>Go</button>";
        },
        { headers: { "content-type": "text/html" } },
      ),
  );
  await oriel.open(`<a href="${halves}">On</a>`);
  await oriel("click", "a", "--settle", "0", "-q");
  expect(await oriel.fails("click", "text=Go")).toMatchObject({ code: "ambiguous" });
});

test("a field on a page that arrives while it is waited for is still read back", async () => {
  const next = server.page(`<input id=late oninput="value = ''">`);
  await oriel.open(`<script>setTimeout(() => { location = "${next}" }, 900)</script>`);
  expect(await oriel.fails("fill", "#late", "tea")).toMatchObject({ code: "no_effect" });
});

test("so is one on a page that arrives in the middle of a search, which a busy frame holds up", async () => {
  const next = server.page(`<input id=late oninput="value = ''">`);
  const busy = server.page(
    "<script>onmessage = () => { for (const end = Date.now() + 3000; Date.now() < end; ); }</script>",
  );
  await oriel.open(`<iframe src="${server.crossSite(busy)}"></iframe>`);
  await oriel("wait", "--load", "load");
  await oriel.read(
    `frames[0].postMessage(0, "*"); void setTimeout(() => { location = "${next}" }, 500)`,
    "--settle",
    "0",
  );
  expect(await oriel.fails("fill", "#late", "tea")).toMatchObject({ code: "no_effect" });
});

test("the answer to a confirm reports the page that it leads to", async () => {
  const next = server.page("<h1>Deleted</h1>");
  await oriel.open(
    `<form method=post action="${next}"><button onclick="return confirm('Sure?')">Delete</button></form>`,
  );
  await oriel("click", "button");
  expect(await reportOf("dialog", "accept")).toEqual([`navigated to ${next} 200`, "# Deleted"]);
});

test.each([false, true])(
  "the answer to a confirm waits for the timer that it starts (in a frame: %p)",
  async (isFramed) => {
    const page = server.page(
      `<button onclick="if (confirm('Sure?')) setTimeout(() => this.after('Erased'), 300)">Erase</button>`,
    );
    await oriel("open", isFramed ? server.page(`<iframe src="${page}"></iframe>`) : page);
    await oriel("click", "button");
    expect((await reportOf("dialog", "accept")).join()).toContain("Erased");
  },
);

test("a wait tells of the page that a slow click led to, once and with its status", async () => {
  const { promise: answer, resolve } = Promise.withResolvers();
  server.route("/late", () => answer);
  await oriel.open("<a href=/late>Slow</a>");
  await oriel("click", "a", "--settle", "100");
  resolve(new Response("<title>Oops</title>Broken", { status: 500, headers: { "content-type": "text/html" } }));
  expect(await reportOf("wait", "--text", "Broken")).toEqual([
    `navigated to "Oops" ${server.origin}/late 500`,
    "Broken",
  ]);
  expect(await reportOf("wait", "--load", "load")).toEqual([]);
});

test("a fade that a script draws frame by frame is waited for, and an endless one is not", async () => {
  await oriel.open(`<p id=note>Notice</p><button id=shut>Shut</button><button id=spin>Spin</button><script>
    const loop = (step) => { const start = performance.now(); const next = () => { if (step(performance.now() - start)) requestAnimationFrame(next) }; next() };
    shut.onclick = () => loop((ms) => { note.style.opacity = 1 - ms / 900; return !(note.hidden = ms > 300) });
    spin.onclick = () => loop((ms) => (shut.style.rotate = ms + "deg"));</script>`);
  expect(await reportOf("click", "#shut")).toEqual(["- Notice"]);
  expect(await reportOf("click", "#spin")).toEqual([]);
});

test("the change inside a view transition is in the reply", async () => {
  await oriel.open(
    `<button onclick="document.startViewTransition(() => { step.textContent = 'Two' })">Next</button><p id=step>One</p>`,
  );
  expect(await reportOf("click", "button")).toEqual(["~ One → Two"]);
});

test("a frame that may run no scripts is not waited for", async () => {
  await oriel.open(`<iframe sandbox srcdoc="<input id=q><details><summary>More</summary>Inside</details>"></iframe>`);
  expect(await reportOf("fill", "#q", "tea")).toEqual([]);
  expect((await reportOf("click", "summary")).join()).toMatch(/^~ .*expanded.*Inside$/);
});

test("a load waits for a page that is blank, a bare shell, or says that it is loading", async () => {
  server.route("/app.js", () => new Response(""));
  const draw = `<script>setTimeout(() => { app.outerHTML = "<p>3 orders</p>" }, 300)</script>`;
  for (const placeholder of [
    "<div id=app></div>",
    "<div id=app>Shop</div><script src=/app.js></script>",
    "<a href=#>Home</a><h1 id=app>Fetching your orders…</h1>",
    "<a href=#>Home</a><p id=app>Loading</p>",
    "<a href=#>Home</a><progress id=app></progress>",
  ])
    expect(await oriel.open(placeholder + draw, "--settle", "20000")).toEndWith("\n3 orders");
  await oriel.open(`<a href="${server.page(`<p id=app>Loading...</p>${draw}`)}">Orders</a>`);
  expect(await oriel("click", "a", "--settle", "9000")).toEndWith("\n3 orders");
});

test("a placeholder that stays is given up on, though a clock ticks beside it", async () => {
  const clock = `<p>Loading…</p><p id=time>0</p><script>setInterval(() => time.textContent++, 50)</script>`;
  expect(await oriel.open(clock, "--settle", "20000")).toMatch(/ 200\nLoading…\n\d+$/);
});

test("half a page is not passed off as the whole", async () => {
  server.route("/stuck.js", never);
  const half = server.page("<p>Top</p><script src=/stuck.js></script><p>Bottom</p>");
  await oriel.open(`<a href="${half}">On</a>`);
  expect(await reportOf("click", "a")).toContain(`still going on: loading ${half} (oriel wait --load load)`);
});
