import { afterEach, describe, expect, test } from "bun:test";
import { connect } from "node:net";
import { BINARY, eventually, useOriel } from "../support/oriel.ts";
import { usePerson } from "../support/person.ts";

const oriel = useOriel();
const { show, visit, until } = usePerson(oriel);
afterEach(() => oriel("hide"));

const LOGIN = `<title>Sign in</title><form onsubmit="event.preventDefault(); signIn()">
  <input id=user aria-label=User> <input id=word type=password aria-label=Password> <button>Go</button></form>
  <p id=out>Signed out</p><div style="height:3000px"></div>
  <script>
    window.born = Math.random();
    async function signIn() {
      await fetch("/login", { method: "POST", body: new URLSearchParams({ word: word.value }) });
      out.textContent = "Welcome " + user.value + ", whose password is " + word.value;
    }
  </script>`;
oriel.server.route("/login", "ok");

describe("handoff", () => {
  test("a person finishes the very same page, and the agent is told what changed", async () => {
    await oriel.open(LOGIN);
    await oriel("fill", "#user", "ada");
    const born = await oriel.read("born");
    const { url } = await oriel.json("show");
    const waiting = oriel("handoff", "Please sign in");
    const person = await visit(url);
    await person.reads("#message", "Please sign in");

    const refused = await oriel.fails("fill", "#user", "eve");
    expect(refused).toMatchObject({ code: "held_by_person", error: expect.stringContaining("Please sign in") });
    for (const command of [["reload"], ["tab", "close"], ["ask", "And?"]])
      expect((await oriel.fails(...command)).code).toBe("held_by_person");

    await person.click("#word");
    await person.viewer.keyboard.type("correct horse&9\n");
    await until("out.textContent.startsWith('Welcome')", true);
    await person.viewer.click("#done");
    const reply = await waiting;
    expect(reply).toContain("POST /login 200");
    expect(reply).toContain("Welcome ada, whose password is ••••");
    expect(reply + (await oriel("snapshot"))).not.toContain("horse");
    expect(await oriel.read("[user.value, word.value]")).toEqual(["ada", "••••"]);
    expect(await oriel.read("word.value", "--reveal")).toBe("correct horse&9");
    expect(oriel.server.hits("/login")[0].body).toBe("word=correct+horse%269");
    expect(await oriel.read("[born, innerWidth, innerHeight, devicePixelRatio]")).toEqual([born, 1280, 720, 1]);
    await oriel("fill", "#user", "mine again");
  });

  test("only the whole password is masked, and no word that it began with, though Done overtakes its keys", async () => {
    await oriel.open(`${LOGIN}<p>Monday is a weekday<script>
      word.onkeydown = ({ key }) => { for (const end = Date.now() + 1500; key === "-" && Date.now() < end; ); }</script>`);
    const person = await show();
    await person.click("#word");
    await person.viewer.keyboard.type("Monday-77");
    await person.viewer.click("#done");
    await person.reads("#rest", "Back with the agent");
    expect(await oriel("get", "text", "body")).toContain("Monday is a weekday");
    await oriel("click", "button");
    expect(await oriel("get", "text", "#out")).toEndWith("password is ••••");
  });

  test("what was typed is in no request body or HAR: a PIN, a hidden field, or each step of a rated password", async () => {
    oriel.server.route("/rate", "ok");
    await oriel.open(`<input type=password id=a><input type=password id=b oninput="post({ guess: value })"><p id=host></p>
      <button onclick="post({ x: a.value, y: inner.value })">Go</button>
      <script>post = (body) => fetch("/rate", { method: "POST", body: JSON.stringify(body) })</script>`);
    await oriel("network", "har", "start");
    const person = await show();
    await oriel.read(`void (inner = host.attachShadow({ mode: "closed" }).appendChild(a.cloneNode()))`);
    await person.click("#a");
    for (const text of ["7319", "zebra-crossing"]) {
      await person.viewer.keyboard.type(text);
      await person.viewer.keyboard.press("Tab");
    }
    await person.viewer.keyboard.type("hidden-away");
    await person.click("button");
    await eventually(() => oriel.server.hits("/rate").some(({ body }) => body === '{"x":"7319","y":"hidden-away"}'));
    await eventually(
      async () => (await oriel("network", "requests")).split("/rate").length > oriel.server.hits("/rate").length,
    );
    await oriel("network", "har", "stop", "typed.har");
    const { entries } = (await Bun.file(`${oriel.cwd}/typed.har`).json()).log;
    const bodies = entries.map(({ request }) => request.postData?.text).filter(Boolean);
    expect(bodies).toContain('{"x":"••••","y":"••••"}');
    expect(bodies.join()).not.toMatch(/zeb|7319|hidden/);
  });

  test("two secret fields in a shadow root are both masked", async () => {
    await oriel.open(`<p id=host><template shadowrootmode=open><input type=password><input type=password></template></p>
      <script>values = () => [...host.shadowRoot.children].map(({ value }) => value)</script>`);
    const person = await show();
    await person.click("#host", 0.05);
    await person.viewer.keyboard.type("first-word");
    await person.viewer.keyboard.press("Tab");
    await person.viewer.keyboard.type("second-word");
    await until("values().map(({ length }) => length)", [10, 11]);
    expect(await oriel.read("values()")).toEqual(["••••", "••••"]);
  });

  test("a popup that the agent opened is where the person starts", async () => {
    const popup = oriel.server.page(`<body bgcolor=lime style="height:100vh" onclick="window.close()">`);
    await oriel.open(`<body bgcolor=blue><button onclick="window.open('${popup}')">Sign in</button>`);
    await oriel("click", "button");
    const person = await show();
    await person.sees(200, 200, "0,255,0");
    await person.clickAt(200, 200);
    await person.sees(200, 200, "0,0,255");
    expect(await oriel("find", "Sign in")).toContain("button");
    expect((await oriel.fails("find", "text", "Sign in", "click")).code).toBe("held_by_person");
  });

  test("closing the window is a cancel", async () => {
    await oriel.open(LOGIN);
    const person = await show();
    const waiting = oriel.fails("handoff", "Look");
    await person.reads("#message", "Look");
    await person.viewer.close();
    expect(await waiting).toMatchObject({ code: "window_closed", exitCode: 1 });
    expect(await oriel.read("innerWidth")).toBe(1280);
  });

  test("a wait that runs out hides the tab", async () => {
    await oriel.open(LOGIN);
    const person = await show();
    expect((await oriel.fails("handoff", "Look", "--timeout", "700")).error).toContain("nobody answered");
    await person.reads("#rest", "Back with the agent");
    await oriel("fill", "#user", "mine again");
  });

  test("ask gets a line, in the viewer that was left open; markup stays text", async () => {
    const markup = `<img src=x onerror="window.hacked=1"></script><b>bold</b>`;
    await oriel.open(`<title>${Bun.escapeHTML(markup)}</title>`);
    const person = await show();
    await oriel("hide");
    await person.reads("#rest", "Back with the agent");
    const waiting = oriel.json("ask", markup);
    await person.reads("#message", markup);
    await eventually(async () => (await person.viewer.title()) === markup);
    expect(await person.viewer.evaluate("[window.hacked, document.images.length]")).toEqual([null, 0]);
    await person.viewer.keyboard.type("the blue one\n");
    expect((await waiting).answer).toBe("the blue one");
  });

  test("with no display, the address is printed while the command waits", async () => {
    await oriel.open(LOGIN);
    const child = Bun.spawn([BINARY, "handoff", "Look", "--print-url"], { ...oriel, stderr: "pipe" });
    const { value } = await child.stderr.getReader().read();
    const person = await visit(/http\S+/.exec(Buffer.from(value).toString())[0]);
    await person.viewer.click("#done");
    expect(await child.stdout.text()).toContain("the person has finished");
  });
});

