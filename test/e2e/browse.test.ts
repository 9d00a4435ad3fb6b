import { afterEach, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { eventually, useOriel } from "../support/oriel.ts";
import { AS_A_PERSON, usePerson } from "../support/person.ts";

const HOME = mkdtempSync(`${tmpdir()}/oriel-person-`);
const oriel = useOriel({ env: { ...AS_A_PERSON, HOME, XDG_CONFIG_HOME: "" } });
const { server } = oriel;
const { visit, until } = usePerson(oriel);
const asAgent = async (...args) => (await oriel.run(args, { env: { CLAUDECODE: "1" } })).stdout;
const configure = (config) => Bun.write(`${oriel.home}/config.json`, JSON.stringify(config));

afterEach(async () => {
  await configure({});
  await oriel("close", "--all");
  rmSync(HOME, { recursive: true, force: true });
});

describe("a person's commands", () => {
  test("a bare address is shown to a person, and stays hidden for an agent", async () => {
    const url = server.page("<title>Shop</title><h1>Hello");
    await oriel(url);
    expect(await asAgent(url.replace("http://", ""))).toContain("# Hello");
    expect(await asAgent(url, "--show")).toContain("/oriel?token=");
    await configure({ agentMode: true });
    await oriel(url);
    await configure({ agentMode: false });
    await asAgent(url);
    expect((await oriel.json("list")).tabs.map(({ shown }) => shown)).toEqual([true, false, true, false, true]);
    expect(await oriel("list")).toContain(`default t2 hidden "Shop" ${url}`);
  });

  test("search goes to the engine, and a mistyped command never does", async () => {
    await configure({ searchUrl: `${server.route("/search", "<h1>Results")}?q=%s` });
    expect(await asAgent("search", "a&b", "$&")).toContain("# Results");
    for (const words of [["snapshto"], ["what", "is", "this"], ["clik", "a.b"]])
      expect((await oriel.fails(...words)).code).toBe("unknown_command");
    expect(server.hits("/search").map(({ path }) => path)).toEqual(["/search?q=a%26b%20%24%26"]);
  });

  test("with no desktop, oriel alone is help; open --show prints an address", async () => {
    expect(await oriel()).toContain("handoff");
    const person = await visit((await oriel.json("open", server.page("<body bgcolor=red>"), "--show")).window.url);
    await person.sees(9, 9, "255,0,0");
  });

  test("a download goes to the Downloads folder, beside a file of its name", async () => {
    server.route("/notes.txt", () => new Response("new", { headers: { "content-disposition": "attachment" } }));
    mkdirSync(`${HOME}/Downloads`, { recursive: true });
    await Bun.write(`${HOME}/Downloads/notes.txt`, "old");
    const person = await visit((await oriel.json(server.page("<a href=/notes.txt>Get</a>"))).windows[0].url);
    await person.click("a");
    await person.reads("#notice", `Saved ${HOME}/Downloads/notes (1).txt`);
    const names = readdirSync(`${HOME}/Downloads`).sort();
    expect(await Promise.all(names.map((name) => Bun.file(`${HOME}/Downloads/${name}`).text()))).toEqual([
      "new",
      "old",
    ]);
  });

  test("a page's Copy button reaches the person's clipboard, and a failed load is shown", async () => {
    const page = server.page(`<button onclick="navigator.clipboard.writeText('code-42')">Copy</button>`);
    const person = await visit((await oriel.json(page)).windows[0].url);
    await person.allowClipboard();
    await person.click("button");
    await eventually(async () => (await person.viewer.evaluate("navigator.clipboard.readText()")) === "code-42");
    await person.command(`open ${server.route("/loop", () => Response.redirect("/loop"))}`);
    await person.reads("#failure", "ERR_TOO_MANY_REDIRECTS");
  });

  test("quit spares an agent's pages, and otherwise stops", async () => {
    const url = server.page("<h1>Hello");
    await asAgent(url);
    await oriel(url);
    expect(await oriel.json("quit")).toEqual({ windows: 1, tabsLeft: 1, stopped: false });
    await oriel("tab", "close");
    expect((await oriel.json("quit")).stopped).toBe(true);
    await eventually(async () => !(await oriel.json("daemon", "status")).running);
  });
});

describe("adblock", () => {
  const list = server.route(
    "/list.txt",
    () => new Response("[Adblock Plus 2.0]\r\n/banner-ad.js\r\n/advert/*\r\n##.sponsored\r\n"),
  );
  server.route("/banner-ad.js", () => new Response("hasAd = true"));
  const page = server.route(
    "/advert/news",
    "<script>hasAd = false</script><script src=/banner-ad.js></script><p class=sponsored>Buy",
  );
  const STATE = "[window.hasAd, document.querySelector('p')?.checkVisibility()]";

  test("blocks in a person's tabs and not in an agent's, unless told", async () => {
    expect(await oriel("adblock", "status")).toContain("nothing is blocked yet");
    expect((await oriel.json("adblock", "update", list)).lists).toEqual([{ source: list, rules: 3 }]);
    await oriel("open", page);
    const { tabId } = await oriel.json(page);
    await until(STATE, [false, false], "--tab", tabId);
    expect(await oriel.read(STATE)).toEqual([true, true]);
    expect(server.hits("/banner-ad.js")).toHaveLength(1);

    await oriel("adblock", "on");
    await oriel("reload");
    await until(STATE, [false, false]);
    expect((await oriel.json("adblock", "off")).blocked).toBe(2);
    await oriel("reload", "--tab", tabId);
    expect(await oriel.read(STATE, "--tab", tabId)).toEqual([true, true]);
  });

  test("a bad list leaves the good ones, which also outlive the daemon and a torn cache", async () => {
    await oriel("adblock", "update", list);
    const empty = server.route("/empty.txt", () => new Response("! only a comment"));
    for (const bad of [`${server.origin}/missing.txt`, server.page("<h1>Sign in"), empty, "no-such-file.txt"])
      expect((await oriel.fails("adblock", "update", list, bad)).error).toContain("The lists are as they were");
    await oriel("daemon", "stop");
    expect(existsSync(`${oriel.home}/adblock/engine.bin`)).toBe(true);
    await Bun.write(`${oriel.home}/adblock/engine.bin`, "torn");
    await oriel("adblock", "on");
    await oriel("open", page);
    await until(STATE, [false, false]);
  });
});
