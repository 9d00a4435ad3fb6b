import { describe, expect, test } from "bun:test";
import { encode } from "gpt-tokenizer";
import { PNG } from "pngjs";
import { NEWEST, OLDEST, useMcp } from "../support/mcp.ts";
import { BINARY, eventually, refOf, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { connect, listen } = useMcp(oriel);
const { server } = oriel;
const counter = server.page(`<title>Counter</title><body style="background:#0f0">
  <button onclick="fetch('/clicked', {method: 'POST'}); this.textContent = 'Added'">Add</button>`);
server.route("/clicked", "");
const sessions = async () => (await oriel.json("daemon", "status")).sessions ?? [];
const sessionIn = (reply) => /started session (\S+)/.exec(reply)[1];

describe.each([
  ["stdio", OLDEST],
  ["stdio", NEWEST],
  ["http", OLDEST],
  ["http", NEWEST],
])("over %s, on revision %s", (transport, revision) => {
  test("drives a page, shows it, reports progress, cancels, and closes its session", async () => {
    const http = transport === "http" ? await listen() : undefined;
    const { client, ok, call } = await connect({ revision, http });
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("click");

    const page = await ok("open", { url: counter });
    const clicks = server.hits("/clicked").length;
    expect(await ok("click", { target: refOf(page, 'button "Add"') })).toContain("Added");
    expect(server.hits("/clicked")).toHaveLength(clicks + 1);

    const [image] = (await call("screenshot")).images;
    const { width, data } = PNG.sync.read(Buffer.from(image.data, "base64"));
    expect([image.mimeType, width, ...data.subarray(-4)]).toEqual(["image/png", 1280, 0, 255, 0, 255]);

    // An endless script holds the tab, so the next call is answered only if the cancellation reached the daemon.
    const stop = new AbortController();
    const reports = [];
    const onprogress = (report) => reports.push(report) && stop.abort();
    const endless = call(
      "eval",
      { js: "new Promise(() => {})", timeout: 600_000 },
      { signal: stop.signal, onprogress },
    );
    await expect(endless).rejects.toThrow();
    expect(reports[0]).toMatchObject({ progress: 1, message: "eval: waiting for 1 s" });
    expect(await ok("eval", { js: "document.title" })).toBe("Counter");

    expect(await sessions()).toContain(sessionIn(page));
    await client.close();
    if (http) expect(await http.stop()).toBe(0);
    expect(await sessions()).not.toContain(sessionIn(page));
  });
});

describe("the tool list", () => {
  test("costs at most 2,000 tokens, with the instructions, and has true hints", async () => {
    const { client } = await connect();
    const { tools } = await client.listTools();
    expect(encode(JSON.stringify(tools) + client.getInstructions()).length).toBeLessThanOrEqual(2000);
    const readOnly = tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);
    expect(readOnly).toContain("snapshot");
    for (const name of ["open", "click", "eval", "screenshot", "wait", "oriel"]) expect(readOnly).not.toContain(name);
  });

  test("--tools adds groups, and none has what is out of reach", async () => {
    const namesWith = async (groups) =>
      (await (await connect({ args: ["--tools", groups] })).client.listTools()).tools.map(({ name }) => name);
    expect(await namesWith("webmcp")).toEqual(expect.arrayContaining(["open", "webmcp_invoke", "oriel"]));
    const all = await namesWith("all");
    expect(all).toEqual(expect.arrayContaining(["hover", "tab_new", "batch"]));
    expect(all.filter((name) => /^(daemon|mcp|chat|run|install|upgrade|connect|get_cdp)/.test(name))).toEqual([]);
    for (const name of all) expect(name).toMatch(/^[\w-]{1,64}$/);
    expect((await oriel.run(["mcp", "--tools", "verfy"])).stderr).toContain("verify");
  });
});

test("errors say what to do, and the one tool reaches the other commands and their help", async () => {
  const { ok, call, line } = await connect();
  await ok("open", { url: counter, session: null });
  expect(await call("click", { targt: "@e1" })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/Did you mean target/),
  });
  expect(await call("clik", {})).toMatchObject({ isError: true, text: expect.stringMatching(/Did you mean click/) });
  expect(await call("click", { target: "@e9999" })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/unknown_ref.*snapshot/),
  });
  expect(await call("snapshot", { userAgent: "x" })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/only reads/),
  });
  expect(await line("oriel get title")).toBe("Counter");
  expect(JSON.parse(await line("get title --json")).data).toEqual({ title: "Counter" });
  expect(await line("help scroll")).toContain("oriel scroll down");
  expect(await line("help")).toContain("scroll");
  expect(await line("help")).not.toContain("daemon stop");
  expect(await line("get 'title")).toContain("quotes do not pair up");
  expect(await line(`eval '"$(id); $HOME"'`)).toBe("$(id); $HOME");
  expect((await call("oriel", { command: "batch 'get title' screenshot" })).images).toHaveLength(1);
});

