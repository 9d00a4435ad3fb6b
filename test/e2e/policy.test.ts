import { expect, test } from "bun:test";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { useMcp } from "../support/mcp.ts";
import { redirect } from "../support/network.ts";
import { eventually, isAlive, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { connect } = useMcp(oriel);
const { root, cwd, server } = oriel;
const PRIVATE = "not for the model";
const outside = `${root}/outside.html`;

mkdirSync(`${cwd}/.git`);
mkdirSync(`${root}/work-too`);
for (const path of [outside, `${root}/work-too/page.html`, `${cwd}/.env`]) writeFileSync(path, PRIVATE);
writeFileSync(`${cwd}/page.html`, `<h1>Inside</h1><input type="file" multiple><a href="../outside.html">Out</a>`);
writeFileSync(`${cwd}/framed.html`, `<iframe src="page.html"></iframe><iframe src="../outside.html"></iframe>`);
symlinkSync(outside, `${cwd}/link.html`);
symlinkSync(root, `${cwd}/up`);
symlinkSync(`${root}/made.png`, `${cwd}/dangling.png`);
symlinkSync(`${root}/made.png`, `${cwd}/375.png`);
const mcp = await connect();

test("the first file that the daemon opens is already guarded", async () => {
  expect(await mcp.ok("open", { url: "./framed.html" })).toContain(`blocked: "${outside}" is outside`);
});

test.each([
  "daemon stop",
  "daemon log",
  "mcp",
  "chat hello",
  "close --all",
  "doctor --fix",
  "skills install",
  "run page.html",
  "workflow list",
  "record start flow",
  "quit",
  "list",
  "session list",
  "get cdp-url",
  `connect ${server.port}`,
  "verify ../outside.html",
  "read ../outside.html",
  "diff url page.html ../outside.html",
  "diff screenshot --baseline ../made.png",
  "state save ../made.png",
  "open about:blank --executable-path ./page.html",
  "open about:blank --args=--lang=de",
  "open about:blank --profile profile",
  `open about:blank --cdp ${server.port}`,
  `open about:blank --proxy ${server.origin}`,
  "open about:blank --content-boundaries=false",
  "open ../outside.html",
  "open ../work-too/page.html",
  "open ../missing.html",
  "open link.html",
  "open ./.env",
  `open file://${outside}`,
  `open FILE://${cwd}/%2e%2e/outside.html`,
  `open view-source:file://${outside}`,
  "open chrome://version",
  `tab new ${outside}`,
  "screenshot ../made.png",
  "screenshot up/made.png",
  "screenshot dangling.png",
  "resize 375 --shots .",
  "screenshot .git/made.png",
  "upload input page.html ../outside.html",
  "open about:blank --init-script ../outside.html",
  "webmcp invoke any --params @../outside.html",
])("a model cannot %s, alone or in a batch", async (command) => {
  expect(await mcp.line(command)).toStartWith("error forbidden");
  expect(await mcp.line(`batch '${command}'`)).toContain("1. error forbidden");
  expect(existsSync(`${root}/made.png`)).toBe(false);
  expect(server.log).toEqual([]);
});

test("files of the project and of the output folder are in reach", async () => {
  expect(await mcp.ok("open", { url: "./page.html" })).toContain("# Inside");
  await Bun.write(`${cwd}/node_modules/.pnpm/kit/demo.html`, "<h1>Kit</h1>");
  expect(await mcp.ok("open", { url: "./node_modules/.pnpm/kit/demo.html", session: "kit" })).toContain("# Kit");
  await mcp.ok("screenshot", { path: "shots/new.png" });
  expect(existsSync(`${cwd}/shots/new.png`)).toBe(true);
  const output = /\/\S+\.png/.exec(await mcp.ok("screenshot"))[0];
  expect(await mcp.line(`upload input ${output} shots/new.png`)).toStartWith("uploaded");
});

test("a page of the project cannot lead to a file outside it, and the user's own sessions can", async () => {
  const framed = (await mcp.ok("open", { url: "./framed.html" })) + (await mcp.ok("snapshot"));
  expect(framed).toContain("# Inside");
  expect(framed).not.toContain(PRIVATE);
  await mcp.ok("open", { url: "./page.html" });
  expect(await mcp.ok("click", { target: "text=Out" })).toContain("outside the project's folder");
  expect((await mcp.call("snapshot")).text).not.toContain(PRIVATE);

  await mcp.ok("open", { url: "./page.html" });
  await mcp.ok("eval", { js: "void open('../outside.html')" });
  const tabsOf = async () => JSON.parse(await mcp.line("tab list --json")).data.tabs;
  const popup = await eventually(async () => (await tabsOf()).find(({ url }) => url.endsWith("outside.html")));
  expect(await mcp.line(`tab ${popup.tabId}`)).not.toContain(PRIVATE);
  expect(await oriel("open", outside)).toContain(PRIVATE);
  expect(await mcp.line(`snapshot --session ${(await oriel.json("session")).session}`)).toStartWith("error forbidden");
});

test("nor can the tabs that come back after a restart", async () => {
  const { ok, call } = await connect();
  await ok("open", { url: "./framed.html" });
  await ok("eval", { js: "localStorage.draft = 'unsent'" });
  const { pid } = await oriel.json("daemon", "stop");
  await eventually(() => !isAlive(pid));
  const { text } = await call("snapshot");
  expect(text).toContain("restored session");
  expect(await ok("eval", { js: "localStorage.draft" })).toContain("unsent");
  expect(text).toContain("# Inside");
  expect(text).not.toContain(PRIVATE);
});

test("a model cannot open a window's address, which stays good for the person, within the model's bounds", async () => {
  const { ok, line } = await connect();
  const gift = server.page(() => new Response("gift", { headers: { "content-disposition": "attachment" } }));
  await ok("open", { url: "./page.html" });
  await ok("open", { url: server.page("Earlier"), session: "earlier" });
  const { url } = JSON.parse(await line("ask Which? --json")).data;
  const detour = server.page(redirect(url));
  for (const command of [`tab new ${url}`, `read ${server.crossSite(url)} --raw`, `read ${detour}`])
    expect(await line(command)).toStartWith("error forbidden");
  for (const session of ["earlier", "later"]) {
    await ok("eval", { js: `fetch("${url}", { mode: "no-cors" }).catch(() => 0)`, session });
    expect(await line(`open ${detour} --session ${session}`)).toContain("ERR_ACCESS_DENIED");
  }

  const person = (...args) => oriel(...args, "--session", "person");
  await person("open", url);
  await person("wait", "#done");
  const typeInBar = (address) => person("batch", "press Control+l", `keyboard type ${address}`, "press Enter");
  await typeInBar("about:version");
  await person("wait", "--text", "out of a model's reach");
  await typeInBar(gift);
  await person("wait", "--text", `Saved ${oriel.home}/output/`);
});

test("a model has the logins of its project's sessions, and those that the user names, and no others", async () => {
  const elsewhere = `${root}/work-too`;
  const setCookie = (value) => ["cookies", "set", "sid", value, "--url", server.origin, "--session", value];
  await oriel(...setCookie("ours"));
  await oriel.run([...setCookie("theirs"), "--restore=bank"], { cwd: elsewhere });
  await oriel("browse", "about:blank", "--show", "--session", "browsed");
  const refused = ["cookies --restore=bank", "cookies --restore --session bank", "cookies --session theirs"];
  refused.push("close --session theirs", `read ${server.origin} --session theirs`, "cookies --session browsed");
  for (const isRestarted of [false, true]) {
    if (isRestarted) await oriel("daemon", "stop");
    const { line } = await connect();
    for (const command of refused) expect(await line(command)).toStartWith("error forbidden");
    expect(await line("cookies --session ours")).toContain("sid=ours");
  }
  const bare = await connect({ args: ["--session", "mine", "--restore"] });
  expect(await bare.line("cookies --session bank")).toStartWith("error forbidden");
  for (const args of [["--restore=bank"], ["--session", "theirs"]])
    expect(await (await connect({ args })).line("batch cookies")).toContain("sid=theirs");
});

test("headers given at the start need an allow-list, or they would go wherever the model does", async () => {
  const { exitCode, stderr } = await oriel.run(["mcp", "--headers", '{"Authorization": "Bearer abc"}']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("--allowed-domains")]);
});

