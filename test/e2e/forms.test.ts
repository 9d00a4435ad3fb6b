import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { unnumbered, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;

test("fill replaces, clears, and takes text that starts with a dash", async () => {
  await oriel.open("<label>Note <textarea id=note>old</textarea></label><input id=n type=number>");
  expect(unnumbered(await oriel("fill", "label=Note", "two\nlines 🎉"))).toBe(
    String.raw`filled [textbox "Note" = "two\nlines 🎉"]`,
  );
  await oriel("fill", "#n", "-5");
  expect(await oriel.read("[note.value, n.value]")).toEqual(["two\nlines 🎉", "-5"]);
  await oriel("fill", "#note", "--", "--flag");
  expect(await oriel.read("note.value")).toBe("--flag");
  await oriel("fill", "#note", "");
  expect(await oriel.read("note.value")).toBe("");
});

test.each([
  ["date", "2027-03-09", "9/3/2027", "YYYY-MM-DD"],
  ["time", "14:30", "2pm", "HH:MM"],
  ["month", "2027-03", "March", "YYYY-MM"],
  ["range", "70", "170", "from 0 to 100"],
  ["color", "#00ff88", "green", "#rrggbb"],
  ["number", "12.5", "twelve", "a number"],
])("a %s input is set, or the error names its format", async (type, good, bad, format) => {
  await oriel.open(`<input id=field type=${type} oninput="window.heard = this.value">`);
  await oriel("fill", "#field", good);
  expect(await oriel.fails("fill", "#field", bad)).toMatchObject({
    code: "invalid_value",
    error: expect.stringContaining(format),
  });
  expect(await oriel.read("[field.value, heard]")).toEqual([good, good]);
});

test("nothing is erased from a field that cannot take the text", async () => {
  await oriel.open(`<input id=fixed readonly value=a><input id=locks value=b onfocus="this.disabled = true"><input id=short maxlength=3 value=c>
    <input id=digits value=4 oninput="this.value = this.value.replace(/\\D/g, '')"><input id=line value=e><button id=button>Go</button>`);
  const codeOf = async (...args) => (await oriel.fails("fill", ...args, "--timeout", "1500")).code;
  expect(await codeOf("#fixed", "x")).toBe("not_editable");
  expect(await codeOf("#locks", "x")).toBe("disabled");
  expect(await codeOf("#short", "toolong")).toBe("invalid_value");
  expect(await codeOf("#digits", "12ab")).toBe("no_effect");
  expect(await codeOf("#line", "a\nb")).toBe("invalid_value");
  expect(await codeOf("#button", "x")).toBe("not_editable");
  expect(await oriel.read("[fixed, locks, short, digits, line].map(({ value }) => value)")).toEqual([
    "a",
    "b",
    "c",
    "4",
    "e",
  ]);
});

test("reformatting is a note, also from a mask that works on keys, and a late reset is an error", async () => {
  await oriel.open(`<input id=card oninput="this.value = this.value.replace(/\\D/g, '').replace(/(.{4})(?=.)/g, '$1 ')">
    <input id=keys onbeforeinput="event.preventDefault()" onkeydown="if (/^\\d$/.test(event.key)) this.value += event.key + '-'">
    <input id=resets oninput="setTimeout(() => this.value = '', 100)">`);
  expect(await oriel.json("fill", "#card", "42424242")).toMatchObject({
    value: "4242 4242",
    events: [{ type: "reformatted" }],
  });
  expect((await oriel.json("fill", "#keys", "123")).value).toBe("1-2-3-");
  expect((await oriel.fails("fill", "#resets", "abc")).code).toBe("no_effect");
});

test.each([true, false])("a code goes into six boxes (the page moves the focus: %p)", async (advances) => {
  const box = `<input maxlength=1 ${advances ? 'oninput="this.nextElementSibling?.focus()"' : ""}>`;
  await oriel.open(`<div id=code>${box.repeat(6)}</div>`);
  await oriel("fill", "#code input:first-child", "493817");
  expect((await oriel.fails("fill", "#code", "1234567")).code).toBe("invalid_value");
  expect(await oriel.read("[...code.children].map(({ value }) => value).join()")).toBe("4,9,3,8,1,7");
});

test("a field behind a modal dialog is refused", async () => {
  await oriel.open("<input id=behind><dialog id=modal><input id=front></dialog><script>modal.showModal()</script>");
  expect((await oriel.fails("fill", "#behind", "x")).code).toBe("covered");
  expect(await oriel.read("behind.value + front.value")).toBe("");
});

test("type appends with real key events, and keys and chords are real", async () => {
  await oriel.open(`<form onsubmit="keys.push('submit'); return false"><input id=field type=email value=a></form><div id=terminal tabindex=0>$</div>
    <script>window.keys = []; onkeydown = (event) => { keys.push((event.ctrlKey ? "^" : "") + event.key + (event.isTrusted ? "" : "?")) }</script>`);
  expect((await oriel.json("type", "#field", "@B.c")).value).toBe("a@B.c");
  await oriel("press", "ctrl+a");
  await oriel("keyboard", "inserttext", "x@y.z");
  await oriel("press", "Enter");
  await oriel("type", "#terminal", "é;\n");
  await oriel("press", "Shift+a");
  await oriel("press", "+");
  expect(await oriel.read("keys.filter((key) => !/Control|Shift/.test(key)).join(' ')")).toBe(
    "^End @ B . c ^a Enter submit é ; Enter A +",
  );
  expect(await oriel.read("field.value")).toBe("x@y.z");
  expect(await oriel.fails("press", "Entre")).toMatchObject({ exitCode: 2, error: expect.stringContaining("Enter") });
  expect((await oriel.fails("keyboard", "inserttext", "x")).code).toBe("not_editable");
});

test("type fails when the page swallows the keys", async () => {
  await oriel.open(`<input id=field onkeydown="return false">`);
  expect((await oriel.fails("type", "#field", "abc")).code).toBe("no_effect");
});

test("a held key applies to later clicks, and focus moves the focus", async () => {
  await oriel.open(
    `<button id=b onclick="(window.shifts ??= []).push(event.shiftKey)">B</button><input id=i><p id=p>Text</p>`,
  );
  await oriel("batch", "keydown Shift", "click #b", "keyup Shift", "click #b", "focus #i", "keyboard type hi");
  expect(await oriel.read("[shifts, i.value]")).toEqual([[true, false], "hi"]);
  expect((await oriel.fails("focus", "#p")).code).toBe("wrong_element");
});

test("check works through decoration, verifies the state, and is safe to repeat", async () => {
  await oriel.open(`<span style="position:relative"><input id=fancy type=checkbox><i style="position:absolute;inset:0;background:#ccc" onclick="fancy.click()"></i></span>
    <input id=stuck type=checkbox onclick="return false"><input id=radio type=radio checked>
    <div id=switched role=switch aria-checked=false onclick="this.ariaChecked = this.ariaChecked !== 'true'">Dark</div>`);
  await oriel("check", "#fancy");
  expect(await oriel("check", "#fancy")).toStartWith("already checked");
  await oriel("check", "#switched");
  expect(await oriel.read("[fancy.checked, switched.ariaChecked]")).toEqual([true, "true"]);
  await oriel("uncheck", "#fancy");
  expect(await oriel.read("fancy.checked")).toBe(false);
  expect((await oriel.fails("check", "#stuck")).code).toBe("no_effect");
  expect((await oriel.fails("uncheck", "#radio")).code).toBe("wrong_element");
});

test("select matches labels, then values, lists the options on a miss, and verifies", async () => {
  await oriel.open(`<select id=size onchange="window.heard = this.value"><option value=0>1<option value=1>2<option value=xl>Huge<option disabled>Gone</select>
    <select id=many multiple><option selected>Ham<option>Egg<option>Kale</select><select id=stuck onchange="this.value = 'a'"><option>a<option>b</select>`);
  expect((await oriel.json("select", "#size", "2")).value).toBe("1");
  expect((await oriel.json("select", "#size", "1")).value).toBe("0");
  expect((await oriel.json("select", "#size", "xl")).value).toBe("xl");
  expect((await oriel.fails("select", "#size", "Tiny")).error).toContain('It offers: "1" "2" "Huge" "Gone"');
  expect((await oriel.fails("select", "#size", "Gone")).code).toBe("disabled");
  expect((await oriel.fails("select", "#size", "1", "2")).code).toBe("invalid_value");
  await oriel("select", "#many", "egg", "Kale");
  expect(await oriel.read("[heard, ...[...many.selectedOptions].map(({ value }) => value)]")).toEqual([
    "xl",
    "Egg",
    "Kale",
  ]);
  expect((await oriel.fails("select", "#stuck", "b")).code).toBe("no_effect");
});

test("an ARIA combobox that does not commit is an error", async () => {
  await oriel.open(`<div><div id=box role=combobox aria-expanded=false aria-controls=list onclick="list.hidden = false; this.ariaExpanded = true">Choose</div></div>
    <div id=list role=listbox hidden onclick="this.hidden = true; box.ariaExpanded = false; if (event.target.id) box.textContent = event.target.textContent">
    <div role=option id=works>Oslo</div><div role=option>Rome</div></div>`);
  expect((await oriel.fails("select", "#box", "Rome")).code).toBe("no_effect");
  await oriel("select", "#box", "Oslo");
  expect(await oriel.read("box.textContent")).toBe("Oslo");
});

test("upload sends the real bytes, from a relative path, also through a button that makes its own input", async () => {
  writeFileSync(`${oriel.cwd}/a.txt`, "first");
  writeFileSync(`${oriel.cwd}/b.txt`, "second");
  server.route("/upload", "ok");
  await oriel.open(`<label>Attach <input id=files type=file multiple hidden onchange="send(this)"></label><button id=plain>Plain</button>
    <button id=own onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { send(this) } }).click()">Pick</button>
    <script>const send = (input) => fetch("/upload", { method: "POST", body: new Blob([...input.files]) })</script>`);
  expect(await oriel("upload", "text=Attach", "a.txt", "b.txt")).toContain("POST /upload 200");
  await oriel("upload", "#own", "b.txt");
  expect(server.hits("/upload").map(({ body }) => body)).toEqual(["firstsecond", "second"]);
  expect((await oriel.fails("upload", "#files", "missing.txt")).error).toContain(
    `${oriel.cwd}/missing.txt does not exist`,
  );
  expect((await oriel.fails("upload", "#own", "a.txt", "b.txt")).code).toBe("invalid_value");
  expect((await oriel.fails("upload", "#plain", "a.txt")).code).toBe("no_effect");
  expect(await oriel("click", "#own")).toContain("oriel upload");
});

const attachment = (name, body) => () =>
  new Response(typeof body === "function" ? body() : body, {
    headers: { "content-disposition": `attachment; filename="${name}"`, "content-type": "application/octet-stream" },
  });

test("instant, slow, blob and new-tab downloads exist before the reply", async () => {
  server.route("/instant", attachment("report.csv", "a,b"));
  server.route(
    "/slow",
    attachment(
      "slow.bin",
      () =>
        async function* () {
          yield "x".repeat(2000);
          await Bun.sleep(2500);
          yield "end";
        },
    ),
  );
  await oriel.open(`<a id=instant href=/instant>1</a> <a id=slow href=/slow>2</a> <a id=tab href=/instant target=_blank>3</a>
    <button id=blob onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['blob'])), download: '../../note.txt' }).click()">4</button>`);
  mkdirSync(`${oriel.cwd}/into`);
  await oriel("download", "#instant", "out/r.csv");
  await oriel("download", "#slow", "into");
  await oriel("download", "#tab", "into");
  await oriel("download", "#tab", "into");
  expect(readFileSync(`${oriel.cwd}/out/r.csv`, "utf8")).toBe("a,b");
  expect(readFileSync(`${oriel.cwd}/into/slow.bin`, "utf8")).toEndWith("xend");
  expect(readdirSync(`${oriel.cwd}/into`).sort()).toEqual(["report (1).csv", "report.csv", "slow.bin"]);
  expect((await oriel.json("tab")).tabs).toHaveLength(1);

  for (const [id, content] of [
    ["blob", "blob"],
    ["instant", "a,b"],
    ["tab", "a,b"],
  ]) {
    const { path } = (await oriel.json("click", `#${id}`)).events.find(({ type }) => type === "download");
    expect(path).toStartWith(`${oriel.home}/output/downloads/`);
    expect(readFileSync(path, "utf8")).toBe(content);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  }
  await oriel("wait", "--download", "kept.csv");
  expect(readFileSync(`${oriel.cwd}/kept.csv`, "utf8")).toBe("a,b");
});

test("the clipboard is read, written, copied to and pasted from", async () => {
  await oriel.open(`<input id=from value=copied><input id=to><button onclick="navigator.clipboard.writeText('by the page')">Copy</button>
    <script>window.keys = 0; onkeydown = () => { keys++ }</script>`);
  await oriel("clipboard", "write", "héllo");
  expect(await oriel("clipboard", "read")).toBe("héllo");
  expect(await oriel.read("keys")).toBe(0);
  await oriel("batch", "--bail", "focus #to", "clipboard paste", "focus #from", "press Control+a");
  expect(await oriel.read("to.value")).toBe("héllo");
  expect((await oriel.json("clipboard", "copy")).text).toBe("copied");
  await oriel("click", "button");
  expect(await oriel("clipboard", "read")).toBe("by the page");
});

test("a field with suggestions shows them, and select points to fill", async () => {
  const page = await oriel.open(
    "<input list=towns><datalist id=towns><option value=Oslo>Norway<option>Rome</datalist>",
  );
  expect(page).toContain('combobox options: "Oslo" "Rome"]');
  expect((await oriel.fails("select", "input", "Rome")).error).toContain("oriel fill");
});

test("a combobox that holds its own list shows its value, and is chosen from whatever it says of being open", async () => {
  const opened =
    await oriel.open(`<div id=box role=combobox aria-expanded=true aria-controls=list onclick="list.hidden = !list.hidden">
    <input type=hidden><div id=shown>Oslo</div><div id=list role=listbox hidden onclick="shown.textContent = event.target.textContent">
    <div role=option>Oslo</div><div role=option>Rome</div></div></div>`);
  expect(unnumbered(opened)).toEndWith('[combobox = "Oslo" expanded]');
  await oriel("select", "#box", "Rome");
  expect(await oriel("get", "value", "#box")).toBe("Rome");
  expect(unnumbered(await oriel("click", "#shown"))).toContain('[option "Oslo"]');
  await oriel.read("list.onclick = (event) => event.stopPropagation(), 0");
  expect((await oriel.fails("select", "#box", "Oslo")).code).toBe("no_effect");
});
