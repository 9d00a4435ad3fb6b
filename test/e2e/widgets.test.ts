import { expect, test } from "bun:test";
import { serveApps } from "../apps/serve.ts";
import { refOf, unnumbered, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const apps = await serveApps(oriel.server);
const rowOf = (text, words) => text.split("\n").find((line) => line.includes(words));
// A busy machine must not cut an app's own timers short.
const patiently = (...args) => oriel(...args, "--settle", "8000");

test("a controlled React input is filled and cleared, and the app's state follows", async () => {
  await patiently("open", apps.booking);
  await oriel("fill", "label=Name", "Ada");
  expect(await oriel.read("state.form.name")).toBe("Ada");
  await oriel("fill", "label=Name", "");
  expect(await oriel.read("state.form.name")).toBe("");
});

test("a component library's selects, date picker, slider and switches work from the view alone", async () => {
  const page = await patiently("open", apps.booking);
  expect(unnumbered(page)).toContain(
    '[textbox "Name"]\n[combobox "Room" = "Single" collapsed]\n[combobox "Extras" collapsed]',
  );
  await patiently("select", refOf(page, 'combobox "Room"'), "Suite");
  await patiently("select", refOf(page, 'combobox "Extras"'), "Cot", "Parking");
  await patiently("select", refOf(page, 'combobox "City"'), "Lisbon");
  const calendar = await patiently("click", refOf(page, 'button "Choose date'));
  await patiently("click", refOf(calendar, 'gridcell "14"'));
  await oriel("fill", refOf(page, "slider"), "3");
  await oriel("check", refOf(page, "switch"));
  expect(unnumbered(await oriel("check", refOf(page, "checkbox")))).toContain('[button "Book"] now enabled');
  expect(await patiently("click", refOf(page, 'button "Book"'))).toContain("+ Enter your name");
  expect((await oriel.fails("select", "label=Room", "Tent")).error).toContain('It offers: "Single" "Double" "Suite"');
  expect(await oriel.read("state.form")).toEqual({
    name: "",
    room: "Suite",
    extras: ["Cot", "Parking"],
    city: "Lisbon",
    date: "2027-03-14",
    guests: 3,
    breakfast: true,
    terms: true,
  });
});

test("a menu, a dialog, a toast and a route change each read as a short, true account", async () => {
  const page = await patiently("open", apps.customers);
  const menu = await patiently("click", refOf(rowOf(page, "Harbour Dental"), "button"));
  expect(unnumbered(menu)).toBe(
    'clicked [button "Actions"]\nthe page now shows:\n[menuitem "Edit" focused]\n[menuitem "Delete"]',
  );
  const dialog = await patiently("click", refOf(menu, 'menuitem "Edit"'));
  await oriel("fill", refOf(dialog, "textbox"), "new@harbour.example");
  expect(unnumbered(await patiently("click", refOf(dialog, 'button "Confirm"'))).split("\n")).toEqual([
    'clicked [button "Confirm"]',
    "POST /api/save 200",
    "the earlier view is back, with:",
    expect.stringMatching(/^~ .* Harbour Dental \| new@harbour.example .*\(was "dental@harbour.example"\)$/),
    "+ alert: Harbour Dental was saved",
  ]);
  const route = await patiently("click", refOf(page, 'tab "Reports"'));
  expect(route).toMatch(/navigated to .*#\/reports[\s\S]*# Reports[\s\S]*Customers on Pro: 24/);
  expect(route.length).toBeLessThan(500);
});

test("sortable lists are reordered, by pointer and by HTML5 events", async () => {
  const page = await patiently("open", apps.lists);
  const moved = await patiently("drag", refOf(page, 'button "Plan"'), refOf(page, 'button "Test"'));
  expect(moved).toContain('moved after "Test"');
  await patiently("drag", refOf(page, 'clickable "Date"'), refOf(page, 'clickable "Apple"'));
  expect(await oriel.read("[state.steps, state.fruit].join(' ')")).toBe(
    "Build,Test,Plan,Ship Date,Apple,Banana,Cherry",
  );
});

test("a virtual list shows the rows that a scroll brings", async () => {
  const page = await patiently("open", apps.lists);
  const scrolled = await patiently("scroll", "down", "3000", "-s", refOf(page, "scrollable"));
  await oriel("click", refOf(rowOf(scrolled, "Ticket 102 "), "button"));
  expect((await oriel.fails("click", refOf(rowOf(page, "Ticket 2 "), "button"))).code).toBe("stale_ref");
  expect(await oriel.read("state.archived")).toEqual([102]);
});

test("the label of a textarea stands for the editor that took its place, which is shown once and takes a click", async () => {
  const page = await patiently("open", apps.classic);
  expect(page.match(/select old/g)).toHaveLength(1);
  await patiently("click", refOf(page, 'textbox = "select old"'));
  await patiently("fill", "label=Query", "select 2");
  expect(await oriel.read("state.mirror")).toBe("select 2");
});

test.each([
  ["Quill", "editors", "#quill", "quill"],
  ["ProseMirror", "editors", "#prose", "prose"],
  ["CodeMirror", "editors", "#code", "code"],
  ["Monaco", "monaco", ".monaco-editor", "code"],
  ["CodeMirror 5", "classic", ".CodeMirror", "mirror"],
  ["Ace", "classic", "#ace", "ace"],
])("%s shows its content, and fill replaces it, however long", async (_, app, target, key) => {
  await patiently("open", apps[app]);
  expect(await oriel("snapshot", "-s", target)).toMatch(/textbox .*= ".*old/i);
  const code = 'if (a) {\n  b("x");\n}';
  await patiently("fill", target, code);
  await patiently("type", target, " end");
  expect(await oriel.read(`state.${key}`)).toBe(`${code} end`);
  const long = Array.from({ length: 400 }, (_, index) => `line ${index}`).join("\n");
  await patiently("fill", target, long);
  expect(await oriel.read(`state.${key}`)).toBe(long);
  await patiently("fill", target, "");
  expect(await oriel.read(`state.${key}`)).toBe("");
});