test("the home folder is no project, and --project names one", async () => {
  const atHome = await connect({ cwd: root, env: { HOME: root } });
  expect(await atHome.line("open outside.html")).toStartWith("error forbidden");
  const told = await connect({ cwd: "/", args: ["--project", cwd] });
  expect(await told.line("open page.html")).toContain("# Inside");
});

test("an allow-list given at the start binds every session", async () => {
  const allowed = server.page("<h1>Allowed</h1>");
  const other = server.crossSite(server.route("/other", "<h1>Other</h1>"));
  const { line, call } = await connect({ args: ["--allowed-domains", "127.0.0.1"] });
  await oriel("open", allowed, "--session", "older");
  await oriel("open", allowed, "--session", "wider", "--allowed-domains", "127.0.0.1,localhost");
  for (const session of [undefined, "second", "older", "wider"]) {
    expect(await line(`read ${other} ${session ? `--session ${session}` : ""}`)).toStartWith("error");
    expect(await call("open", { url: other, session })).toMatchObject({ isError: true });
  }
  expect(await line(`batch 'open ${other} --session third'`)).toStartWith("error");
  expect(await line(`open ${other} --session fourth --allowed-domains localhost`)).toStartWith("error forbidden");
  expect(await line(`batch close 'open ${other}' 'open ${allowed}'`)).toMatch(/2\. error.*# Allowed/s);
  expect(server.hits("/other")).toEqual([]);
});
