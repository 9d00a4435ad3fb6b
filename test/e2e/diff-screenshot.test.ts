import { describe, expect, test } from "bun:test";
import { linkSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { BINARY, refOf, useOriel } from "../support/oriel.ts";
import { readImage, SPINNER_AND_CARET, writePng } from "../support/pixels.ts";

const oriel = useOriel();
const file = (name) => `${oriel.cwd}/${name}`;
const diff = (...args) => oriel.json("diff", "screenshot", ...args);
const told = ({ causes }) =>
  causes.map(({ selector, property, actual, expected }) => `${selector} ${property} ${actual} → ${expected}`);
const openBoth = async (ours, theirs) => {
  await oriel.open(theirs, "--tab", "design", "-q");
  await oriel.open(ours, "--tab", "t1", "-q");
  await oriel("tab", "t1");
};
const against = async (ours, theirs, ...args) => {
  await openBoth(ours, theirs);
  return diff("--other", "design", ...args);
};

const card = (name) => `<li class="card"><b>${name}</b> <button>Add</button></li>`;
const page = (css = "", names = ["Kettle", "Lamp", "Chair"]) => `<style>
  h1 { margin: 20px 0 0.5em } .cta { display: inline-block; padding: 0.5em; border: 1px solid; border-radius: 4px; color: #635bff }
  .card { padding: 8px; background: #eee } .tag::after { content: "new"; color: red } ${css}</style>
  <h1 class="hero">Shop</h1><p class="tag">All that a <em>home</em> needs</p><a class="cta">Buy</a><ul>${names.map(card).join("")}</ul>`;

describe("against a tab, the one cause of", () => {
  test.each([
    ["a radius", ".cta { border-radius: 8px }", "a.cta border-radius 4px → 8px"],
    ["a near colour, which the border takes too", ".cta { color: #635bfe }", "a.cta color #635bff → #635bfe"],
    ["a margin that shifts the page", "h1 { margin-top: 30px }", "h1.hero margin-top 20px → 30px"],
    ["an inherited size, with lengths in em", "body { font-size: 20px }", "body font-size 16px → 20px"],
    ["a rule for many", ".card { padding: 8px 20px }", "li.card padding 8px → 8px 20px"],
    ["a flex box, whose children become blocks", ".card { display: flex }", "li.card display list-item → flex"],
    ["a hidden subtree", "ul { display: none }", "ul display block → none"],
    ["a pseudo-element", ".tag::after { color: blue }", "p.tag::after color #ff0000 → #0000ff"],
  ])("%s", async (_, css, cause) => {
    const result = await against(page(), page(css));
    expect(told(result)).toEqual([cause]);
    expect(result.matchPercent).toBeLessThan(100);
    expect(result.regions.flatMap(({ causes }) => causes)).toEqual(result.regions[0].causes);
  });

  test("a missing item, an extra one, and other words", async () => {
    expect(told(await against(page("", ["Kettle", "Chair"]), page()))).toEqual([
      'ul presence absent → li.card "Lamp Add"',
    ]);
    expect(told(await against(page(), page("", ["Kettle", "Chair"])))).toEqual([
      'ul > li.card:nth-child(2) presence li.card "Lamp Add" → absent',
    ]);
    expect(told(await against(page(), page().replace("Shop", "Store")))).toEqual(["h1.hero text Shop → Store"]);
  });

  test("a part of a table that is lifted out, and so becomes a block", async () => {
    const table = (style) => `<table><tbody style="${style}"><tr><td>Kettle</table><p>Below`;
    expect(told(await against(table("position:absolute"), table("")))).toEqual(["tbody position absolute → static"]);
  });

  test("a section with another in its place", async () => {
    const rows = ["Kettle", "Lamp", "Chair"].map((name) => `<tr><td>${name}<td>$${name.length}`).join("");
    const table = `<h1>Shop</h1><table><thead><tr><th>Item<th>Price<tbody>${rows}</table>`;
    const found = told(await against(table, "<h1>Shop</h1>We are <code>closed</code> until <b>May</b>"));
    expect(found.filter((cause) => /\btd\b/.test(cause.split(" presence ")[0]))).toEqual([]);
  });

  test("a size, in other markup and a shadow root", async () => {
    const ours = `<div id="app"></div><script>app.attachShadow({ mode: "open" }).innerHTML =
      '<div class="title" style="font:700 40px serif;margin:9px">Shop</div><div><a style="color:red">Buy</a></div>'</script>`;
    const theirs = `<main><header><h1 style="font:700 48px serif;margin:9px">Shop</h1></header><div><a><span style="color:red">Buy</span></a></div></main>`;
    expect(told(await against(ours, theirs))).toEqual(["div.title font-size 40px → 48px"]);
  });

  test("a drawing, which no style explains", async () => {
    const drawing = (colour) =>
      `<canvas id="chart"></canvas><script>with (chart.getContext("2d")) fillStyle = "${colour}", fillRect(0, 0, 300, 150)</script>`;
    const result = await against(drawing("red"), drawing("blue"));
    expect(told(result)).toEqual(["canvas#chart pixels #ff0000 → #0000ff"]);
    expect(result.regions).toMatchObject([{ x: 8, y: 8, width: 300, height: 150 }]);
  });
});

test("causes come the largest first, and a password is not among them", async () => {
  const field = (value) => `<input type="password" value="${value}">`;
  const result = await against(
    page() + field("hunter2"),
    page(".cta { border-radius: 9px } .card { background: #ddd }") + field("hunter"),
  );
  expect(result.causes.slice(0, 2).map(({ property }) => property)).toEqual(["background-color", "border-radius"]);
  expect(JSON.stringify(result)).not.toContain("hunter");
});

test("a spinner and a caret match themselves, in a tab and in a file, and run on", async () => {
  await openBoth(SPINNER_AND_CARET, SPINNER_AND_CARET);
  await oriel("screenshot", "spinner.png");
  for (let round = 0; round < 5; round++) {
    expect(await oriel("diff", "--other", "design")).toBe("100% match");
    expect(await oriel("diff", "--baseline", "spinner.png", "--min-match", "100")).toBe("100% match");
  }
  expect(await oriel.read("spinner.getAnimations()[0].playbackRate", "--tab", "design")).toBe(1);
});

test("a field that takes the focus while its picture is taken shows no caret", async () => {
  await oriel.open(`${SPINNER_AND_CARET.replace("autofocus", "id=field")}<script>
    const look = () => spinner.getAnimations()[0].playbackRate ? requestAnimationFrame(look) : field.focus(); look()</script>`);
  await oriel("screenshot", "focusing.png");
  expect(await oriel.read("document.activeElement.id")).toBe("field");
  expect(await oriel("diff", "--baseline", "focusing.png")).toBe("100% match");
});

test("a font that is slow to load is waited for", async () => {
  oriel.server.route("/slow.woff2", async () => (await Bun.sleep(600)) ?? new Response("", { status: 404 }));
  const text = (face) => `<style>${face}</style><p style="font: 40px slow, serif">Words</p>`;
  const result = await against(
    text("@font-face { font-family: slow; src: url(/slow.woff2); font-display: block }"),
    text(""),
  );
  expect(result.matchPercent).toBe(100);
});

test("other heights are said, the overlap is scored, and the rest counts against --min-match", async () => {
  const tall = (height) => `<body style="margin:0"><div id="fill" style="height:${height}px"></div>`;
  const result = await against(tall(1000), tall(2000), "--full");
  expect(result).toMatchObject({
    matchPercent: 99.99,
    differingPixels: 0,
    sizeMismatch: { actual: { height: 1000 }, wholePercent: 50 },
  });
  expect(told(result)).toEqual(["div#fill height 1000px → 2000px"]);
  const missed = await oriel.fails("diff", "--other", "design", "--full", "--min-match", "90");
  expect([missed.exitCode, missed.data.matchPercent]).toEqual([1, 99.99]);
  expect(missed.error).toContain("The sizes differ: 1280×1000, expected 1280×2000");
});

test("-s and --ignore narrow what is compared", async () => {
  await openBoth(page(), page("button { color: red }"));
  expect((await diff("--other", "design", "--ignore", "button")).matchPercent).toBe(100);
  expect((await diff("--other", "design", "-s", "h1")).matchPercent).toBe(100);
  const ref = refOf(await oriel("snapshot"), 'button "Add"');
  expect((await diff("--other", "design", "-s", ref)).causes).toMatchObject([
    { property: "color", expected: "#ff0000" },
  ]);
  expect((await oriel.fails("diff", "--other", "design", "--ignore", "html", "--ignore", "ul", "-s", "ul")).code).toBe(
    "usage",
  );
});

test("--widths scores each width, and gives both tabs their viewports back", async () => {
  const result = await against(page(), page("@media (max-width: 500px) { h1 { color: red } }"), "--widths", "1000,375");
  expect(result.widths.map(({ width, causes }) => [width, causes.length])).toEqual([
    [1000, 0],
    [375, 1],
  ]);
  expect(result.width).toBe(375);
  expect([await oriel.read("innerWidth"), await oriel.read("innerWidth", "--tab", "design")]).toEqual([1280, 1280]);
});

test("two tabs can be compared with each other at once", async () => {
  await openBoth(page(), page());
  const replies = await Promise.all([diff("--other", "design"), diff("--tab", "design", "--other", "t1")]);
  expect(replies.map(({ matchPercent }) => matchPercent)).toEqual([100, 100]);
});

test("the report's slider works in a browser, and a page's words stay text", async () => {
  const side = (colour, words) => `<body style="background:${colour}"><p>${words}</p>`;
  await against(
    side("#f00", "&lt;img src=x onerror=alert(1)>"),
    side("#00f", "plain"),
    "--report",
    "report.html",
    "--heatmap",
    "heat.png",
  );
  expect(readImage(file("heat.png")).at(600, 600)).toBe("#ff0000");
  expect(await oriel("open", "report.html")).toContain("background-color");
  expect(await oriel.read("[document.images.length, document.body.innerText.includes('<img src=x')]")).toEqual([
    3,
    true,
  ]);
  const middle = async () => readImage(await oriel("screenshot", ".stage")).at(200, 200);
  expect(await middle()).toBe("#ff0000");
  await oriel("fill", "input", "10");
  expect(await middle()).toBe("#0000ff");
});

describe("against a file", () => {
  test("the element under the region is named", async () => {
    await oriel.open(page());
    await oriel("screenshot", "shop.png");
    await oriel.read("document.querySelector('.cta').style.background = '#0a2540'");
    expect(told(await diff("--baseline", "shop.png"))).toEqual(["a.cta pixels #0a2540 → #ffffff"]);
  });

  test("a page that is pushed down has one cause, beside what else has changed", async () => {
    await oriel.open(`${page()}<p style="margin-top:90px">The end</p>`);
    await oriel("screenshot", "pushed.png");
    await oriel.read("document.querySelector('.tag').style.marginTop = '40px'");
    expect(told(await diff("--baseline", "pushed.png"))).toEqual([
      expect.stringMatching(/^(?:p.tag|em) offset \d+,97 → \d+,73$/),
    ]);
    await oriel.read("document.querySelector('ul + p').style.color = 'red'");
    expect((await diff("--baseline", "pushed.png")).causes.map(({ property }) => property)).toEqual([
      "offset",
      "pixels",
    ]);
  });

  test("one of the whole page, or at another scale, is said to be so", async () => {
    await oriel.open('<p style="height:900px">');
    await oriel("screenshot", "--full", "whole.png");
    expect((await diff("--baseline", "whole.png")).notes[0]).toContain("--full");
    expect((await diff("--baseline", "whole.png", "--widths", "640")).notes[0]).toContain("set viewport W H 2");
  });

  test("an output replaces the baseline only with --force, under any name", async () => {
    await oriel("screenshot", "kept.png");
    const before = readFileSync(file("kept.png"));
    linkSync(file("kept.png"), file("link.png"));
    for (const output of ["kept.png", "link.png"])
      expect((await oriel.fails("diff", "--baseline", "kept.png", "--output", output)).error).toContain("--force");
    expect(readFileSync(file("kept.png"))).toEqual(before);
    expect((await diff("--baseline", "kept.png", "--output", "kept.png", "--force")).matchPercent).toBe(100);
    expect(readFileSync(file("kept.png"))).not.toEqual(before);
  });

  test("a bad baseline is an error that says what is wrong", async () => {
    const good = readFileSync(await oriel("screenshot"));
    const flipped = Buffer.from(good);
    flipped[100] ^= 255;
    const cases = {
      "is empty": "",
      "is not a PNG": "<html>",
      "is a JPEG": readFileSync(await oriel("screenshot", "photo.jpg")),
      "is cut short": good.subarray(0, 500),
      "is a damaged PNG": flipped,
      "is 100000×100000": writePng({ width: 100_000, height: 100_000, depth: 8, colourType: 0 }, Buffer.alloc(9)),
    };
    expect(await oriel.fails("diff", "--baseline", "none.png")).toMatchObject({ code: "bad_image", exitCode: 1 });
    for (const [fault, bytes] of Object.entries(cases)) {
      writeFileSync(file("bad.png"), bytes);
      expect((await oriel.fails("diff", "--baseline", "bad.png")).error).toContain(`bad.png ${fault}`);
    }
  });

  test("1280×30,000 is compared to the last pixel, while another session goes on", async () => {
    await oriel.open(
      `<body style="margin:0;height:30000px"><i id="dot" style="position:absolute;left:9px;top:29999px;width:1px;height:1px"></i>`,
    );
    await oriel("screenshot", "--full", "tall.png");
    await oriel.read("dot.style.background = 'red'");
    await oriel.open("<title>Bystander</title>", "--session", "bystander");
    const diffing = diff("--baseline", "tall.png", "--full");
    expect(await oriel("get", "title", "--session", "bystander")).toBe("Bystander");
    expect(await diffing).toMatchObject({
      matchPercent: 99.99,
      regions: [{ x: 9, y: 29999, width: 1, height: 1, causes: [{ selector: "i#dot" }] }],
    });
  });
});

test("the convergence demo reaches its goal", async () => {
  const script = resolve(import.meta.dir, "../../examples/convergence/converge.mjs");
  const { stdout, exitCode } = await oriel.run([script], { binary: process.execPath, env: { ORIEL: BINARY } });
  const scores = stdout.split("\n").map(Number.parseFloat);
  expect([scores[0] < 90, scores.at(-1), exitCode]).toEqual([true, 100, 0]);
});
