import { afterAll, afterEach, describe, expect, test } from "bun:test";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { eventually, isAlive, useOriel } from "../support/oriel.ts";
import { AS_A_PERSON } from "../support/person.ts";

// Real windows on a real X server, worked by real X input.

const screenFolder = mkdtempSync(`${tmpdir()}/oriel-screen-`);
const xvfb = Bun.spawn(
  ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-fbdir", screenFolder, "-nolisten", "tcp", "-noreset"],
  { stderr: "ignore" },
);
const DISPLAY = `:${Buffer.from((await xvfb.stdout.getReader().read()).value)
  .toString()
  .trim()}`;
const oriel = useOriel({ env: { ...AS_A_PERSON, DISPLAY } });
afterAll(() => {
  xvfb.kill();
  rmSync(screenFolder, { recursive: true, force: true });
});
afterEach(() => oriel("close", "--all"));

const xdotool = async (...args) =>
  (
    await Bun.$`xdotool ${args}`
      .env({ ...process.env, DISPLAY })
      .nothrow()
      .text()
  ).trim();
async function titles() {
  const ids = (await xdotool("search", "--onlyvisible", "--class", "^oriel$")).split("\n").filter(Boolean);
  return Object.fromEntries(await Promise.all(ids.map(async (id) => [await xdotool("getwindowname", id), id])));
}
const appears = (title) => eventually(async () => (await titles())[title]);
const allGo = () => eventually(async () => Object.keys(await titles()).length === 0);

const ACCENT = "#0f766e";
const PAGE_COLOUR = "#c040a0";
const SECOND_COLOUR = "#e0a030";

/** A window has its title before it is painted, and only then takes input. So a person's hands wait for their eyes. */
function isPainted(colour) {
  const [red, green, blue] = Buffer.from(colour.slice(1), "hex");
  const isNear = (one, other) => Math.abs(one - other) < 4;
  return eventually(async () => {
    // The file ends with the pixels, as blue, green, red and a spare byte.
    const pixels = (await Bun.file(`${screenFolder}/Xvfb_screen0`).bytes()).subarray(-1400 * 900 * 4);
    for (let at = 0; at < pixels.length; at += 4)
      if (isNear(pixels[at], blue) && isNear(pixels[at + 1], green) && isNear(pixels[at + 2], red)) return true;
  });
}

describe("on a desktop", () => {
  test("a window of the tab's title and Oriel's class appears where the caller is, takes keys, and goes", async () => {
    const page = oriel.server.page(`<title>Second factor</title><script>born = Math.random()</script>
      <textarea id=code style="position:fixed;inset:0;background:${PAGE_COLOUR}"></textarea>`);
    // The daemon starts with no display, so only the caller can name it.
    await oriel.run(["open", page], { env: { DISPLAY: "" } });
    const born = await oriel.read("born");
    expect(await titles()).toEqual({});

    const waiting = oriel("handoff", "Type the code");
    const id = await appears("Second factor");
    await isPainted(PAGE_COLOUR);
    await xdotool("windowfocus", id, "mousemove", "--window", id, "300", "300", "click", "1");
    await eventually(async () => (await oriel.read("document.activeElement.id")) === "code");
    await xdotool("type", "Hi 42!");
    await eventually(async () => (await oriel.read("code.value")) === "Hi 42!");
    await xdotool("mousemove", "--window", id, String((await oriel.read("innerWidth")) - 45), "28", "click", "1");
    expect(await waiting).toContain('"Hi 42!"');
    await allGo();
    expect(await oriel.read("[born, innerHeight]")).toEqual([born, 720]);
  });

  test("with --headed the real window is the one, and a small one carries the request", async () => {
    await oriel.open("<title>Real</title><button>Go</button>", "--headed");
    expect(await oriel("show")).toBe("showing t1 in a window");
    expect(await titles()).toEqual({});
    expect((await oriel.fails("click", "button")).code).toBe("held_by_person");
    const waiting = oriel.json("ask", "Right?");
    await isPainted(ACCENT);
    await xdotool("windowfocus", "--sync", await appears("Real"), "type", "yes\n");
    expect((await waiting).answer).toBe("yes");
    await oriel("click", "button");
  });

  test("where no Chrome window can be had, the default browser gets the address, and failing that the caller", async () => {
    const launcher = `${oriel.root}/launcher`;
    await Bun.write(launcher, `#!/bin/sh\necho "$1" > ${oriel.root}/launched\nexit 1`);
    chmodSync(launcher, 0o755);
    const { stdout } = await oriel.run(["show"], { env: { DISPLAY: "no-such-display", BROWSER: launcher } });
    expect(await Bun.file(`${oriel.root}/launched`).text()).toContain("/oriel?token=");
    expect(stdout).toContain("waits for a person to open http://127.0.0.1:");
  });

  test("the launcher, a window for each tab, and their return after a crash of the browser or the daemon", async () => {
    const second = oriel.server.page(`<title>Two</title><body bgcolor="${SECOND_COLOUR}">`);
    const first = oriel.server.page(
      `<title>One</title><a href="${second}" target=_blank style="position:fixed;inset:0;background:${PAGE_COLOUR}"></a>`,
    );
    await Bun.write(`${oriel.home}/config.json`, JSON.stringify({ searchUrl: `${oriel.server.origin}/search?q=%s` }));
    expect(await oriel()).toBe("showing t1 in a window");
    const id = await appears("New window");
    await isPainted(ACCENT);
    await xdotool("windowfocus", "--sync", id, "type", `${first}\n`);
    await appears("One");
    await isPainted(PAGE_COLOUR);
    await xdotool("mousemove", "--window", id, "300", "300", "click", "1");
    await appears("Two");
    await eventually(async () => (await oriel("list")).includes("t2 shown"));
    await oriel("daemon", "stop");
    await allGo();
    await oriel();
    await appears("One");
    await appears("Two");

    const { browserPids, pid } = await oriel.json("daemon", "status");
    process.kill(browserPids[0], "SIGKILL");
    await eventually(
      async () => ![undefined, browserPids[0]].includes((await oriel.json("daemon", "status")).browserPids[0]),
    );
    await eventually(async () => (await oriel("list")).includes("t2 shown"));
    await appears("Two");
    await appears("One");

    process.kill(pid, "SIGKILL");
    await eventually(() => !isAlive(pid));
    await allGo();
    await oriel();
    await appears("One");
    const last = await appears("Two");
    await xdotool("windowraise", last);
    await isPainted(SECOND_COLOUR);
    await xdotool("windowfocus", "--sync", last, "key", "ctrl+w");
    await eventually(async () => (await oriel.json("list")).tabs.length === 1);
    await oriel("quit");
    await allGo();
  });
});
