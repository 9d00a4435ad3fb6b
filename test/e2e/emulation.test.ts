import { afterEach, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { eventually, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;
const script = (source) => () => new Response(source, { headers: { "content-type": "text/javascript" } });
const FACTS = `[innerWidth, devicePixelRatio, matchMedia("(prefers-color-scheme: dark)").matches, matchMedia("(prefers-reduced-motion)").matches]`;

afterEach(() => oriel("close"));

test("the viewport holds in open tabs and later ones, and keeps its scale", async () => {
  await oriel.open("<p>one");
  await oriel("set", "viewport", "800", "600", "2");
  await oriel("set", "viewport", "700", "500");
  expect(await oriel.read("[innerWidth, innerHeight, devicePixelRatio]")).toEqual([700, 500, 2]);
  await oriel.open("<p>two", "--tab", "two");
  expect(await oriel.read("innerWidth", "--tab", "two")).toBe(700);
  expect((await oriel.fails("set", "viewport", "30000", "30000")).code).toBe("too_large");
  expect((await oriel.fails("set", "viewport", "0", "500")).exitCode).toBe(2);
  expect(await oriel.read("innerWidth")).toBe(700);
});

test("--user-agent is on the first request of every tab, popup, frame and worker", async () => {
  const tell = (name) => `fetch("/said?${name}=" + navigator.userAgent)`;
  const inner = (name) => server.route(`/${name}`, `<script>${tell(name)}</script>`);
  for (const name of ["worker", "shared", "service"]) server.route(`/${name}.js`, script(tell(name)));
  server.log.length = 0;
  await oriel.open(
    `<iframe src="${server.crossSite(inner("frame"))}"></iframe><a href="${inner("link")}" target=_blank>go</a>
    <button onclick="window.open('${inner("popup")}')">pop</button>
    <script>new Worker("/worker.js"); new SharedWorker("/shared.js"); navigator.serviceWorker.register("/service.js")</script>`,
    ...["--user-agent", "Probe/1"],
  );
  await oriel("click", "a");
  await oriel("click", "button");
  await oriel("tab", "new", inner("tab"));
  await eventually(() => server.hits("/said").length === 7);
  expect(server.log.filter(({ headers }) => headers["user-agent"] !== "Probe/1").map(({ path }) => path)).toEqual([]);
  expect(
    server
      .hits("/said")
      .map(({ path }) => path)
      .filter((path) => !path.endsWith("=Probe/1")),
  ).toEqual([]);
});

test("a frame's and a popup's first script sees the session's media", async () => {
  const tell = server.route("/tell", `<script>fetch("/media?" + ${FACTS}.slice(2))</script>`);
  await oriel("set", "media", "dark", "reduced-motion");
  await oriel.open(`<iframe src="${server.crossSite(tell)}"></iframe><a href="${tell}" target=_blank>go</a>`);
  await oriel("click", "a");
  await eventually(() => server.hits("/media").length === 2);
  expect(server.hits("/media").map(({ path }) => path)).toEqual(["/media?true,true", "/media?true,true"]);
});

test("the last word on the colour scheme wins, and a variable that would undo it is named", async () => {
  await oriel.open("<p>page", "--color-scheme", "dark");
  expect(await oriel.read(FACTS)).toEqual([1280, 1, true, false]);
  await oriel("set", "media", "light");
  expect(await oriel.read(FACTS)).toEqual([1280, 1, false, false]);
  expect(await oriel.read(FACTS, "--color-scheme", "dark")).toEqual([1280, 1, true, false]);
  const { stderr } = await oriel.run(["set", "media", "light"], { env: { ORIEL_COLOR_SCHEME: "dark" } });
  expect(stderr).toContain("ORIEL_COLOR_SCHEME");
});

test("a device has its size, touch and User-Agent, takes clicks, and can be ended", async () => {
  const facts = `[innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, matchMedia("(pointer: coarse)").matches, matchMedia("(hover)").matches, /Android/.test(navigator.userAgent)]`;
  await oriel("set", "device", "pixel-5");
  await oriel.open(
    `<meta name=viewport content="width=device-width"><button onclick="this.textContent='hit'">go</button>`,
  );
  expect(await oriel.read(facts)).toEqual([393, 3, true, true, false, true]);
  expect(server.log.findLast(({ path }) => path.startsWith("/page")).headers["sec-ch-ua-mobile"]).toBe("?1");
  expect(await oriel("click", "button")).toContain("hit");
  await oriel.open(`<button style="margin: 900px 0 0 850px" onclick="this.textContent='hit'">go</button>`);
  expect(await oriel("click", "button")).toContain("hit");
  await oriel("set", "device", "desktop");
  await oriel("reload");
  expect(await oriel.read(facts)).toEqual([1280, 1, false, false, true, false]);
  expect((await oriel.fails("set", "device", "iPhon 15")).error).toContain("Did you mean iPhone 15?");
});

test("a phone is still one in a picture of the whole page, and after it", async () => {
  await oriel("set", "device", "Galaxy S5");
  await oriel.open(
    `<meta name=viewport content="width=device-width"><style>html { height: 900px; background: #0f0 } @media (hover) { html { background: red } }</style>`,
  );
  const { data } = PNG.sync.read(readFileSync((await oriel.json("screenshot", "--full")).path));
  expect([...data.subarray(-4)]).toEqual([0, 255, 0, 255]);
  expect(await oriel.read(`[matchMedia("(pointer: coarse)").matches, navigator.maxTouchPoints]`)).toEqual([true, 5]);
});

test("the settings survive a restart of the daemon", async () => {
  await oriel("set", "device", "iPhone", "15");
  await oriel("set", "media", "dark", "reduced-motion");
  await oriel.open(`<meta name=viewport content="width=device-width">`);
  await oriel("daemon", "stop");
  expect(await oriel.read(`[...${FACTS}, navigator.platform]`)).toEqual([393, 3, true, true, "iPhone"]);
});
