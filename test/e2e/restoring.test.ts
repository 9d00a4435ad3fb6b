import { afterEach, describe, expect, test } from "bun:test";
import { readFileSync, statSync, truncateSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { killRepeatedly } from "../support/kills.ts";
import { httpProxy } from "../support/network.ts";
import { eventually, refOf, useOriel } from "../support/oriel.ts";
import { serve } from "../support/server.ts";
import {
  crash,
  filesUnder,
  getRecord,
  logIn,
  putRecord,
  savedText,
  serveLogin,
  untilSaved,
  whoAmI,
} from "../support/state.ts";

describe("a session comes back", () => {
  const oriel = useOriel();
  const { server, home } = oriel;
  const saved = () => filesUnder(`${home}/sessions`);
  serveLogin(server);
  afterEach(() => oriel("close", "--all"));

  test.each(["daemon", "browser"])("with its tabs and logins, after the %s is killed", async (victim) => {
    const other = server.crossSite(server.origin);
    await logIn(oriel, other, "left");
    await logIn(oriel, server.origin, "shown");
    const oldRef = refOf(await oriel("open", `${server.origin}/me#part`), 'button "Mine"');
    await oriel("tab", "new", server.page("Docs"), "--label", "docs");
    await oriel("tab", "new");
    await oriel("tab", "close");
    await oriel("storage", "session", "set", "draft", "unsent", "--tab", "t1");
    const describeTabs = ({ tabs }) => tabs.map(({ tabId, label, url, active }) => [tabId, label, url, active]);
    const before = describeTabs(await oriel.json("tab", "list"));
    const stored = (value) => [`"name":"token","value":"${value}"`, `"key":"token","value":"${value}"`];
    await untilSaved(home, ...stored("left"), ...stored("shown"), "unsent");
    await crash(oriel, victim);

    const after = await oriel.json("tab", "list");
    expect(after.notes[0]).toStartWith("restored session default: 2 tabs, 2 cookies, the storage of 2 origins");
    expect(describeTabs(after)).toEqual(before);
    expect(await oriel.read("await login", "--tab", "t1")).toEqual(["shown", "shown", "shown"]);
    expect(await oriel("storage", "session", "get", "draft", "--tab", "t1")).toBe("unsent");
    expect(await whoAmI(oriel, other)).toEqual(["left", "left", "left"]);
    expect((await oriel.fails("click", oldRef, "--tab", "t1")).code).toBe("stale_ref");
    expect((await oriel.json("tab", "new")).tabId).toBe("t4");
  });

  test("with a login that a page stored just before it left", async () => {
    const end = server.crossSite(server.page("Home"));
    await oriel.open(
      `<script>localStorage.token = "quick"; ${putRecord('"quick"')}.then(() => location = "${end}")</script>`,
    );
    await untilSaved(home, '"name":"token","value":"quick"', '"key":"token","value":"quick"');
    await crash(oriel, "daemon");
    expect(await whoAmI(oriel, server.origin)).toEqual([null, "quick", "quick"]);
  });

  test("without sending a POST again, and says what it could not bring", async () => {
    const gone = serve();
    server.route("/pay", "Paid");
    await oriel.open('<form method="post" action="/pay"><button>Pay</button></form>');
    await oriel("click", "button");
    await oriel("tab", "new", `${server.origin}/me`);
    await oriel.read(putRecord('"x".repeat(17 * 2 ** 20)'));
    await oriel("tab", "new", gone.page("Soon down"));
    await oriel("daemon", "stop");
    gone.stop();

    const { notes, tabs } = await oriel.json("tab", "list");
    expect(notes.join("\n")).toContain(`t1 ${server.origin}/pay: it came from a POST`);
    expect(notes.join("\n")).toContain('"app" (past the 16 MiB');
    expect(notes.join("\n")).toMatch(/t3 .*CONNECTION_REFUSED/);
    expect(tabs.map(({ url }) => url)).toEqual(["about:blank", `${server.origin}/me`, `${gone.origin}/page-0`]);
    expect(server.hits("/pay")).toHaveLength(1);
    expect(await oriel.read(`await ${getRecord()} ?? null`, "--tab", "t2")).toBeNull();
  });

  test("with its fence and settings in place before a page loads", async () => {
    const outside = server.crossSite(server.route("/outside", "no"));
    const page = server.route("/fenced", `<img src="${outside}">`);
    await oriel("open", page, "--allowed-domains", "127.0.0.1", "--user-agent", "Kept/1");
    await oriel("set", "headers", '{"x-team":"blue"}');
    await untilSaved(home, "x-team", page);
    await crash(oriel, "daemon");
    await oriel("get", "url");
    expect(server.hits("/fenced").map(({ headers }) => [headers["user-agent"], headers["x-team"]])).toEqual([
      ["Kept/1", undefined],
      ["Kept/1", "blue"],
    ]);
    expect(server.hits("/outside")).toEqual([]);
  });

  test("in private files that hold no password, which close deletes", async () => {
    await oriel.open('<input type="password" id="a"><form action="/me"><input type="password" name="p"></form>');
    await oriel("fill", "#a", "only-typed-1");
    await oriel("fill", "[name=p]", "in-address-2");
    await oriel("press", "Enter");
    await oriel("get", "url", "--session", "../../x", "--proxy", `me:proxy-pass-3@127.0.0.1:${server.port}`);
    await oriel("daemon", "stop");

    expect(await savedText(home)).not.toContain("only-typed-1");
    for (const path of filesUnder(oriel.root))
      expect(readFileSync(path, "latin1")).not.toMatch(/only-typed|in-address|proxy-pass/);
    for (const path of saved())
      expect([statSync(path).mode & 0o777, statSync(dirname(path)).mode & 0o777]).toEqual([0o600, 0o700]);
    expect(await oriel("session", "list")).toBe("  ../../x: saved, 1 tab, about:blank\n* default: saved, 1 tab");
    expect(await oriel("get", "url")).toBe(`${server.origin}/me?p=••••`);
    expect((await oriel.json("close", "--all")).closed.sort()).toEqual(["../../x", "default"]);
    expect(saved()).toEqual([]);
  });

  test("unless its file is torn, which stays until close; or a week has passed", async () => {
    await logIn(oriel, server.origin, "old");
    await oriel("daemon", "stop");
    const record = saved().find((path) => path.endsWith("/record"));
    truncateSync(record, 60);
    expect(await oriel.fails("get", "url")).toMatchObject({
      code: "bad_state",
      error: expect.stringContaining("oriel close"),
    });
    expect(statSync(record).size).toBe(60);
    await oriel("close");

    await logIn(oriel, server.origin, "old");
    await oriel("daemon", "stop");
    const eightDaysAgo = new Date(Date.now() - 8 * 86_400_000);
    utimesSync(dirname(record), eightDaysAgo, eightDaysAgo);
    expect(await whoAmI(oriel, server.origin)).toEqual([null, null, null]);
  });

  test.each(["daemon", "browser"])("with only its fence if it is ephemeral, after the %s is killed", async (victim) => {
    const outside = server.crossSite(server.route("/outside", "no"));
    await logIn(oriel, server.origin, "brief", "--ephemeral", "--allowed-domains", "127.0.0.1");
    await crash(oriel, victim);
    for (const command of ["read", "open"]) expect((await oriel.fails(command, outside)).code).toBe("not_allowed");
    expect(await whoAmI(oriel, server.origin)).toEqual([null, null, null]);
    await logIn(oriel, server.origin, "brief");
    await oriel("daemon", "stop");
    expect(saved()).toHaveLength(1);
    expect(await savedText(home)).not.toMatch(/brief|login/);
    expect(server.hits("/outside")).toEqual([]);
    await oriel("close");
    expect(saved()).toEqual([]);
  });

  test("with only its proxy once it is made ephemeral; with no proxy or fence, nothing is written", async () => {
    using proxy = await httpProxy("ann:secret");
    await logIn(oriel, server.origin, "brief", "--proxy", `ann:secret@127.0.0.1:${proxy.port}`);
    await untilSaved(home, '"name":"token","value":"brief"');
    await oriel("get", "url", "--ephemeral");
    await logIn(oriel, server.origin, "brief", "--ephemeral", "--session", "plain");
    await crash(oriel, "daemon");
    expect(saved()).toHaveLength(1);
    expect(await savedText(home)).not.toContain("brief");
    expect(await whoAmI(oriel, server.origin)).toEqual([null, null, null]);
    expect(proxy.log).toContain(`GET ${server.origin}/me`);
  });

  test("after an idle exit", async () => {
    await logIn(oriel, server.origin, "idle");
    await oriel("daemon", "stop");
    await oriel.run(["cookies", "set", "late", "1"], { env: { ORIEL_IDLE_TIMEOUT: "100" } });
    await eventually(async () => (await oriel("daemon", "log")).endsWith("stopping: idle"));
    expect(await whoAmI(oriel, server.origin)).toEqual(["idle", "idle", "idle"]);
    expect(await oriel.read("document.cookie")).toBe("late=1");
  });

  test("after kills in the middle of work", async () => {
    expect(await killRepeatedly(oriel, { kills: 2 })).toBeLessThanOrEqual(1000);
  });
});
