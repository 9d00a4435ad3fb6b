import { afterAll, afterEach, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { type Browser, chromium, type Page } from "playwright-core";
import { BROWSER, eventually, useOriel } from "../support/oriel.ts";
import { html } from "../support/server.ts";
import { crash, logIn, savedText, serveLogin, untilSaved, whoAmI } from "../support/state.ts";

describe("a person's own browser", () => {
  const oriel = useOriel();
  const { server, root, home } = oriel;
  let chrome: Bun.Subprocess;
  let port = "";
  let person: Browser;
  let theirTab: Page;
  const addresses = async () =>
    (await (await fetch(`http://127.0.0.1:${port}/json/list`)).json())
      .filter(({ type }) => type === "page")
      .map(({ url }) => url);

  beforeAll(async () => {
    const mail = server.crossSite(
      server.route("/mail", () => html("<title>Mail</title>Inbox", { headers: { "set-cookie": "mail=private" } })),
    );
    const quiet = ["--headless", "--no-first-run", "--disable-background-networking", "--disable-component-update"];
    const sandbox = process.getuid() === 0 ? ["--no-sandbox"] : [];
    chrome = Bun.spawn(
      [BROWSER, ...quiet, ...sandbox, "--remote-debugging-port=0", `--user-data-dir=${root}/person`, mail],
      { stderr: "ignore" },
    );
    const portFile = `${root}/person/DevToolsActivePort`;
    port = await eventually(() => existsSync(portFile) && readFileSync(portFile, "utf8").split("\n")[0]);
    person = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
    theirTab = await eventually(() =>
      person
        .contexts()[0]
        .pages()
        .find((page) => page.url() === mail),
    );
    await theirTab.waitForLoadState();
  });
  afterEach(() => oriel("close", "--all"));
  afterAll(async () => {
    await person.close();
    chrome.kill();
    await chrome.exited;
  });

  test("gets one tab of ours, and keeps its own tabs and cookies", async () => {
    const size = await theirTab.evaluate("[innerWidth, navigator.userAgent]");
    expect((await oriel.json("connect", port, "--user-agent", "Ours/1")).otherTabs).toMatchObject([{ title: "Mail" }]);
    const popup = server.page("Popup");
    await oriel.open(`<script>document.cookie = "ours=1"</script><a href="${popup}" target="_blank">More</a>`);
    expect(await oriel("click", "a")).toContain("popup t2");
    expect((await eventually(() => server.hits(new URL(popup).pathname)[0])).headers["user-agent"]).toBe("Ours/1");
    const opened = await person.contexts()[0].newPage();
    await opened.goto(server.page("Theirs"));
    expect((await oriel.json("tab", "list")).tabs).toHaveLength(2);
    expect(await oriel("cookies")).toBe("ours=1; 127.0.0.1/");
    await oriel("cookies", "clear");
    await untilSaved(home, popup);
    expect(await savedText(home)).not.toContain("private");

    const before = await addresses();
    await oriel("close");
    expect((await addresses()).sort()).toEqual(before.sort());
    expect(await theirTab.evaluate("[innerWidth, navigator.userAgent, document.cookie]")).toEqual([
      ...size,
      "mail=private",
    ]);
  });

  test("still has our tabs, as they were, after the daemon is killed", async () => {
    const before = (await addresses()).length;
    const page = server.route("/form", "<input>");
    await oriel("open", page, "--cdp", port);
    await oriel("fill", "input", "typed");
    const { tabs } = await oriel.json("tab", "list");
    await untilSaved(home, page);
    await crash(oriel, "daemon");
    expect(await oriel("get", "value", "input")).toBe("typed");
    expect((await oriel.json("tab", "list")).tabs).toEqual(tabs);
    expect([server.hits("/form").length, (await addresses()).length]).toEqual([1, before + 1]);
  });

  test("gives up a tab that is named, and loses none to close", async () => {
    const before = await addresses();
    const { otherTabs } = await oriel.json("connect", `http://127.0.0.1:${port}`);
    expect(await oriel("tab", otherTabs.find(({ title }) => title === "Mail").targetId)).toContain("Inbox");
    await oriel("close");
    expect((await addresses()).sort()).toEqual(before.sort());
  });

  test("gets a new tab in place of one that crashed while the daemon was away", async () => {
    const page = server.page("<title>Again</title>");
    await oriel("open", page, "--cdp", port);
    await oriel("daemon", "stop");
    const doomed = await person.contexts()[0].newCDPSession(
      person
        .contexts()[0]
        .pages()
        .find((each) => each.url() === page),
    );
    const crashed = new Promise((resolve) => doomed.once("Inspector.targetCrashed", resolve));
    doomed.send("Page.crash").catch(() => {});
    await crashed;
    expect(await oriel("get", "title")).toBe("Again");
  });

  test("shows a page of many thousand elements, again and again", async () => {
    const rows = Array.from(
      { length: 6000 },
      (_, index) => `<p><a href="#${index}"><code>row</code> <span>${index}</span></a></p>`,
    );
    // The page's own listeners are what made Chromium crash.
    const listen = `document.querySelectorAll("p:nth-child(50n) code").forEach((each) => each.addEventListener("click", () => {}))`;
    for (let load = 0; load < 2; load++) {
      await oriel.open(`${rows.join("")}<script>${listen}</script>`, "--cdp", port);
      for (let round = 0; round < 2; round++) expect(await oriel("find", "row 5998")).toContain("5998");
    }
    await oriel("tab", "close");
  });

  test("is named by its host alone when it does not answer", async () => {
    for (const address of [`${server.origin}/?token=key-123`, `ws://127.0.0.1:${server.port}/key-123`]) {
      const { code, exitCode, error } = await oriel.fails("connect", address);
      expect([code, exitCode, error.includes("key-123")]).toEqual(["connect_failed", 3, false]);
    }
  });
});

describe("a browser of ours", () => {
  const oriel = useOriel({ env: { ORIEL_EXECUTABLE_PATH: "" } });
  const { server, cwd } = oriel;
  serveLogin(server);
  afterEach(() => oriel("close", "--all"));

  test("is driven by Playwright through cdp-url, which shows one session only", async () => {
    await oriel.open("Another's", "--session", "other");
    await logIn(oriel, server.origin, "shared");
    const cdpUrl = await oriel("get", "cdp-url");
    const web = cdpUrl.replace("ws:", "http:");
    const refusals = [
      fetch(web.slice(0, -1)),
      fetch(web, { headers: { origin: server.origin } }),
      fetch(web, { headers: { host: "rebound.test" } }),
    ];
    expect((await Promise.all(refusals)).map(({ status }) => status)).toEqual([403, 403, 403]);

    const browser = await chromium.connectOverCDP(cdpUrl);
    const [context] = browser.contexts();
    expect(context.pages().map((page) => page.url())).toEqual([`${server.origin}/login?shared`]);
    await context.pages()[0].evaluate("document.title = 'By Playwright'");
    expect((await context.cookies()).map(({ value }) => value)).toEqual(["shared"]);
    const page = await context.newPage();
    await page.goto(`${server.origin}/me`);
    expect(await page.evaluate("login")).toEqual(["shared", "shared", "shared"]);
    await oriel.open("Started meanwhile", "--session", "third");
    await browser.close();
    expect(await oriel("get", "title")).toBe("By Playwright");
    await oriel("close");
    await expect(fetch(web)).rejects.toThrow();
  });

  test("keeps a profile through a crash and close, for one session at a time", async () => {
    await logIn(oriel, server.origin, "kept", "--profile", "profile");
    expect((await oriel.fails("get", "url", "--profile", "profile", "--session", "b")).code).toBe("conflict");
    await untilSaved(oriel.home, '"name":"sid"', '"name":"token"');
    await crash(oriel, "browser");
    expect(await whoAmI(oriel, server.origin)).toEqual(["kept", "kept", "kept"]);
    await oriel("cookies", "set", "sid", "lasting", "--expires", String(Math.round(Date.now() / 1000) + 3600));
    await oriel("close");
    expect(await whoAmI(oriel, server.origin, "--profile", "profile", "--session", "b")).toEqual([
      "lasting",
      "kept",
      "kept",
    ]);
  });

  test("runs an extension, or says why not", async () => {
    mkdirSync(`${cwd}/extension`);
    expect(await oriel.fails("get", "url", "--extension", "extension")).toMatchObject({
      code: "launch_failed",
      error: expect.stringContaining("manifest"),
    });
    const manifest = {
      manifest_version: 3,
      name: "Mark",
      version: "1",
      content_scripts: [{ matches: ["http://*/*"], js: ["mark.js"] }],
    };
    writeFileSync(`${cwd}/extension/manifest.json`, JSON.stringify(manifest));
    writeFileSync(`${cwd}/extension/mark.js`, 'document.title = "Marked"');
    await oriel.open("Plain", "--extension", "extension");
    await eventually(async () => (await oriel("get", "title")) === "Marked");
  });

  test("with windows needs a display", async () => {
    expect(await oriel.fails("get", "url", "--headed")).toMatchObject({
      exitCode: 3,
      error: expect.stringContaining("no display"),
    });
  });
});
