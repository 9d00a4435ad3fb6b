import { expect, test } from "bun:test";
import { unnumbered, useOriel } from "../support/oriel.ts";

const oriel = useOriel();

async function view(html) {
  await oriel.open(html, "-q");
  return unnumbered(await oriel("snapshot")).split("\n");
}

test("struck text is marked, and is still found by its words", async () => {
  expect(
    await view(
      `<p>Was <del><b>$</b>30 each</del> now $20</p><p><span style="text-decoration:line-through">€9</span> €7</p>`,
    ),
  ).toEqual(["Was ~~$30 each~~ now $20", "~~€9~~ €7"]);
  expect(await oriel("find", "Was $30 each now")).toContain("~~$30 each~~");
});

test("texts that are set apart do not run together", async () => {
  expect(
    await view(`<p>10<sup>2</sup> on the 1<sup>st</sup></p><p><span>3</span><span style="margin-left:8px">4</span></p>
      <p>un<b>break</b><mark style="padding:4px">able</mark></p>`),
  ).toEqual(["10^2 on the 1st", "3 4", "unbreakable"]);
});

test("values stay in their columns beside cells that span", async () => {
  expect(
    await view(`<table><tr><th>A<th>B<th>C<tr><td>a<td rowspan=2>b<td>c<tr><td>d<td>e<tr><td colspan=2>f<td>g
      <tr><td rowspan=2>h<td>i<td>j<tr><td>k<td>l<tr><td colspan=3>m</table>`),
  ).toEqual(["| A | B | C |", "| a | b | c |", "| d | | e |", "| f | | g |", "| h | i | j |", "| | k | l |", "| m |"]);
});

test("a numbered list has the numbers that it shows", async () => {
  expect(
    await view(`<ol start=3><li>c<ul><li>in</ul><li value=7>g<li>h</ol><ol reversed><li>y<li>z</ol>
      <ol style="list-style:none"><li>plain</ol>`),
  ).toEqual(["3. c", "- in", "7. g", "8. h", "2. y", "1. z", "- plain"]);
});

test("gauges, charts, labelled icons and words from a style sheet are told", async () => {
  expect(
    await view(`<style>.out::after{content:"Sold out"} .glyph::before{content:"\\f101"}</style>
      <p><progress value=3 max=10>old</progress> <meter value=.6></meter> <progress></progress></p>
      <div role=progressbar aria-label=Upload aria-valuenow=45 style="height:4px"></div>
      <p><svg width=9 height=9><title>Included</title></svg> <canvas aria-label=Sales></canvas></p>
      <p><i title=Verified></i> <span class=out></span> <i class=glyph></i></p><div role=region aria-label=Alerts></div>`),
  ).toEqual(["![progressbar 30%] ![meter 60%]", "![Upload 45%]", "![Included] ![Sales]", "![Verified] ![Sold out]"]);
});

test("a panel of no width is closed, and a state is told once", async () => {
  expect(
    await view(`<div style="width:0;overflow:hidden"><button>Away</button></div>
      <details><summary aria-expanded=false>More</summary></details>`),
  ).toEqual(['[button "More" collapsed]']);
});

test("a state that only a class tells is shown, unless the element declares its own", async () => {
  expect(
    await view(`<a href=# class="tab active">One</a> <a href=# class="tab inactive">Two</a>
      <button class=is-selected>Bold</button> <button class=active aria-pressed=false>Link</button>
      <a href=# class=disabled>Next</a> <button class=disabled disabled aria-label=Pay></button>`),
  ).toEqual([
    '[link "One" active] [link "Two"] [button "Bold" selected] [button "Link"] [link "Next" disabled] [button "Pay" disabled]',
  ]);
});

test("a dropdown is not named after its closed menu", async () => {
  expect(
    await view(`<div aria-expanded=false style="cursor:pointer;width:20px;height:20px"><i class=icon-kebab></i>
      <div hidden><a href=# title=Erase>Delete</a></div></div>`),
  ).toEqual(['[clickable "kebab" collapsed]']);
});

test.each(["display:contents", "display:grid;grid-column:1/3;grid-template-columns:subgrid"])(
  "a grid's row is one line (%s)",
  async (style) => {
    const row = (name) => `<div style="${style}"><div>${name}</div><div>2 KB</div></div>`;
    expect(
      await view(`<div style="display:grid;grid-template-columns:1fr 1fr">${row("a.txt")}${row("b.txt")}</div>`),
    ).toEqual(["a.txt 2 KB", "b.txt 2 KB"]);
  },
);

test("a field that is placed off the page says so, and one that is scrolled away does not", async () => {
  expect(
    await view(`<input name=trap style="position:absolute;left:-9999px"><p><input name=real>
      <div style="height:3000px"></div><script>scrollTo(0, 2000)</script>`),
  ).toEqual(['[textbox "trap" off-page]', '[textbox "real"]']);
});

test("a terminal's screen is shown, though it is hidden from screen readers", async () => {
  expect(
    await view(
      `<div class=xterm-rows aria-hidden=true><div>$ ls</div><div>a.txt</div></div><p aria-hidden=true>Decor</p>`,
    ),
  ).toEqual(["$ ls", "a.txt"]);
});

test("a formula and a reading aid stay in their sentence", async () => {
  expect(
    await view(`<p>So <math><semantics><mrow><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>2</mn></mrow></mfrac><mo>=</mo>
      <msup><mi>x</mi><mn>2</mn></msup><msqrt><mn>9</mn></msqrt></mrow><annotation>tex</annotation></semantics></math>.</p>
      <p>Go to <ruby>Tokyo<rt>toh-kyoh</rt></ruby> now</p>`),
  ).toEqual(["So (1/(n + 2)) = x^2 √9.", "Go to Tokyo toh-kyoh now"]);
});

test("what is inert, or hidden until found, is left out", async () => {
  expect(await view("<main inert><button>Behind</button></main><p hidden=until-found>Folded</p><p>Front</p>")).toEqual([
    "Front",
  ]);
});

test("the document in an object or an embed is inlined, in place of its fallback", async () => {
  const inner = oriel.server.page("<button>Inside</button>");
  expect(
    await view(
      `<object data="${inner}">Fallback</object><embed type=text/html src="${inner}"><object>No plug-in</object>`,
    ),
  ).toEqual(["[iframe]", '  [button "Inside"]', "[iframe]", '  [button "Inside"]', "No plug-in"]);
});

test("a frame is inlined inside something clickable", async () => {
  const frame = `<iframe srcdoc="<button>Play</button>"></iframe>`;
  expect(await view(`<div onclick=0>${frame}</div><div style="cursor:pointer">Video ${frame}</div>`)).toEqual([
    "[iframe]",
    '  [button "Play"]',
    "[clickable] Video",
    "[iframe]",
    '  [button "Play"]',
  ]);
});
