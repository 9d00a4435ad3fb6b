import { expect, test } from "bun:test";
import { refOf, unnumbered, useOriel } from "../support/oriel.ts";

const oriel = useOriel();

test("dblclick, other buttons and hover are real, and hover sends nothing else", async () => {
  await oriel.open(`<style>#menu a{display:none}#menu:hover a{display:inline}</style><button id=b>B</button><div id=menu>Menu <a href=#>Item</a></div>
    <script>window.seen = []; for (const type of ["dblclick", "contextmenu", "keydown", "keypress", "keyup", "input"]) addEventListener(type, () => seen.push(type))</script>`);
  await oriel("dblclick", "#b");
  await oriel("click", "#b", "--button", "right");
  expect(unnumbered(await oriel("hover", "#menu"))).toContain('[link "Item"]');
  expect(await oriel.read("seen")).toEqual(["dblclick", "contextmenu"]);
});

test("HTML5 drag and drop carries its data, also to a place out of view, and a refused drop is an error", async () => {
  await oriel.open(`<div id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card 7')">Card</div><p id=wall>Wall</p><div style="height:2000px"></div>
    <div id=bin style="height:80px" ondragover="event.preventDefault()" ondrop="event.preventDefault(); this.textContent = event.dataTransfer.getData('text')">Bin</div>`);
  expect((await oriel.fails("drag", "#card", "#wall")).code).toBe("no_effect");
  expect(await oriel("drag", "#card", "#bin")).toContain("Bin → card 7");
  await oriel("click", "#wall");
});

test("a drag that follows the pointer arrives", async () => {
  await oriel.open(`<div id=knob style="position:absolute;left:0;top:0;width:40px;height:40px;cursor:grab">K</div><div id=goal style="position:absolute;left:300px;top:200px;width:40px;height:40px">G</div>
    <script>knob.onpointerdown = () => { onpointermove = ({ x, y, buttons }) => { if (buttons) Object.assign(knob.style, { left: x - 20 + "px", top: y - 20 + "px" }) } }</script>`);
  await oriel("drag", "#knob", "#goal");
  expect((await oriel.json("get", "box", "#knob")).box).toMatchObject({ x: 300, y: 200 });
});

test("scroll moves the page, shows what came into view, and fails at the end", async () => {
  await oriel.open(
    Array.from({ length: 400 }, (_, index) => `<p style="height:50px;margin:0">Paragraph number ${index}</p>`).join(""),
  );
  const reply = await oriel("scroll", "down", "5000");
  expect(reply).toStartWith("scrolled down 5000 px, to 26%");
  expect(reply).toContain("Paragraph number 105");
  await oriel("scrollintoview", "text=Paragraph number 399");
  expect((await oriel.fails("scroll", "down")).error).toContain("already at its bottom");
  await oriel("mouse", "wheel", "-300");
  await oriel("wait", "--fn", "document.scrollingElement.scrollHeight - innerHeight - scrollY >= 290");
});

test("in an app shell, scroll finds the part that scrolls, and loads what comes on scrolling", async () => {
  const page =
    await oriel.open(`<body style="margin:0;overflow:hidden"><main id=main style="height:100vh;overflow:auto"><div style="height:900px">Top</div></main>
    <script>main.onscroll = () => main.insertAdjacentHTML("beforeend", "<p>More</p>")</script>`);
  expect(await oriel("scroll", "down", "100")).toContain("+ More");
  await oriel("scroll", "up", "40", "-s", refOf(page, "scrollable"));
  expect(await oriel.read("main.scrollTop")).toBe(60);
});

test("mouse --human follows the same curve for the same seed, and ends on its point", async () => {
  const trace = async (seed) => {
    await oriel.open(
      "<script>window.path = []; onmousemove = ({ x, y, buttons }) => path.push([x, y, buttons])</script>",
    );
    await oriel(
      "batch",
      "--bail",
      "mouse move 10 10",
      "mouse down",
      "eval path.length=0",
      `mouse move 500 300 --human --steps 8 --duration 0 --seed ${seed}`,
      "mouse up",
    );
    return oriel.read("path");
  };
  const path = await trace(7);
  expect(path.at(-1)).toEqual([500, 300, 1]);
  expect(await trace(7)).toEqual(path);
  expect(await trace(8)).not.toEqual(path);
});

test("a drop that renames its target leaves the target's ref usable", async () => {
  const page = await oriel.open(`<div id=card draggable=true>Card</div><p>Drop on:</p>
    <button ondragover="event.preventDefault()" ondrop="this.textContent = 'Bin (1)'" onclick="window.hit = true">Bin</button>`);
  await oriel("drag", "#card", refOf(page, "button"));
  await oriel("click", refOf(page, "button"));
  expect(await oriel.read("hit")).toBe(true);
});

test("a drag that only draws a line between two ports has had its effect", async () => {
  await oriel.open(`<svg width=300 height=60><rect id=a width=20 height=20 /><rect id=b x=200 width=20 height=20 /></svg>
    <script>b.onpointerup = () => b.insertAdjacentHTML("afterend", "<line x1=20 x2=200 stroke=red />")</script>`);
  await oriel("drag", "#a", "#b");
  expect((await oriel.json("get", "count", "line")).count).toBe(1);
});

test("the areas of an image map are links, which are hit whatever their shape and place", async () => {
  const picture = `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='3000' height='3000'/>`;
  const opened = await oriel.open(`<div hidden><map name=plan>
      <area coords="0,0,60,40" href=#hall alt=Hall><area shape=circle coords="2900,2900,20" href=#well title=Well>
      <area shape=poly coords="100,0,400,0,400,20,120,20,120,300,100,300" href=#corridor><area coords="0,50,9,59" alt=Wall>
      <area coords="0,100,40,140" alt=Bell onclick="location.hash = 'bell'"><area shape=default href=#garden alt=Garden></map></div>
    <map name=unused><area shape=default href=#none alt=None></map>
    <div style="margin-top:900px;height:400px;overflow:auto"><img src="${picture}" alt=Plan usemap=#plan></div>`);
  expect(unnumbered(opened)).toContain(
    '![Plan] [link "Hall"] [link "Well"] [link "corridor"] [clickable "Bell"] [link "Garden"]',
  );
  for (const control of ['link "Well"', 'link "Hall"', 'link "corridor"', 'clickable "Bell"', 'link "Garden"']) {
    await oriel("click", refOf(opened, control));
    expect(await oriel.read("location.hash")).toBe(`#${control.split('"')[1].toLowerCase()}`);
  }
  expect((await oriel.json("get", "box", "alt=Hall")).box).toMatchObject({ width: 60, height: 40 });
  expect((await oriel.json("is", "visible", "alt=None")).visible).toBe(false);
});

test("a ring, a curve, a level line and a clipped shape are hit, though they fill little of their boxes", async () => {
  await oriel.open(`<svg width=400 height=200 fill=none stroke=red stroke-width=4><circle id=ring cx=60 cy=60 r=50 />
      <path id=curve d="M150 5 C 390 5 390 5 390 195"/><line id=level x1=0 x2=100 y1=180 y2=180 /></svg>
    <div id=corner style="width:100px;height:100px;clip-path:polygon(0 0,100% 0,100% 9%,9% 9%,9% 100%,0 100%)"></div>
    <script>window.hits = []; onclick = ({ target }) => hits.push(target.id)</script>`);
  const shapes = ["ring", "curve", "level", "corner"];
  for (const id of shapes) await oriel("click", `#${id}`);
  expect(await oriel.read("hits")).toEqual(shapes);
});
