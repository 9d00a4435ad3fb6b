import { expect, test } from "bun:test";
import { eventually, refOf, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;
const titled = (title, body = "") => server.page(`<title>${title}</title>${body}`);
const activeTab = async () => (await oriel.json("tab")).tabs.find(({ active }) => active)?.tabId;

test("open, back, forward and reload say where they arrive", async () => {
  const [first, second] = [titled("One"), titled("Two")];
  expect(await oriel.json("open", first.replace("http://", ""))).toMatchObject({
    tabId: "t1",
    url: first,
    title: "One",
    status: 200,
  });
  expect((await oriel.fails("back")).code).toBe("no_effect");
  await oriel("open", second);
  await oriel("open", `${second}#part`);
  expect((await oriel.json("back")).url).toBe(second);
  expect((await oriel.json("back")).title).toBe("One");
  expect((await oriel.json("forward")).title).toBe("Two");
  await oriel("eval", "window.mark = 1");
  await oriel("reload");
  expect(await oriel.read("window.mark")).toBe(null);
  expect((await oriel.json("open", `${server.origin}/nowhere`)).status).toBe(404);
  expect(
    (
      await oriel.json(
        "open",
        server.page(() => new Response("", { status: 500 })),
      )
    ).status,
  ).toBe(500);
});

test("ids are never reused, and labels and --tab name tabs", async () => {
  const made = await oriel.json("tab", "new", titled("Docs"), "--label", "docs");
  expect(made.tabs.at(-1)).toMatchObject({
    tabId: "t2",
    label: "docs",
    title: "Docs",
    active: true,
    targetId: expect.any(String),
  });
  await oriel("tab", "close");
  expect((await oriel.json("open", titled("Side"), "--tab", "side")).tabId).toBe("t3");
  expect(await activeTab()).toBe("t1");
  expect(await oriel("get", "title", "--tab", "side")).toBe("Side");
  expect((await oriel.fails("get", "title", "--tab", "t2")).error).toContain("t2 has closed");
  expect((await oriel.fails("tab", "new", "--label", "list")).exitCode).toBe(2);
  await oriel("tab", "close", "side");
});

test("commands on different tabs run side by side, and a ref knows its tab", async () => {
  const { promise, resolve } = Promise.withResolvers();
  server.route("/gate", () => promise);
  const ref = refOf(await oriel.open("<button>Here</button>", "--tab", "busy"), "button");
  const blocked = oriel("eval", "fetch('/gate').then((answer) => answer.text())", "--tab", "busy");
  await eventually(() => server.hits("/gate").length);
  expect(await oriel("eval", "1 + 1")).toBe("2");
  expect((await oriel.fails("click", ref)).error).toContain("Add --tab");
  resolve(new Response("through"));
  expect(await blocked).toBe("through");
  await oriel("tab", "close", "busy");
});

test("a popup is reported with its opener and never switched to, and one that has vanished is an error", async () => {
  const popup = titled("Login", `<button onclick="window.close()">Done</button>`);
  await oriel.open(`<button onclick="window.open('${popup}')">Sign in</button>`);
  const { tabId, opener, url } = (await oriel.json("click", "button")).events.find(({ type }) => type === "popup");
  expect({ opener, url }).toEqual({ opener: "t1", url: popup });
  expect(await activeTab()).toBe("t1");
  expect(await oriel("tab", tabId)).toContain('button "Done"');
  await oriel("click", "button");
  await eventually(async () => (await oriel.json("tab")).tabs.length === 1);
  expect(await oriel.fails("get", "title")).toMatchObject({
    code: "no_such_tab",
    error: expect.stringContaining("t1"),
  });
  await oriel("tab", "t1");
});

test("click --new-tab opens a link beside the page, and switches to it", async () => {
  await oriel.open(`<a href="${titled("Beside", "<h1>Beside</h1>")}">Link</a><button>Not one</button>`);
  expect((await oriel.fails("click", "button", "--new-tab")).code).toBe("wrong_element");
  expect(await oriel("click", "a", "--new-tab")).toContain("# Beside");
  expect(await oriel("get", "title")).toBe("Beside");
  await oriel("tab", "close");
  expect(await activeTab()).toBe("t1");
});

test("frame keeps selectors and scripts to one frame, and keys follow the focus into it", async () => {
  const inner = server.crossSite(titled("Inner", "<input id=field><p>Inside</p>"));
  await oriel.open(`<p>Outside</p><iframe src="${inner}"></iframe>`);
  await oriel("fill", "#field", "ab");
  await oriel("press", "Backspace");
  await oriel("frame", "iframe");
  expect([await oriel("get", "text", "p"), await oriel("eval", "field.value")]).toEqual(["Inside", "a"]);
  await oriel("frame", "main");
  expect(await oriel("get", "text", "p")).toBe("Outside");
  expect((await oriel.fails("frame", "p")).code).toBe("wrong_element");
});

test("alert and beforeunload are accepted and reported", async () => {
  await oriel.open(`<button onclick="alert('Hello'); onbeforeunload = (event) => event.preventDefault()">Go</button>`);
  expect(await oriel("click", "button")).toContain('alert dialog "Hello" was accepted');
  expect(await oriel("open", titled("After"))).toContain("beforeunload dialog was accepted");
});

test.each([
  ["on click", `<button onclick="ask()">Go</button>`, true],
  ["from a timer", `<button onclick="setTimeout(ask, 100)">Go</button>`, true],
  [
    "in a frame",
    `<iframe srcdoc="<button onclick='parent.answer = confirm(&quot;Sure?&quot;)'>Go</button>"></iframe>`,
    true,
  ],
  ["on load", "<script>ask()</script>", false],
])("a confirm %s is named at once, and page commands fail fast until it is answered", async (_, html, needsClick) => {
  let reply = await oriel.open(`<script>const ask = () => { window.answer = confirm("Sure?") }</script>${html}`);
  if (needsClick) reply = await oriel("click", "button");
  expect(reply).toContain('confirm dialog "Sure?" is open');
  expect((await oriel.fails("snapshot")).code).toBe("dialog_open");
  expect((await oriel.fails("reload")).code).toBe("dialog_open");
  expect((await oriel.json("dialog", "status")).open).toBe(true);
  await oriel("dialog", "dismiss");
  expect(await oriel.read("answer")).toBe(false);
});

test("a prompt takes its text, and the answer's reply says what changed", async () => {
  await oriel.open(`<button onclick="out.textContent = prompt('Name?')">Rename</button><p id=out>Old</p>`);
  await oriel("click", "button");
  expect(await oriel("dialog", "accept", "New")).toContain("~ Old → New");
  expect((await oriel.fails("dialog", "accept")).code).toBe("not_found");
});

test("--no-auto-dialog leaves an alert open", async () => {
  const strict = ["--session", "strict"];
  await oriel.open(`<button onclick="alert('Look')">Go</button>`, "--no-auto-dialog", ...strict);
  expect(await oriel("click", "button", ...strict)).toContain("is open");
  await oriel("dialog", "accept", ...strict);
  expect(await oriel("close", ...strict)).toBe("closed session strict");
});

test("batch runs its steps in order, from arguments or stdin, and quoted operators are text", async () => {
  await oriel.open("<input id=field>");
  const { results } = await oriel.json("batch", "fill #field 'a; b && c'", "get value #field");
  expect(results[1]).toMatchObject({ success: true, data: { value: "a; b && c" } });
  const piped = await oriel.run(["batch"], {
    stdin: `\ufeff${JSON.stringify([
      ["fill", "#field", "piped"],
      ["get", "value", "#field"],
    ])}\r\n`,
  });
  expect(piped.stdout).toEndWith("2. piped");

  const steps = ["get text #none", "fill #field after"];
  expect((await oriel.fails("batch", "--bail", ...steps)).data.results).toHaveLength(1);
  expect((await oriel.fails("batch", "fill #field early", "clik #field")).error).toContain("Nothing was run");
  expect(await oriel.read("field.value")).toBe("piped");
  expect(await oriel.fails("batch", ...steps)).toMatchObject({
    exitCode: 1,
    data: { results: [{ code: "not_found" }, { success: true }] },
  });
});