describe("the gate", () => {
  /** The status line of a raw request, as `fetch` will not send these headers. */
  function status(url, headers = {}) {
    const { host, port, pathname, search } = new URL(url);
    const lines = Object.entries({ Host: host, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
    const socket = connect(Number(port), "127.0.0.1");
    socket.write(`GET ${pathname}${search} HTTP/1.1\r\n${lines.join("")}\r\n`);
    return new Promise((resolve) => {
      socket.once("data", (data) => resolve(Number(String(data).split(" ")[1])));
      socket.once("error", (error) => resolve(error.code));
    }).finally(() => socket.destroy());
  }
  const UPGRADE = {
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": Buffer.alloc(16).toBase64(),
  };

  test("refuses no token, a used token, and a foreign Origin or Host", async () => {
    await oriel.open(LOGIN);
    const { url } = await oriel.json("show", "--print-url");
    const { origin, port } = new URL(url);
    for (const path of ["/", "/oriel", "/oriel?token=", "/oriel?token=abc", "/socket"])
      expect(await status(origin + path)).toBe(403);
    expect(await status(url, { Host: `rebound.test:${port}` })).toBe(403);
    expect(await status(url, { Origin: oriel.server.origin })).toBe(403);

    const page = await fetch(url);
    expect(page.headers.get("set-cookie")).toBeNull();
    const secret = /start\("(\w+)"\)/.exec(await page.text())[1];
    expect(await status(url)).toBe(403);

    const socket = (headers) => status(`${origin}/socket`, { ...UPGRADE, ...headers });
    const good = { Origin: origin, "Sec-WebSocket-Protocol": secret };
    expect(await socket({ Origin: origin })).toBe(403);
    expect(await socket({ "Sec-WebSocket-Protocol": secret })).toBe(403);
    expect(await socket({ ...good, Origin: oriel.server.origin })).toBe(403);
    expect(await socket({ ...good, Host: "rebound.test", Origin: "http://rebound.test" })).toBe(403);
    expect(await socket({ ...good, "Sec-WebSocket-Protocol": new URL(url).searchParams.get("token") })).toBe(403);
    expect(await socket(good)).toBe(101);
  });

  test("the server is up only while it is needed", async () => {
    const { url } = await oriel.json("show", "--print-url");
    await oriel("hide");
    await eventually(async () => (await status(url)) === "ECONNREFUSED");
  });

  test("a viewer that draws nothing is sent two frames, and then only the newest", async () => {
    await oriel.open(`<script>let n = 0; (function tick() {
      document.documentElement.style.background = "hsl(" + ++n * 7 + " 90% 50%)"; requestAnimationFrame(tick) })()</script>`);
    const { url } = await oriel.json("show", "--print-url");
    const { origin, host } = new URL(url);
    const secret = /start\("(\w+)"\)/.exec(await (await fetch(url)).text())[1];
    const socket = new WebSocket(`ws://${host}/socket`, { protocols: [secret], headers: { Origin: origin } });
    let frames = 0;
    socket.onmessage = ({ data }) => typeof data === "string" || frames++;
    socket.onopen = () => socket.send(JSON.stringify({ type: "size", width: 400, height: 300, pixelRatio: 1 }));
    const afterManyFrames = async () => until(`n > ${(await oriel.read("n")) + 20}`, true);
    await eventually(() => frames === 2);
    await afterManyFrames();
    expect(frames).toBe(2);
    socket.send("not JSON");
    socket.send(JSON.stringify({ type: "drawn" }));
    await afterManyFrames();
    expect(frames).toBe(3);
    // Once it draws again, the stream goes on.
    await eventually(() => {
      socket.send(JSON.stringify({ type: "drawn" }));
      return frames > 30;
    });
    socket.close();
  });
});
