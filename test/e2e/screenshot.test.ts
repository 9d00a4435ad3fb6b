import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { refOf, useOriel } from "../support/oriel.ts";
import { readImage, SPINNER_AND_CARET } from "../support/pixels.ts";

const oriel = useOriel();
const BARE = "<style>body{margin:0}</style>";
const block = (height, colour, id = "") => `<div id="${id}" style="height:${height};background:${colour}"></div>`;
const shoot = async (...args) => {
  const data = await oriel.json("screenshot", ...args);
  return { ...data, ...readImage(data.path) };
};
const corners = ({ width, height, at }) => [width, height, at(0, 0), at(width - 1, height - 1)];

describe("an element", () => {
  const FAR = `${BARE}<div style="position:sticky;top:0;height:60px;background:#000"></div>${block("9000px", "#fff")}
    <div id="far" style="margin-left:70px;width:200px;height:100px;background:#00f"></div>${block("900px", "#fff")}`;

  test("far down a background tab has its own pixels, and the tab stays where it was", async () => {
    await oriel.open(FAR, "--tab", "back");
    await oriel("tab", "t1");
    await oriel.read("scrollTo(0, 300)", "--tab", "back");
    expect(corners(await shoot("#far", "--tab", "back"))).toEqual([200, 100, "#0000ff", "#0000ff"]);
    expect(await oriel.read("scrollY", "--tab", "back")).toBe(300);
  });

  test("under a fixed bar is taken clear of it, or the bar is named", async () => {
    await oriel.open(`${BARE}<nav style="position:fixed;inset:0 0 auto;height:60px;background:#000"></nav>
      ${block("2000px", "#fff", "first")}${block("700px", "#00f", "tall")}${block("100px", "#0f0", "small")}${block("2000px", "#fff")}`);
    await oriel.read("scrollTo(0, 2690)");
    expect(corners(await shoot("#small"))).toEqual([1280, 100, "#00ff00", "#00ff00"]);
    expect(corners(await shoot("#tall"))).toEqual([1280, 700, "#0000ff", "#0000ff"]);
    expect((await shoot("#first")).notes[0]).toStartWith("nav lies over");
    expect(await oriel.read("scrollY")).toBe(2690);
  });

  test("at scale 2 has twice the pixels, as has a page of several strips", async () => {
    const session = ["--session", "sharp"];
    await oriel("set", "viewport", "400", "300", "2", ...session);
    await oriel.open(FAR, ...session);
    expect(corners(await shoot("#far", ...session))).toEqual([400, 200, "#0000ff", "#0000ff"]);
    const { height, at } = await shoot("--full", ...session);
    expect([height, at(140, 18119), at(140, 18120)]).toEqual([20120, "#ffffff", "#0000ff"]);
    await oriel("close", ...session);
  });

  test("in a scroller in a cross-site frame is brought into view", async () => {
    const inner = oriel.server.page(`<div style="height:120px;overflow:auto">${block("700px", "#fff")}
      <div id="deep" style="width:50px;height:40px;background:#0f0"></div></div>`);
    await oriel.open(`${block("3000px", "#fff")}<iframe src="${oriel.server.crossSite(inner)}"></iframe>`);
    expect(corners(await shoot("#deep"))).toEqual([50, 40, "#00ff00", "#00ff00"]);
    expect(await oriel.read("scrollY")).toBe(0);
  });

  test("on a right-to-left page that overflows is found, near or far", async () => {
    await oriel.open(`<!doctype html><html dir="rtl">${BARE}<div id="near" style="width:90px;height:50px;background:#f00"></div>
      <div id="far" style="width:100px;height:50px;margin-right:1900px;background:#0f0"></div>`);
    expect(corners(await shoot("#near"))).toEqual([90, 50, "#ff0000", "#ff0000"]);
    expect(corners(await shoot("#far"))).toEqual([100, 50, "#00ff00", "#00ff00"]);
    const { width, at } = await shoot("--full");
    expect([width, at(1999, 0), at(0, 50)]).toEqual([2000, "#ff0000", "#00ff00"]);
  });

  test("taller than the viewport is whole, and a hidden one is an error", async () => {
    await oriel.open(`${BARE}${block("500px", "#fff")}${block("2000px", "#f00", "tall")}<p hidden>No</p>`);
    expect(corners(await shoot("#tall", "tall.png"))).toEqual([1280, 2000, "#ff0000", "#ff0000"]);
    expect((await oriel.fails("screenshot", "p")).code).toBe("hidden");
  });
});

