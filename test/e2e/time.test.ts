import { afterEach, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;

const SLIDE = `<style>@keyframes slide { to { transform: translateX(200px) } } i { display: block; width: 20px; height: 20px; background: red; animation: slide 2s linear infinite }</style><i></i>`;
const LEFT = `document.querySelector("i").getBoundingClientRect().x`;

afterEach(() => oriel("close"));

async function shot() {
  return readFileSync((await oriel.json("screenshot")).path);
}

test("seek pins animations in frames, shadow roots and drawings, so shots at one time are the same bytes", async () => {
  const frame = server.page(SLIDE);
  await oriel.open(`${SLIDE}<iframe src="${frame}"></iframe><iframe src="${server.crossSite(frame)}"></iframe>
    <div id=open></div><div id=shut></div><b>scripted</b>
    <svg><rect width=9 height=9><animate attributeName=x from=0 to=200 dur=2s repeatCount=indefinite /></rect></svg>
    <script>for (const [id, mode] of [["open", "open"], ["shut", "closed"]]) document.getElementById(id).attachShadow({ mode }).innerHTML = \`${SLIDE}\`;
    document.querySelector("b").animate({ opacity: [0, 1] }, { duration: 900, iterations: Infinity })</script>`);
  await oriel("wait", "--load", "load");
  expect(await oriel("seek", "500")).toBe("pinned 7 animations at 500 ms");
  expect(await oriel.read(LEFT)).toBe(58);
  const first = await shot();
  await oriel("seek", "75%");
  expect(await oriel.read(LEFT)).toBe(158);
  expect((await shot()).equals(first)).toBe(false);
  expect(await oriel("seek", "--resume")).toBe("resumed 7 animations");
  await oriel("expect", "--fn", `window.left ??= ${LEFT}, ${LEFT} !== window.left`);
  await oriel("seek", "500");
  expect((await shot()).equals(first)).toBe(true);
});

test("seek replays an entrance that has ended, and the page hears of none of it", async () => {
  await oriel.open(`<style>@keyframes in { from { opacity: 0 } } h1 { animation: in 40ms linear } p { animation: in 100s linear } .still { animation-play-state: paused }</style>
    <h1>Hi</h1><p>slow</p><script>heard = []; for (const type of ["start", "end", "cancel"]) addEventListener("animation" + type, (e) => heard.push(e.target.localName + " " + type))</script>`);
  await oriel("expect", "--fn", "heard.length === 3");
  await oriel("seek", "25%");
  await oriel("expect", "h1", "--style", "opacity=0.25");
  await oriel("seek", "100%");
  await shot();
  await oriel("motion");
  await oriel("seek", "--resume");
  await shot();
  expect(await oriel.read("heard.sort()")).toEqual(["h1 end", "h1 start", "p start"]);
  expect(await oriel.read("document.getAnimations().map((a) => a.currentTime < 50000)")).toEqual([true]);
  expect(
    await oriel.read(`document.querySelector("p").className = "still", document.getAnimations()[0].playState`),
  ).toBe("paused");
  for (const bad of [["soon"], ["120%"], [], ["5", "--resume"]])
    expect((await oriel.fails("seek", ...bad)).code).toBe("usage");
});

const TICKING = `<p id=out></p><script>ticks = 0; frames_ = 0; order = [];
  setInterval(() => ticks++, 100);
  requestAnimationFrame(function draw(time) { frames_++; out.textContent = time + " " + Date.now(); requestAnimationFrame(draw) });
  (async () => { for (const n of [1, 2]) { await new Promise((r) => setTimeout(r, 300)); order.push(n) } })();
  clearTimeout(setTimeout(() => order.push("cleared"), 10))</script>`;

test("a page that loads under the clock moves only by steps, the same way each time, in its frames too", async () => {
  await oriel("clock", "set", "2030-01-31T09:00:00Z");
  await oriel.open(`${TICKING}<iframe src="${server.crossSite(server.page(TICKING))}"></iframe>`);
  await oriel("wait", "--load", "load");
  const dates = `[new Date().toJSON(), new Intl.DateTimeFormat("en", { year: "numeric" }).format(), Temporal.Now.instant().toString(), new Date(0) instanceof Date]`;
  expect(await oriel.read(dates)).toEqual(["2030-01-31T09:00:00.000Z", "2030", "2030-01-31T09:00:00Z", true]);
  expect(await oriel.json("clock", "step", "1000")).toEqual({
    paused: true,
    now: "2030-01-31T09:00:01.000Z",
    earlierTimers: false,
    fired: 148,
  });
  expect(await oriel.read("[ticks, frames_, order]")).toEqual([10, 62, [1, 2]]);
  const first = await shot();
  await oriel("clock", "set", "2030-01-31T09:00:00Z");
  await oriel("reload");
  await oriel("wait", "--load", "load");
  await oriel("clock", "step", "400");
  await oriel("clock", "step", "600");
  expect((await shot()).equals(first)).toBe(true);

  await oriel("clock", "resume");
  await oriel("expect", "--fn", "ticks > 11 && frames_ > 64 && new Date().getFullYear() === 2030");
  await oriel("clock", "resume", "--real");
  expect(Math.abs((await oriel.read("Date.now()")) - Date.now())).toBeLessThan(60_000);
  await oriel("reload");
  expect(await oriel.read("String(setTimeout)")).toContain("native code");
});

test("a page that is already running has its frames stopped, and is told what escapes", async () => {
  await oriel.open(
    `${TICKING}<button onclick="setTimeout(() => { this.textContent = 'done'; throw new Error('late') }, 200)">go</button>`,
  );
  expect(await oriel("clock", "pause")).toContain("oriel reload");
  const before = await oriel.read("[frames_, Date.now(), performance.now()]");
  expect(await oriel("click", "button")).not.toContain("done");
  expect(await oriel.read("[frames_, Date.now(), performance.now()]")).toEqual(before);
  await oriel("clock", "step", "200");
  expect(await oriel("get", "text", "button")).toBe("done");
  expect(await oriel("errors")).toContain("late");
  for (const bad of ["tomorrow", "2030-02-30"]) expect((await oriel.fails("clock", "set", bad)).code).toBe("usage");
});

test("a step through endless timers ends at the deadline, and says how far it got", async () => {
  await oriel("clock", "pause");
  await oriel.open("<script>(function again() { setTimeout(again) })()</script>");
  const { code, error } = await oriel.fails("clock", "step", "999999999", "--timeout", "1500");
  expect([code, error]).toEqual(["timeout", expect.stringContaining("the clock moved only")]);
  expect(await oriel.read("1 + 1")).toBe(2);
});
