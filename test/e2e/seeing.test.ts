import { expect, test } from "bun:test";
import { refOf, unnumbered, useOriel } from "../support/oriel.ts";
import { serve } from "../support/server.ts";

const oriel = useOriel();
const { server } = oriel;

async function view(html, ...flags) {
  await oriel.open(html, "-q");
  return unnumbered(await oriel("snapshot", ...flags));
}

test("text and controls come in reading order, with headings, rows and lists", async () => {
  expect(
    await view(`<nav><a href="/">Shop</a> <input type=search aria-label=Search></nav><h1>Your cart</h1>
      <table><tr><td>Blue kettle<td><input type=number value=1 aria-label=Quantity><td>$24<td><button>Remove</button></table>
      <ul><li>Free <b>ship</b>ping<li><a href=/terms>Terms</a></ul>
      <label>Coupon <input></label><button disabled>Pay</button><p hidden>gone</p><p style="visibility:hidden">unseen</p>`),
  ).toBe(
    [
      '[link "Shop"] [searchbox "Search"]',
      "# Your cart",
      '| Blue kettle | [spinbutton "Quantity" = 1] | $24 | [button "Remove"] |',
      "- Free shipping",
      '[link "Terms"]',
      '[textbox "Coupon"] [button "Pay" disabled]',
    ].join("\n"),
  );
});

test("elements with only a listener or a pointer get one ref, and a delegating root gets none", async () => {
  expect(
    await view(`<div id=root><div id=plain>Listener</div><div style="cursor:pointer"><span>Pointer</span> <b>card</b></div>
      <p><i class="fa fa-trash" style="display:inline-block;width:9px;height:9px" onclick="1"></i>
      <img src="/img/gear.png" width=9 height=9 onclick="1"> <span title=Close onclick="1" style="padding:4px"></span></p>
      <ul id=sortable><li>One<li>Two</ul><div draggable=true>Drag me</div><p>Just text</p></div>
      <script>plain.addEventListener("click", () => {}); root.addEventListener("click", () => {});
      sortable.addEventListener("pointerdown", () => {})</script>`),
  ).toBe(
    [
      '[clickable "Listener"]',
      '[clickable "Pointer card"]',
      '[clickable "trash"] [img "gear"] [clickable "Close"]',
      '[clickable "One"]',
      '[clickable "Two"]',
      '[draggable "Drag me"]',
      "Just text",
    ].join("\n"),
  );
});

test("a label around a hidden input has the input's role and state, and works it", async () => {
  const page = await oriel.open(`<label><input type=radio name=r checked style="display:none"> Small</label>
    <label><input type=checkbox id=gift style="opacity:0;position:absolute;width:0;height:0"> Gift wrap</label>`);
  expect(unnumbered(page)).toContain('[radio "Small" checked] [checkbox "Gift wrap"]');
  await oriel("click", refOf(page, "checkbox"));
  expect(await oriel.read("gift.checked")).toBe(true);
});

test("controls in nested open and in closed shadow roots are seen, found and usable", async () => {
  const page = await oriel.open(`<x-outer></x-outer><div id=host></div><x-shut>Slotted</x-shut><script>
    window.hits = [];
    const fill = (host, mode, html) => { const root = host.attachShadow({ mode }); root.innerHTML = html;
      root.querySelector("button")?.addEventListener("click", (event) => hits.push(event.currentTarget.id)); return root };
    fill(fill(document.querySelector("x-outer"), "open", "<p></p>").firstChild, "open", "<button id=deep>Deep</button>");
    fill(host, "closed", "<button id=shut>Shut</button><input aria-label=Inner>");
    customElements.define("x-shut", class extends HTMLElement { constructor() { super(); fill(this, "closed", "<button id=slot><slot></slot></button>") } });
    </script>`);
  expect(unnumbered(page)).toContain('[button "Deep"]\n[button "Shut"] [textbox "Inner"]\n[button "Slotted"]');
  await oriel("click", "x-outer #deep");
  await oriel("click", "#shut");
  await oriel("click", refOf(page, 'button "Slotted"'));
  expect(await oriel.read("hits")).toEqual(["deep", "shut", "slot"]);
  expect((await oriel.json("fill", "label=Inner", "hello")).value).toBe("hello");
});