describe("--full", () => {
  test("30,000 px are whole, with 100vh unstretched and both kinds of lazy image loaded", async () => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h9v9H0z" fill="#0f0"/></svg>`;
    oriel.server.route("/lazy.svg", () => new Response(svg, { headers: { "content-type": "image/svg+xml" } }));
    await oriel.open(`${BARE}<style>img{display:block;width:100px;height:100px}</style>${block("100vh", "#f00")}
      ${block("14280px", "#fff")}<img id="late" data-src="/lazy.svg?2">${block("14800px", "#00f")}<img loading="lazy" src="/lazy.svg?1">
      <script>new IntersectionObserver(([seen]) => seen.isIntersecting && (late.src = late.dataset.src)).observe(late)</script>`);
    const { height, at, notes } = await shoot("--full");
    expect([height, at(5, 719), at(5, 720), at(50, 15050), at(5, 29899), at(50, 29950), notes]).toEqual([
      30000,
      "#ff0000",
      "#ffffff",
      "#00ff00",
      "#0000ff",
      "#00ff00",
      undefined,
    ]);
    expect(await oriel.read("[scrollY, innerHeight, document.images[1].loading]")).toEqual([0, 720, "lazy"]);
    expect((await oriel.fails("screenshot", "tall.webp", "--full")).code).toBe("too_large");
  });

  test("the page hears of no resize but a real one", async () => {
    await oriel.open(
      `${block("3000px", "#f00")}<script>sizes = []; onresize = () => sizes.push(innerWidth + "x" + innerHeight)</script>`,
    );
    for (let round = 0; round < 6; round++) await oriel("screenshot", "--full");
    for (const width of ["900", "1280"]) {
      await oriel("set", "viewport", width, "720");
      await oriel("wait", "--fn", `sizes.at(-1) === "${width}x720"`);
    }
    expect(await oriel.read("sizes")).toEqual(["900x720", "1280x720"]);
  });

  test("what a media query restarts or sets off in the capture is at rest, or where seek holds it", async () => {
    await oriel.open(`${BARE}<style>div { height: 100px } @keyframes paint { from { background: #000 } to { background: #00f } }
      #enters { background: #00f; animation: paint 60s step-end } #fades { background: #0f0; transition: 60s step-end }
      @media (max-width: 500px) { #enters { display: none } #fades { background: #f00; transition: none } }</style>
      <div id="enters"></div><div id="fades"></div>${block("2000px", "#fff")}`);
    const colours = async () => {
      const { at } = await shoot("--full");
      return [at(5, 50), at(5, 150)];
    };
    expect(await colours()).toEqual(["#0000ff", "#00ff00"]);
    await oriel.read("fades.remove()");
    await oriel("seek", "50%");
    for (const _ of [1, 2]) expect(await colours()).toEqual(["#000000", "#ffffff"]);
    expect((await oriel.json("seek", "--resume")).animations).toBe(1);
  });

  test("what renders or fades in only when scrolled to is there, and what hides again is named", async () => {
    await oriel.open(`${BARE}<style>div[id] { opacity: 0; transition: 9s } #stays.seen, #leaves.seen { opacity: 1 }</style>${block("2100px", "#fff")}
      ${block("300px", "#f00", "stays")}${block("300px", "#0f0", "leaves")}<p style="height:2000px;margin:0"></p>
      <section style="content-visibility:auto"><p style="height:300px;margin:0;background:#00f"></section>
      <script>const watch = (element, change) => new IntersectionObserver((all) => change(element.classList, all.at(-1).isIntersecting), { threshold: 0.5 }).observe(element);
      watch(stays, (list, isSeen) => isSeen && list.add("seen")); watch(leaves, (list, isSeen) => list.toggle("seen", isSeen))</script>`);
    const { at, height, notes } = await shoot("--full");
    expect([height, at(5, 2200), at(5, 4999)]).toEqual([5000, "#ff0000", "#0000ff"]);
    expect(notes).toEqual([
      expect.stringContaining("1 element that the page shows only while in view, such as div#leaves"),
    ]);
    expect(await oriel.read("[scrollY, document.adoptedStyleSheets.length]")).toEqual([0, 0]);
  });

  test("an app shell says what its scroller hides", async () => {
    await oriel.open(`${BARE}<main style="height:100vh;overflow:auto">${block("5000px", "#f00")}</main>`);
    expect((await shoot("--full")).notes[0]).toContain(
      "main scrolls by itself, and 4,280 px of it are not in the picture",
    );
  });
});

