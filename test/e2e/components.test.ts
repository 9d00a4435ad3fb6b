import { expect, test } from "bun:test";
import { useOriel } from "../support/oriel.ts";

const oriel = useOriel();

const component = (tag, shadow, script = "") => `<script>customElements.define("${tag}", class extends HTMLElement {
  connectedCallback() {
    const root = this.attachShadow({ mode: "open" });
    root.innerHTML = \`${shadow}\`;
    const $ = (id) => root.getElementById(id);
    ${script}
  }
})</script>`;

test.each(["", "opacity:0;position:absolute;z-index:-1"])("select chooses a slotted option (%s)", async (style) => {
  await oriel.open(
    `<x-select><div role=option>Apple</div><div role=option>Pear</div></x-select>${component(
      "x-select",
      `<div id=box style="height:30px"><input id=field role=combobox readonly aria-label=Fruit aria-controls=list aria-expanded=false style="${style}"></div>
       <div id=list role=listbox hidden><slot></slot></div>`,
      `const show = (open) => { $("list").hidden = !open; $("field").ariaExpanded = open; };
       $("box").onclick = () => show(true);
       $("list").onclick = ({ target }) => { window.chosen = $("field").value = target.textContent; show(false); };`,
    )}`,
  );
  await oriel("select", "label=Fruit", "Pear");
  expect(await oriel.read("chosen")).toBe("Pear");
});

test("a report waits for an animation inside a shadow root", async () => {
  await oriel.open(
    `<x-panel>Inside</x-panel>${component(
      "x-panel",
      `<button id=shut>Shut</button><div id=body><slot></slot></div>`,
      `$("shut").onclick = () => { $("body").animate({ opacity: [1, 0.5] }, 300).onfinish = () => { $("body").hidden = true; }; };`,
    )}`,
  );
  expect(await oriel("click", "text=Shut")).toContain("- Inside");
});

test("fill reads back from the field that a re-render put in its place", async () => {
  const field = (id, value) =>
    `<input id=${id} aria-label=${id} oninput="const next = this.cloneNode(); next.value = ${value}; this.replaceWith(next)">`;
  await oriel.open(`<p>${field("keeps", "this.value")}<p>${field("drops", "''")}`);
  expect(await oriel("fill", "#keeps", "tea")).toContain('"keeps" = "tea"]');
  expect(await oriel.fails("fill", "#drops", "tea")).toMatchObject({ code: "no_effect" });
  await oriel("fill", "#keeps", "");
  expect(await oriel.fails("type", "#keeps", "tea")).toMatchObject({ code: "no_effect" });
  expect(await oriel.read("[keeps.value, drops.value]")).toEqual(["t", ""]);
});

test("the tooltip of the last control does not block the next", async () => {
  await oriel.open(`<button onmouseenter="tip.hidden = false" onmouseleave="tip.hidden = true">Bold</button><br>
    <button onclick="window.hit = true">Link</button>
    <div id=tip role=tooltip hidden style="position:absolute;inset:29px 0 0">Make it bold</div>`);
  await oriel("click", "text=Bold");
  await oriel("click", "text=Link", "--timeout", "3000");
  expect(await oriel.read("hit")).toBe(true);
});

test("a second dialog is not told as the return of the first", async () => {
  const dialog = (id, words) =>
    `<div id=${id} role=dialog hidden><p>${words}</p><button onclick="${id}.hidden = true">Shut ${id}</button></div>`;
  await oriel.open(`<h1>Page</h1><p>Text</p><button onclick="a.hidden = false">One</button>
    <button onclick="b.hidden = false">Two</button>${dialog("a", "First")}${dialog("b", "Second")}`);
  await oriel("click", "text=One");
  await oriel("click", "text=Shut a");
  const reply = await oriel("click", "text=Two");
  expect(reply).toContain("+ Second");
  expect(reply).not.toMatch(/First|earlier view/);
});

test("select sees a choice that is shown beside the field, in a wrapper that also holds the list", async () => {
  const widget = (id, onPick) => `<div><input id=${id} role=combobox aria-controls=${id}list aria-expanded=false
      onclick="this.ariaExpanded = true; ${id}list.hidden = false"><span id=${id}shown>None</span>
    <div id=${id}list role=listbox hidden onclick="${onPick}"><div role=option>MIT</div></div></div>`;
  await oriel.open(
    widget("a", "ashown.textContent = 'MIT'; this.hidden = true; a.ariaExpanded = false") + widget("b", ""),
  );
  expect(await oriel("select", "#a", "MIT")).toContain("MIT");
  expect(await oriel.fails("select", "#b", "MIT")).toMatchObject({ code: "no_effect" });
});

test("fill replaces one block, in an editor where a second select-all takes them all", async () => {
  await oriel.open(`<div id=doc><p id=a contenteditable>One</p><p id=b contenteditable>Two</p><p id=c contenteditable></p></div>
    <script>doc.onkeydown = ({ key, target }) => {
      if (key === "a" && String(getSelection()).trim() === target.textContent) window.tookAll = true;
    }</script>`);
  await oriel("dblclick", "#b");
  await oriel("eval", "getSelection().selectAllChildren(b)");
  await oriel("fill", "#b", "Second");
  await oriel("fill", "#c", "Third");
  expect(await oriel.read("[window.tookAll ?? false, doc.textContent]")).toEqual([false, "OneSecondThird"]);
});

test("type succeeds when a comma turns the text into a chip, and fails when the text only vanishes", async () => {
  const field = (id, effect) => `<p><input id=${id} oninput="if (value.endsWith(',')) { ${effect}; value = '' }">`;
  await oriel.open(field("tags", "this.before(value.slice(0, -1) + ' ')") + field("drops", "0"));
  expect(await oriel("type", "#tags", "tea, jam, eg")).toContain("tea jam");
  expect(await oriel.fails("type", "#drops", "ham,")).toMatchObject({ code: "no_effect" });
});

test("a row's action that waits off the page is brought out by the pointer", async () => {
  await oriel.open(`<style>.actions { position: relative; left: -9999em } li:hover .actions { position: static }</style>
    <div style="height:1500px"></div><ul><li>Post <div class=actions><button onclick="window.hit = true">Trash</button></div></ul>`);
  await oriel("click", "text=Trash");
  expect(await oriel.read("hit")).toBe(true);
});

test("check and select read back from the control that a re-render put in its place", async () => {
  await oriel.open(`<div onchange="innerHTML = innerHTML"><input type=checkbox aria-label=Gift>
    <select aria-label=Size><option>S<option>L</select></div>`);
  expect(await oriel.fails("check", "input")).toMatchObject({ code: "no_effect" });
  expect(await oriel.fails("select", "select", "L")).toMatchObject({ code: "no_effect" });
});

test("fill refuses a field that only passes keys on", async () => {
  await oriel.open(`<textarea style="opacity:0;width:0" oninput="window.got = value"></textarea>`);
  expect(await oriel.fails("fill", "textarea", "ls")).toMatchObject({ code: "not_editable" });
  expect(await oriel.read("window.got ?? null")).toBeNull();
});
