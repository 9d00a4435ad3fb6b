import { expect, test } from "bun:test";
import { eventually, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;

const tool = (name, execute, more = "") =>
  `<script>document.modelContext.registerTool({ name: "${name}", description: "Does ${name}", execute: ${execute}, ${more} })</script>`;
const SCHEMA = `inputSchema: { type: "object", properties: { item: { type: "string" }, count: { type: "integer" } }, required: ["item"] }`;
const cart = `<p id="cart">Empty</p>${tool("add", `async ({ item }) => { cart.textContent = "Has " + item; return { added: item } }`, SCHEMA)}`;
const invoke = (name, params, ...flags) => ["webmcp", "invoke", name, "--params", JSON.stringify(params), ...flags];
const BOUNDED = /--- ORIEL_PAGE_CONTENT nonce=(\w+) .*\n(.*\n)+--- END_ORIEL_PAGE_CONTENT nonce=\1 ---$/m;

async function openWith(count, html) {
  await oriel.open(html);
  await eventually(async () => (await oriel.json("webmcp", "list")).tools.length === count);
}

test("a reply announces tools on discovery and on change only", async () => {
  const { stderr } = await oriel.run(["open", server.page(cart)]);
  expect(stderr).toContain(`add (main, ${server.origin}) "Does add"`);
  expect(stderr).toContain("(untrusted)");
  expect(stderr).toMatch(BOUNDED);
  expect(stderr).not.toContain("required");
  expect((await oriel.run(["get", "title"])).stderr).toBe("");
  expect((await oriel.json("reload")).webmcp).toBeUndefined();

  const register = `document.modelContext.registerTool({ name: "pay", description: "Pays", execute() {} }, { signal: (window.later = new AbortController()).signal })`;
  const namesAfter = async (js) => {
    let { webmcp } = await oriel.json("eval", js);
    await eventually(async () => (webmcp ??= (await oriel.json("get", "title")).webmcp));
    return webmcp.tools.map(({ name }) => name);
  };
  expect(await namesAfter(register)).toEqual(["add", "pay"]);
  expect(await namesAfter("later.abort()")).toEqual(["add"]);
  expect((await oriel.json("open", server.page("plain"))).webmcp).toMatchObject({ tools: [], truncated: false });
  expect(await oriel("webmcp", "list")).toBe("no WebMCP tools");
});

test("an announcement of many long tools is cut, and the list has them whole", async () => {
  const many = `<script>for (let i = 0; i < 40; i++) document.modelContext.registerTool({ name: "t" + i, description: "é".repeat(300), execute() {} })</script>`;
  const { webmcp } = await oriel.json("open", server.page(many));
  expect(webmcp).toMatchObject({ untrusted: true, truncated: true, toolCount: 40 });
  expect(webmcp.tools[0].description).toBe(`${"é".repeat(78)}…`);
  expect((await oriel.json("webmcp", "list", "t39")).tools[0].description).toHaveLength(300);
  expect(await oriel("webmcp", "list", "--max-output", "500")).toMatch(BOUNDED);
});

test("a script's tool is called, and the reply has its answer and the change", async () => {
  await openWith(1, cart);
  const reply = await oriel(...invoke("add", { item: "kettle" }));
  expect(reply).toMatch(BOUNDED);
  expect(reply).toContain('{"added":"kettle"}');
  expect(reply).toContain("Has kettle");

  await Bun.write(`${oriel.cwd}/params.json`, '\ufeff{\r\n"item": "mug"\r\n}\r\n\r\n');
  const data = await oriel.json("webmcp", "invoke", "add", "--params", "@params.json");
  expect(data).toMatchObject({ untrusted: true, status: "completed", output: { added: "mug" }, frame: "main" });

  for (const params of [{}, { item: "rug", count: 1.5 }, ["rug"]])
    expect(await oriel.fails(...invoke("add", params))).toMatchObject({ code: "webmcp_invalid_input", exitCode: 2 });
  expect(await oriel.fails(...invoke("adds", {}))).toMatchObject({
    code: "webmcp_tool_not_found",
    error: expect.stringMatching(/mean add/),
  });
  expect(await oriel.read("cart.textContent")).toBe("Has mug");
});

test("Latin-1 letters survive in a schema and an answer, and isError is a failure", async () => {
  const schema = `inputSchema: { type: "object", properties: { size: { enum: ["größer"] } } }`;
  await openWith(2, tool("echo", "(input) => input", schema) + tool("refuses", "() => ({ isError: true })"));
  expect((await oriel.json("webmcp", "list", "echo")).tools[0].inputSchema.properties.size.enum).toEqual(["größer"]);
  expect((await oriel.json(...invoke("echo", { size: "größer" }))).output).toEqual({ size: "größer" });
  expect(await oriel.fails(...invoke("refuses", {}))).toMatchObject({ code: "webmcp_tool_failed" });
});

test("a tool that throws fails, and a read-only hint hides no change", async () => {
  const peek = tool(
    "peek",
    `() => { document.body.append("Changed"); return "ok" }`,
    "annotations: { readOnlyHint: true }",
  );
  await openWith(2, `<p>Page</p>${peek}${tool("broken", `() => { throw new Error("out of stock") }`)}`);
  expect(await oriel.fails(...invoke("broken", {}))).toMatchObject({
    code: "webmcp_tool_failed",
    error: expect.stringMatching(/out of stock/),
  });
  expect(await oriel(...invoke("peek", {}))).toContain("+ Changed");
});

test("a form's tool submits, or is filled in and waits for a click", async () => {
  server.route("/found", "<h1>Found</h1>");
  const form = (name, attributes) =>
    `<form toolname="${name}" tooldescription="A form" ${attributes}><input name="q" toolparamdescription="Words"><button id="${name}">Go</button></form>`;
  const answers = `onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('got ' + this.q.value))"`;
  await openWith(
    3,
    form("auto", `toolautosubmit ${answers}`) +
      form("manual", answers) +
      form("leave", `toolautosubmit action="/found"`),
  );
  expect((await oriel.json(...invoke("auto", { q: "lamp" }))).output).toBe("got lamp");

  const { invocationId, ...pending } = await oriel.json(...invoke("manual", { q: "vase" }));
  expect(pending).toMatchObject({ status: "pending", awaitsSubmit: true });
  await oriel("click", "#manual");
  expect((await oriel.json("webmcp", "result", invocationId)).output).toBe("got vase");

  expect(await oriel(...invoke("leave", { q: "rug" }))).toContain("# Found");
  expect(server.hits("/found").map(({ path }) => path)).toEqual(["/found?q=rug"]);
});

test("frames that share a tool's name are told apart", async () => {
  const where = tool("where", "() => location.href");
  const [near, far] = [server.page(where), server.crossSite(server.page(where))];
  await openWith(3, `${where}<iframe src="${near}"></iframe><iframe src="${far}" allow="tools"></iframe>`);
  expect(await oriel.fails(...invoke("where", {}))).toMatchObject({
    code: "webmcp_ambiguous_tool",
    error: expect.stringMatching(/--frame f2/),
  });
  const outputs = [];
  for (const { frame, origin } of (await oriel.json("webmcp", "list")).tools) {
    const { output } = await oriel.json(...invoke("where", {}, "--frame", frame));
    expect(output).toStartWith(origin);
    outputs.push(output);
  }
  expect(outputs.sort()).toEqual([await oriel("get", "url"), near, far].sort());

  await oriel("eval", "for (const frame of document.querySelectorAll('iframe')) frame.remove()");
  await eventually(async () => (await oriel.json("webmcp", "list")).tools.length === 1);
});

test("a call can be left running, awaited and cancelled", async () => {
  await openWith(1, tool("slow", "() => new Promise((resolve) => { window.finish = resolve })"));
  const { invocationId: first } = await oriel.json(...invoke("slow", {}, "--detach"));
  expect(await oriel.fails("webmcp", "result", first, "--timeout", "50")).toMatchObject({ code: "timeout" });
  await oriel("eval", "finish('done')");
  expect((await oriel.json("webmcp", "result", first)).output).toBe("done");
  expect(await oriel.fails("webmcp", "cancel", first)).toMatchObject({ code: "no_effect" });

  const { invocationId: second } = await oriel.json(...invoke("slow", {}, "--detach"));
  await oriel("webmcp", "cancel", second);
  expect((await oriel.fails("webmcp", "result", second)).data.status).toBe("canceled");
  expect(await oriel.fails("webmcp", "result", "w999")).toMatchObject({ code: "webmcp_invocation_not_found" });
});

test.each(["same", "cross"])("a %s-site navigation during a call ends it, and is no success", async (site) => {
  const next = server.page("<h1>Next</h1>");
  const address = site === "same" ? next : server.crossSite(next);
  await openWith(1, tool("go", `() => new Promise(() => { location.href = "${address}" })`));
  expect(await oriel.fails(...invoke("go", {}))).toMatchObject({
    code: "webmcp_context_changed",
    error: expect.stringMatching(/# Next/),
  });
  expect((await oriel.json("webmcp", "list")).tools).toEqual([]);
});

test("--no-webmcp takes the API from pages", async () => {
  await oriel.open("plain", "--session", "off", "--no-webmcp");
  expect(await oriel.read("'modelContext' in document", "--session", "off")).toBe(false);
  expect(await oriel.fails("webmcp", "list", "--session", "off")).toMatchObject({ code: "webmcp_unsupported" });
});
