import { expect, test } from "bun:test";
import { unnumbered, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;
const reportOf = async (...args) =>
  unnumbered(await oriel(...args))
    .split("\n")
    .slice(1);

test("failed requests and page errors are reported, and -q drops the changes", async () => {
  await oriel.open(`<button onclick="fetch('/missing'); out.textContent += '!'; null.boom">Go</button><p id=out>A</p>`);
  expect(await reportOf("click", "button")).toEqual([
    "GET /missing 404",
    expect.stringMatching(/^page error: TypeError: .*boom/),
    "~ A → A!",
  ]);
  expect((await oriel.json("click", "button", "-q")).changes).toEqual([]);
});

test("a toast, a validation message, a modal and a closing menu read as what they are", async () => {
  await oriel.open(`<button id=toast onclick="live.textContent = 'Coupon applied'">Apply</button><div id=live role=status></div>
    <form><input id=mail required aria-label=Mail><button id=send>Send</button></form>
    <button id=ask onclick="modal.showModal()">Delete</button><dialog id=modal aria-label="Sure?"><button onclick="modal.close()">Yes</button></dialog>
    <div id=menu style="transition:opacity .2s" ontransitionend="this.remove()">Menu text</div><button id=shut onclick="menu.style.opacity = 0">Shut</button>`);
  expect(await reportOf("click", "#toast")).toEqual(["+ status: Coupon applied"]);
  expect(await reportOf("click", "#send")).toEqual([
    expect.stringMatching(/^~ \[textbox "Mail" required invalid="Please fill/),
  ]);
  expect(await reportOf("click", "#shut")).toEqual(["- Menu text"]);
  expect(await reportOf("click", "#ask")).toEqual(
    expect.arrayContaining(['+ dialog "Sure?":', '+ [button "Yes" focused]']),
  );
});

test("a re-rendered list reads as its one change, with the new refs", async () => {
  await oriel.open(`<ul id=list></ul><script>let items = ["Tea", "Jam", "Egg"];
    const draw = () => list.innerHTML = items.map((item) => \`<li>\${item} <button id=\${item} onclick="drop(id)">Remove</button>\`).join("");
    const drop = (name) => { items = items.filter((item) => item !== name); draw() }; draw()</script>`);
  expect(await reportOf("click", "#Jam")).toEqual([
    '= - Tea [button "Remove"]',
    '- - Jam [button "Remove"]',
    '= - Egg [button "Remove"]',
  ]);
});

test("a large change is summed up within the budget, with an alert first in line", async () => {
  const rows = (word) => `Array.from({ length: 300 }, (_, index) => "<p>${word} number " + index).join("")`;
  await oriel.open(`<button onclick='out.innerHTML = ${rows("New").replaceAll("'", '"')} + "<p role=alert>Too many"'>Load</button><div id=out></div><div id=rest></div>
    <script>rest.innerHTML = ${rows("Old")}</script>`);
  const reply = await oriel("click", "button");
  expect(reply.length).toBeLessThan(2100);
  expect(reply).toContain("+ alert: Too many");
  expect(reply).toMatch(/… \d+ more changes \(oriel snapshot --from \d+\)$/);
});

test("controls that change alike are summed up, and a select's options are not listed again", async () => {
  const rows = Array.from({ length: 50 }, (_, row) => `<p><input type=checkbox aria-label="Row ${row}">`).join("");
  await oriel.open(`<select id=size onchange="twin.value = value"><option>S<option>L</select><select id=twin><option>S<option>L</select>
    <p><button onclick="for (const box of document.querySelectorAll('input')) box.checked = true; sum.append(' 50')">All</button>
    ${rows}<p id=sum>Chosen:`);
  expect(await reportOf("click", "button")).toEqual([
    '~ [checkbox "Row 0" checked], and likewise 49 more',
    "~ Chosen: → Chosen: 50",
  ]);
  expect(unnumbered(await oriel("select", "#size", "L"))).toBe(
    'selected [combobox = "L"]\n~ [combobox = "L"] (was "S")',
  );
});

test("among many requests, a write and a failure are shown, and few reads", async () => {
  server.route("/data", () => new Response("{}"));
  await oriel.open(
    `<button onclick="for (let n = 0; n < 8; n++) fetch('/data?' + n); fetch('/data', { method: 'PUT' }); fetch('/lost')">Go</button>`,
  );
  expect(await reportOf("click", "button")).toEqual([
    "GET /data?0 200",
    "GET /data?1 200",
    "GET /data?2 200",
    "PUT /data 200",
    "GET /lost 404",
    "… 5 more requests",
  ]);
});

test("a long line of new controls is reported whole", async () => {
  const tools = Array.from({ length: 12 }, (_, index) => `Tool number ${index} of the editor's long bar`);
  await oriel.open(`<button id=edit onclick="bar.hidden = false">Edit</button>
    <p id=bar hidden>${tools.map((name) => `<button>${name}</button>`).join("")}</p>`);
  const reply = await oriel("click", "#edit");
  expect(tools.filter((name) => !reply.includes(name))).toEqual([]);
});
