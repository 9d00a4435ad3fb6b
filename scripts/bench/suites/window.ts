import puppeteer from "puppeteer-core";
import type { Bench } from "../bench.ts";
import { pythonDocsPage, shopPage } from "../pages.ts";

const ROUNDS = Number(process.env.BENCH_ROUNDS) || 30;
const WATCH_MS = 3000;
const TICK_MS = 10;

// These run in the viewer, whose canvas fires "frame" as it takes each one.
const NEXT_FRAME = `new Promise((drawn) => page.addEventListener("frame", () => page.width === innerWidth && drawn(Date.now())))`;
const KEY_TO_PIXELS = `new Promise((seen) => {
  const pixel = () => {
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(page, 0, 0);
    return copy.getImageData(0, 0, 1, 1).data[0] > 127;
  };
  const before = pixel();
  addEventListener("keydown", ({ timeStamp }) => {
    page.addEventListener("frame", function check() {
      const now = performance.now();
      if (pixel() === before) return;
      page.removeEventListener("frame", check);
      seen(now - timeStamp);
    });
  }, { once: true, capture: true });
})`;
const SCROLL = `new Promise((done) => {
  let frames = 0;
  page.addEventListener("frame", () => frames++);
  const wheel = setInterval(() => page.dispatchEvent(new WheelEvent("wheel", { clientX: 640, clientY: 400, deltaY: 30 })), 16);
  setTimeout(() => (clearInterval(wheel), done(frames)), ${WATCH_MS});
})`;

function median(values: number[]): string {
  return `${values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)].toFixed(0)} ms`;
}

/** The viewer is a second Chrome on the same machine, so its work is in every figure. */
export default async function window(bench: Bench): Promise<void> {
  const { oriel, server } = bench;
  const json = async (...args: string[]) => JSON.parse(await oriel("--json", ...args)).data;
  const row = (work: string, figure: string, goal: string): void => bench.row(work, figure, "", undefined, goal);
  const lamp = `<div id=lamp style="position:fixed;top:0;left:0;width:40px;height:40px;background:#000;z-index:9"></div>
    <script>let on; onkeydown = () => lamp.style.background = (on = !on) ? "#fff" : "#000"</script>`;
  await oriel("open", server.page(shopPage() + lamp));
  await using browser = await puppeteer.launch({
    executablePath: bench.chrome,
    headless: /headless.shell/.test(bench.chrome) ? "shell" : true,
    pipe: true,
    args: process.getuid?.() === 0 ? ["--no-sandbox"] : [],
    // A driver that watches the network is sent a copy of every frame, which no real viewer pays for.
    networkEnabled: false,
    // Not the size of the agent's viewport, so that each `show` lays the page out anew.
    defaultViewport: { width: 1300, height: 776 },
  });
  const viewer = await browser.newPage();
  await viewer.goto((await json("show", "--print-url")).url);
  await viewer.waitForSelector("#done");

  /** Starts a measurement in the viewer, then does what it waits for. */
  async function timed(watch: string, act: () => Promise<unknown>): Promise<number> {
    await Bun.sleep(100);
    await viewer.evaluate(`void (window.watched = ${watch})`);
    await act();
    return viewer.evaluate("watched");
  }

  const shows: number[] = [];
  const keys: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await oriel("hide");
    let startedAt = 0;
    const drawnAt = await timed(NEXT_FRAME, () => {
      startedAt = Date.now();
      return oriel("show");
    });
    shows.push(drawnAt - startedAt);
    keys.push(await timed(KEY_TO_PIXELS, () => viewer.keyboard.press("x")));
  }
  row("`show` to the first frame, with the viewer open", median(shows), "under 100 ms");
  row("A key press to its pixels", median(keys), "under 50 ms");

  await oriel("hide");
  await oriel("open", pythonDocsPage());
  await timed(NEXT_FRAME, () => oriel("show"));
  const frames: number = await viewer.evaluate(SCROLL);
  if ((await json("eval", "scrollY")).result < 1000) throw new Error("the page did not scroll");
  row("Scrolling the large page, 1300×720", `${((frames * 1000) / WATCH_MS).toFixed(0)} frames a second`, "30");

  const { pid } = await json("daemon", "status");
  const daemon = async (file: string, pattern: RegExp): Promise<number[]> =>
    (pattern.exec(await Bun.file(`/proc/${pid}/${file}`).text()) ?? []).slice(1).map(Number);
  const busyMs = async (): Promise<number> =>
    (await daemon("stat", /\) (?:\S+ ){11}(\d+) (\d+)/)).reduce((sum, ticks) => sum + ticks * TICK_MS, 0);
  const megabytes = async (): Promise<number> => (await daemon("status", /VmRSS:\s+(\d+)/))[0] / 1024;

  await oriel("eval", "void setInterval(() => scrollBy(0, 5), 16)");
  await viewer.evaluate("void (createImageBitmap = () => new Promise(() => {}))");
  await Bun.sleep(WATCH_MS);
  const before = await megabytes();
  await Bun.sleep(WATCH_MS * 3);
  const growth = (await megabytes()) - before;
  row(`The daemon's growth in ${(WATCH_MS * 3) / 1000} s of a stalled viewer`, `${growth.toFixed(1)} MB`, "none");

  await oriel("hide");
  await Bun.sleep(WATCH_MS);
  const busyBefore = await busyMs();
  await Bun.sleep(WATCH_MS);
  row(
    `The daemon's CPU in ${WATCH_MS / 1000} s, hidden again and still scrolling`,
    `${(await busyMs()) - busyBefore} ms`,
    "none",
  );
}