test("--annotate draws each ref on the picture, and leaves the DOM alone", async () => {
  const view =
    await oriel.open(`<button style="margin:100px">Pay</button>${block("2000px", "#fff")}<a href="#">Below</a>
    <script>changes = 0; onload = () => new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true })</script>`);
  const { annotations, at } = await shoot("--annotate");
  expect(annotations.map(({ ref, name }) => [`@${ref}`, name])).toEqual([[refOf(view, 'button "Pay"'), "Pay"]]);
  const { x, y } = annotations[0].box;
  expect([x, at(x, y + 5), at(x, y - 10)]).toEqual([108, "#dc003c", "#dc003c"]);
  expect(await oriel("screenshot", "--annotate", "--full")).toMatch(
    /\.png\n\[e\d+ button "Pay"\]\n\[e\d+ link "Below"\]$/,
  );
  expect(await oriel.read("changes")).toBe(0);
});

test("--if-changed sees past a spinner and a caret, and counts from the last file saved", async () => {
  await oriel.open(`${SPINNER_AND_CARET}<div id="bar" style="width:0;height:100px;background:#000"></div>`);
  await oriel("screenshot");
  expect(await oriel("screenshot", "same.png", "--if-changed")).toBe("unchanged");
  expect(existsSync(`${oriel.cwd}/same.png`)).toBe(false);
  const widen = async (px) => {
    await oriel.read(`bar.style.width = "${px}px"`);
    return (await oriel.json("screenshot", "--if-changed", "--threshold", "0.01")).path;
  };
  expect(await widen(60)).toBeUndefined();
  expect(await widen(120)).toEndWith(".png");
  expect(
    await oriel.read("[spinner.getAnimations()[0].playbackRate, getComputedStyle(document.activeElement).caretColor]"),
  ).toEqual([1, "rgb(0, 0, 0)"]);
});

test("the session keeps its folder, format and quality, and a path's extension wins", async () => {
  const session = ["--session", "formats"];
  await oriel.open(
    `<body style="background:linear-gradient(red,blue)">${"Some words. ".repeat(900)}`,
    ...session,
    "--screenshot-dir",
    "shots",
    "--screenshot-format",
    "jpeg",
  );
  const fine = await oriel("shot", ...session);
  const rough = await oriel("shot", ...session, "--screenshot-quality", "5");
  expect(fine).toStartWith(`${oriel.cwd}/shots/`);
  expect(readFileSync(fine).toString("hex", 0, 2)).toBe("ffd8");
  expect(readFileSync(rough).length).toBeLessThan(readFileSync(fine).length / 2);
  expect(readFileSync(await oriel("shot", "a.WEBP", ...session)).toString("latin1", 8, 12)).toBe("WEBP");
  expect((await oriel.fails("shot", "a.gif", ...session)).error).toContain("must end in .png, .jpg or .webp");
});

test("pdf prints every page", async () => {
  await oriel.open(`<p style="break-after:page">One</p><p>Two</p>`);
  expect(readFileSync(await oriel("pdf", "out/page.pdf"), "latin1")).toMatch(/^%PDF.*\/Count 2\b/s);
});