test("a number or a switch may come as text, a list as its one item, and text as a number", async () => {
  const { ok, call, line } = await connect();
  await ok("open", { url: server.page("<input><select><option>S<option>M</select>") });
  await ok("fill", { target: "input", text: 42, timeout: "5000", quiet: "true" });
  await ok("select", { target: "select", values: "M" });
  expect([await line("get value input"), await line("get value select")]).toEqual(["42", "M"]);
  expect((await call("click", { target: "input", timeout: "soon" })).text).toContain(
    'timeout takes a number, not "soon"',
  );
});

test("with no display, handoff gives the address to pass on", async () => {
  const { call } = await connect({ env: { DISPLAY: "", WAYLAND_DISPLAY: "" } });
  expect((await call("handoff", { timeout: 10_000 })).text).toMatch(/^error no_viewer: .* http:\S+token=/);
});

test("a tall image is at most 2,000 px inline, and whole on disk", async () => {
  const { ok, call } = await connect();
  await ok("open", { url: server.page(`<body style="margin:0;height:5000px;background:linear-gradient(red,blue)">`) });
  const { text, images } = await call("screenshot", { full: true, path: "tall.png" });
  expect(await new Bun.Image(Buffer.from(images[0].data, "base64")).metadata()).toMatchObject({ height: 2000 });
  expect(await new Bun.Image(`${oriel.cwd}/tall.png`).metadata()).toMatchObject({ width: 1280, height: 5000 });
  expect(text).toContain("1280×5000");
});

test("stdout has nothing but protocol, and closing stdin ends the server and its session", async () => {
  const child = Bun.spawn([BINARY, "mcp", "--json"], {
    cwd: oriel.cwd,
    env: oriel.env,
    stdin: "pipe",
    stderr: "ignore",
  });
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "test", version: "1" };
  send({ id: 1, method: "initialize", params: { protocolVersion: OLDEST, capabilities: {}, clientInfo } });
  child.stdin.write("not JSON\n");
  send({ id: 2, method: "tools/call", params: { name: "open", arguments: { url: counter } } });
  let printed = "";
  for await (const chunk of child.stdout) {
    printed += Buffer.from(chunk);
    if (printed.includes("started session")) child.stdin.end();
  }
  const messages = printed.trimEnd().split("\n").map(JSON.parse);
  expect(messages.map(({ jsonrpc, id }) => `${jsonrpc} ${id}`)).toEqual(["2.0 1", "2.0 2"]);
  expect(await child.exited).toBe(0);
  expect(await sessions()).not.toContain(sessionIn(messages[1].result.content[0].text));
});

test("servers do not share a tab, a killed one's session ends, and a named one stays", async () => {
  const [first, second, named] = await Promise.all([connect(), connect(), connect({ args: ["--session", "kept"] })]);
  const own = sessionIn(await first.ok("open", { url: counter }));
  expect(await second.line("get url")).toStartWith("about:blank");
  process.kill(first.transport.pid, "SIGKILL");
  await eventually(async () => !(await sessions()).includes(own));

  await named.ok("open", { url: counter });
  await named.client.close();
  expect(await oriel("get", "title", "--session", "kept")).toBe("Counter");
});

test("HTTP needs the token, and a loopback Host and Origin", async () => {
  const token = "a-token-of-my-own-choice";
  const { url } = await listen([], { ORIEL_MCP_TOKEN: token });
  const statusWith = async (headers) => {
    const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
    return (await fetch(url, { method: "POST", headers: { ...usual, ...headers }, body })).status;
  };
  const authorization = `Bearer ${token}`;
  expect(await statusWith({ authorization })).toBe(200);
  expect(await statusWith({})).toBe(401);
  expect(await statusWith({ authorization: "Bearer another" })).toBe(401);
  expect(await statusWith({ authorization, origin: "https://shop.example" })).toBe(403);
  expect(await statusWith({ authorization, host: "shop.example" })).toBe(403);
  expect(await oriel.run(["mcp", "--http", new URL(url).port])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/another port/),
  });
});

test("mcp config prints an entry that starts the server with the same flags", async () => {
  const flags = ["--tools", "webmcp,verify", "--allowed-domains", "127.0.0.1,a.example", "--no-webmcp"];
  const { command, args } = JSON.parse(await oriel("mcp", "config", "cursor", ...flags)).mcpServers.oriel;
  expect(command).toBe(BINARY);
  expect(Bun.TOML.parse(await oriel("mcp", "config", "codex", ...flags)).mcp_servers.oriel.args).toEqual(args);
  const { call } = await connect({ args: args.slice(1) });
  expect((await call("webmcp_list")).text).toContain("--no-webmcp");
});
