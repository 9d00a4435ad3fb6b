import { afterAll, afterEach } from "bun:test";
import puppeteer from "puppeteer-core";
import { AGENT_MARKERS } from "../../src/protocol/caller-variables.ts";
import { BROWSER, eventually } from "./oriel.ts";

/** Variables that undo the marks of any coding agent that runs the tests. */
export const AS_A_PERSON = Object.fromEntries(AGENT_MARKERS.map((name) => [name, ""]));

/** A second Chrome that plays a person: it opens a window's address, and has only its mouse, keys and eyes. */
export function usePerson(oriel) {
  let launched: ReturnType<typeof puppeteer.launch>;
  const viewers = [];
  afterEach(async () => {
    await Promise.all(viewers.splice(0).map((viewer) => viewer.isClosed() || viewer.close()));
  });
  afterAll(async () => (await launched)?.close());

  async function visit(url, { width = 900, height = 600, scale = 1, isPainted = true } = {}) {
    launched ??= puppeteer.launch({
      executablePath: BROWSER,
      headless: /headless.shell/.test(BROWSER) ? "shell" : true,
      pipe: true,
      args: process.getuid() === 0 ? ["--no-sandbox"] : [],
    });
    const viewer = await (await launched).newPage();
    viewers.push(viewer);
    await viewer.setViewport({ width, height, deviceScaleFactor: scale });
    await viewer.goto(url);

    /** A point of the shown page, in the viewer. */
    const at = async (x, y) => [x, y + (await viewer.$eval("main", (stage) => stage.getBoundingClientRect().top))];
    const person = {
      viewer,
      at,
      clickAt: async (x, y, options) => viewer.mouse.click(...(await at(x, y)), options),
      /** Clicks an element of the shown page, at a share of its width. */
      async click(selector, across = 0.5) {
        const box = await oriel.read(
          `document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect().toJSON()`,
        );
        await person.clickAt(box.x + box.width * across, box.y + box.height / 2);
      },
      async chord(...keys) {
        for (const key of keys) await viewer.keyboard.down(key);
        for (const key of keys.toReversed()) await viewer.keyboard.up(key);
      },
      allowClipboard: () =>
        viewer
          .browserContext()
          .overridePermissions(new URL(url).origin, ["clipboard-read", "clipboard-sanitized-write"]),
      async command(line) {
        await person.chord("Control", ";");
        await viewer.keyboard.type(`${line}\n`);
      },
      /** Waits for some text in a part of the viewer itself. */
      reads: (selector, text) =>
        eventually(async () => (await viewer.$eval(selector, (part) => part.innerText).catch(() => "")).includes(text)),
      /** The colour that the viewer shows at a point of the page, as "r,g,b" rounded to black or full. */
      colourAt: (x, y) =>
        viewer.$eval(
          "canvas",
          (canvas, x, y) => {
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(canvas, -x * devicePixelRatio, -y * devicePixelRatio);
            return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((part) => (part > 127 ? 255 : 0)).join();
          },
          x,
          y,
        ),
      sees: (x, y, colour) => eventually(async () => (await person.colourAt(x, y)) === colour),
      /** Waits until the page's frames have the viewer's size. */
      settled: () =>
        viewer.waitForFunction(() => {
          const { width, height, clientWidth, clientHeight } = document.querySelector("canvas");
          return width === clientWidth * devicePixelRatio && height === clientHeight * devicePixelRatio;
        }),
    };
    if (isPainted) await person.settled();
    return person;
  }

  return {
    visit,
    /** Shows the active tab, and opens its address. */
    show: async (options) => visit((await oriel.json("show", "--print-url")).url, options),
    /** Waits until an expression in the shown page has this value. */
    until: (js, value, ...args) =>
      eventually(async () => Bun.deepEquals(await oriel.read(js, ...args), value), 10_000).catch(async () => {
        throw new Error(`${js} is ${JSON.stringify(await oriel.read(js, ...args))}, not ${JSON.stringify(value)}`);
      }),
  };
}
