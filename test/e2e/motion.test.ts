import { expect, test } from "bun:test";
import { useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;

const page = ({ seconds = 10, easing = "ease-out", extra = "" } = {}) => `<style>
  @keyframes run { to { transform: translateX(-50%) } } @keyframes enter { from { opacity: 0 } }
  .strip { width: 1000px; animation: run ${seconds}s linear infinite } h1 { animation: enter 20ms ease-in 5ms }
  .card { transition: color .2s ${easing}, transform .2s ${easing}, opacity 1s cubic-bezier(0.1, 0.2, 0.3, 1) 50ms }</style>
  <h1>Title</h1><div class=strip>news</div><p class=card>a<p class=card>b</p>${extra}`;

test("running, ended and declared motion is listed as numbers, with a marquee's speed", async () => {
  const frame = server.crossSite(
    server.page(
      `<b>x</b><script>document.querySelector("b").animate({ opacity: [0, 1] }, { duration: 9e4, id: "glow" })</script>`,
    ),
  );
  await oriel.open(page({ extra: `<section><iframe src="${frame}"></iframe></section>` }));
  await oriel("expect", "--fn", `document.readyState === "complete" && document.getAnimations().length === 1`);
  const { animations } = await oriel.json("motion");
  expect(animations).toMatchObject([
    { selector: "div.strip", name: "run", duration: 10_000, easing: "linear", iterations: "infinite", pxPerSecond: 50 },
    {
      selector: "h1",
      name: "enter",
      duration: 20,
      delay: 5,
      easing: "ease-in",
      state: "finished",
      keyframes: [
        { offset: 0, opacity: "0" },
        { offset: 1, opacity: "1" },
      ],
    },
    { selector: "p.card", count: 2, name: "color, transform", duration: 200, easing: "ease-out", state: "declared" },
    { selector: "p.card", name: "opacity", duration: 1000, delay: 50, easing: "cubic-bezier(0.1, 0.2, 0.3, 1)" },
    { selector: "b", name: "glow", kind: "web-animation", frame },
  ]);
  expect(await oriel.read("document.getAnimations().map((a) => a.playState)")).toEqual(["running"]);
  expect((await oriel.json("motion", "-s", "section")).animations.map(({ name }) => name)).toEqual(["glow"]);
  expect((await oriel.json("motion", "-s", "h1")).animations.map(({ name }) => name)).toEqual(["enter"]);
});

test("--other lists what differs, though the names do too", async () => {
  await oriel.open(page().replaceAll("strip", "ticker").replaceAll("run", "roll"), "--tab", "design");
  await oriel.open(page());
  expect(await oriel("motion", "--other", "design")).toBe("no difference in 4 animations");
  await oriel.open(page({ seconds: 5, easing: "linear", extra: "<marquee>old</marquee>" }));
  expect((await oriel("motion", "--other", "design")).split("\n").sort()).toEqual([
    "4 differences, here → design",
    "div.strip run: duration 5000 → 10000",
    "div.strip run: pxPerSecond 100 → 50",
    "marquee left: only here",
    "p.card color, transform: easing linear → ease-out",
  ]);
});

test("--observe is within 2% on speed and 5% on duration", async () => {
  await oriel.open(`<style>div { width: 50px; height: 20px }</style><div id=belt><p>rides along</div><div id=drawer></div><button>open</button>
    <script>requestAnimationFrame(function roll(time) { belt.style.transform = "translateX(" + -((time * 0.12) % 150) + "px)"; requestAnimationFrame(roll) });
    document.querySelector("button").onclick = () => {
      const start = performance.now();
      requestAnimationFrame(function slide() {
        const t = Math.min(1, (performance.now() - start) / 1000);
        drawer.style.marginLeft = 300 * (1 - (1 - t) ** 3) + "px";
        if (t < 1) requestAnimationFrame(slide);
      });
    }</script>`);
  const { animations } = await oriel.json("motion", "--observe", "1800", "--click", "button");
  expect(animations).toMatchObject([
    { selector: "div#belt", name: "x", easing: "linear", iterations: "infinite" },
    { selector: "div#drawer", name: "x", easing: "easeOutCubic", iterations: 1, keyframes: [{ x: 0 }, { x: 300 }] },
  ]);
  const [belt, drawer] = animations;
  expect(Math.abs(belt.pxPerSecond / 120 - 1)).toBeLessThan(0.02);
  expect(Math.abs(belt.duration / 1250 - 1)).toBeLessThan(0.05);
  expect(Math.abs(drawer.duration / 1000 - 1)).toBeLessThan(0.05);
});