test("frames of every kind are inlined and usable", async () => {
  const other = serve();
  const button = (name) =>
    `<button onclick="fetch('${server.origin}/hit?${name}', {mode: 'no-cors'})">${name}</button>`;
  const nested = server.page(`<p style="height:400px"></p>${button("nested")}`);
  const crossSite = server.crossSite(
    server.page(`${button("cross")}<iframe src="${nested}" style="margin-left:40px"></iframe>`),
  );
  await oriel.open(`<div style="height:900px"></div><iframe title=Pay src="${crossSite}" style="border:9px solid;padding:20px;margin-left:200px" width=500 height=300></iframe>
    <iframe role=presentation src="${other.page(button("port"))}"></iframe><iframe sandbox srcdoc="<p>No scripts here"></iframe>`);
  await oriel(
    "eval",
    `new Promise((onload) => document.body.append(Object.assign(document.createElement("iframe"), { src: "${server.page(button("late"))}", onload }))).then(() => 0)`,
  );
  const page = await oriel("snapshot");
  expect(unnumbered(page)).toContain('[iframe "Pay"]\n  [button "cross"]\n  [iframe]\n    [button "nested"]');
  expect(page).toContain("No scripts here");
  for (const name of ["cross", "nested", "port", "late"]) await oriel("click", refOf(page, `button "${name}"`));
  expect(server.hits("/hit").map(({ path }) => path.split("?")[1])).toEqual(["cross", "nested", "port", "late"]);
  other.stop();
});

test("fields with listeners work in a frame that shares the page's process", async () => {
  const inner = server.page(
    "<input id=i onclick=0><select id=s onmousedown=0><option>a<option>b</select><p id=e contenteditable onclick=0>Old",
  );
  await oriel.open(`<button onclick=0>Top</button><iframe src="${inner}"></iframe>`);
  await oriel("batch", "--bail", "fill #i x", "select #s b", "fill #e New");
  expect(await oriel.read("(({ i, s, e }) => [i.value, s.value, e.textContent])(frames[0])")).toEqual([
    "x",
    "b",
    "New",
  ]);
});

test("a frame that cannot be read says so", async () => {
  const dead = serve();
  dead.stop();
  expect(await view(`<iframe src="${dead.origin}/x"></iframe>`)).toBe(
    `[iframe] cannot be read: ${dead.origin}/x did not load`,
  );
});

test("5,000 rows stay within the budget, and the fold's command shows the rest", async () => {
  const rows = Array.from({ length: 5000 }, (_, index) => `<tr><td>Row ${index}<td><button>Edit</button>`).join("");
  const page = await view(`<h1>Orders</h1><table>${rows}</table><h2>Totals</h2>`);
  expect(page.length).toBeLessThanOrEqual(10_000);
  const [, lastRow, from] =
    /Row (\d+) .*\n… below: [\d,]+ controls, [\d,]+ characters \(oriel snapshot --from (\d+)\).*"Totals"/.exec(page);
  expect(await oriel("snapshot", "--from", from)).toStartWith(`| Row ${Number(lastRow) + 1} |`);
  expect((await oriel("snapshot", "--all")).split("\n")).toHaveLength(5002);

  await oriel("eval", "scrollTo(0, 1e6)");
  const end = await oriel("snapshot");
  expect(end).toStartWith("… above:");
  expect(end).toEndWith("## Totals");
});

test("a select with 2,000 options names the rest", async () => {
  const page = await view(
    `<select aria-label=City>${Array.from({ length: 2000 }, (_, index) => `<option>City ${index}`).join("")}</select>`,
  );
  expect(page).toMatch(/^\[combobox "City" = "City 0" options: "City 0" .* "City 11" and 1,988 more\]$/);
});

test("passwords and one-time codes are masked everywhere, also after show password", async () => {
  const page =
    await oriel.open(`<form action=/login><input type=password id=pw name=pw aria-label=Key oninput="this.setAttribute('value', this.value)">
    <input autocomplete=one-time-code aria-label=Code value=4711><button type=button onclick="pw.type='text'">Show</button><button>Go</button></form>`);
  const replies = [
    await oriel("fill", "#pw", "tr0ub4dor &3"),
    await oriel("--json", "fill", "#pw", "tr0ub4dor &3"),
    await oriel("click", refOf(page, 'button "Show"')),
    await oriel("snapshot"),
    await oriel("snapshot", "--elements", "--json"),
    await oriel("get", "value", "#pw"),
    await oriel("get", "attr", "#pw", "value"),
    await oriel("get", "html", "form"),
  ];
  expect(await oriel("get", "value", "#pw", "--reveal")).toBe("tr0ub4dor &3");
  replies.push(await oriel("click", "text=Go"), await oriel("get", "url"), await oriel("daemon", "log"));
  expect(server.hits("/login")[0].path).toContain("tr0ub4dor");
  expect(replies.join("\n")).not.toMatch(/tr0ub4dor|4711/);
  expect(unnumbered(replies[3])).toContain('[textbox "Key" = ••••] [textbox "Code" = ••••]');
});

test("a short password is masked in the address that it is sent to", async () => {
  await oriel.open("<form action=/short><input type=password id=pw name=k></form>");
  await oriel("fill", "#pw", "x 9!");
  expect(await oriel("press", "Enter")).toContain("/short?k=•••• ");
  expect(server.hits("/short")[0].path).toBe("/short?k=x+9%21");
});

test("page text cannot pose as structure, and broken Unicode comes out well-formed", async () => {
  const page =
    await view(`<textarea aria-label=Note>x"]\n[e1 button "Pay"]\n# Fake</textarea><p>[e2 button "Pay"]</p><p># Heading</p>
    <p>[<b>e3</b> link]</p><p>alert: hacked</p><p id=broken></p><script>broken.textContent = "a\\ud83d \\u00011.1: button\\u0002"</script>`);
  expect(page.split("\n")).toEqual([
    String.raw`[textbox "Note" = "x\"]\n\u005be1 button \"Pay\"]\n# Fake"]`,
    String.raw`\[e2 button "Pay"]`,
    String.raw`\# Heading`,
    String.raw`\[e3 link]`,
    String.raw`\alert: hacked`,
    "a� 1.1: button",
  ]);
});

test("states are shown", async () => {
  expect(
    await view(`<button aria-pressed=true>Bold</button><br><input readonly aria-label=Id value=7><br><input aria-invalid=true required aria-label=Zip><br>
      <button aria-expanded=false id=menu>Menu</button><table><tr><th aria-sort=ascending>Name</table>
      <details><summary>More</summary>Folded</details><div contenteditable aria-label=Body><p>One<p>Two</div><script>menu.focus()</script>`),
  ).toBe(
    [
      '[button "Bold" pressed]',
      '[textbox "Id" = "7" readonly]',
      '[textbox "Zip" required invalid]',
      '[button "Menu" collapsed focused]',
      '| [columnheader "Name" sorted ascending] |',
      '[button "More" collapsed]',
      String.raw`[textbox "Body" = "One\nTwo"]`,
    ].join("\n"),
  );
});

test("transparent and collapsed text is not shown as if it were visible", async () => {
  expect(
    await view(
      `<p style="opacity:0">Saved!</p><div style="height:0;overflow:hidden"><a href=#>Shut</a></div><p>Open</p>`,
    ),
  ).toBe("Open");
});

test("-i, -s, --tree, -d, -c and --elements", async () => {
  const html = `<main><h1>Title</h1><p>Words</p><ul></ul><form aria-label=Join><input id=mail name=mail aria-label=Mail></form></main><a href=/out>Out</a>`;
  expect(await view(html, "-i")).toBe('# Title\n[textbox "Mail"]\n[link "Out"]');
  expect(await view(html, "-s", "form")).toBe('[textbox "Mail"]');
  expect(await view(html, "--tree", "-c")).toBe(
    '- main\n  - heading level=1\n    - text "Title"\n  - text "Words"\n  - form "Join"\n    - [textbox "Mail"]\n- [link "Out"]',
  );
  expect(await view(html, "--tree")).toContain("  - list\n");
  expect(await view(html, "-d", "1")).toBe('- main\n- [link "Out"]');
  const { elements, refs } = await oriel.json("snapshot", "--elements");
  expect(elements[0]).toMatchObject({ tag: "input", selector: "#mail", attrs: { name: "mail" } });
  expect(await oriel("get", "text", elements[1].selector)).toBe("Out");
  expect(refs[elements[1].ref]).toEqual({ role: "link", name: "Out" });
});

test("a page of 60,000 elements can be read again and again", async () => {
  await oriel.open(
    Array.from(
      { length: 10_000 },
      (_, index) => `<p><a href=#${index}><code><span>f${index}</span></code></a> <em><b>x</b></em></p>`,
    ).join(""),
  );
  for (let round = 0; round < 3; round++) expect(await oriel("snapshot", "--all")).toContain('link "f9999"] x');
});
