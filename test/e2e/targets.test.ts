import { expect, test } from "bun:test";
import { refOf, unnumbered, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const LOG = `<script>window.hits = []; addEventListener("click", (event) => hits.push(event.target.closest("[id]")?.id))</script>`;
const hits = () => oriel.read("hits");

test("a ref keeps its element when a row is added above, and numbers are never reused", async () => {
  const page = await oriel.open(`<ul id=list><li>B <button id=b>Edit</button></ul>${LOG}`);
  await oriel("eval", `list.insertAdjacentHTML("afterbegin", "<li>A <button id=a>Edit</button>")`);
  const ref = refOf(page, "button");
  expect(await oriel("snapshot")).toContain(`B [${ref.slice(1)} button "Edit"]`);
  await oriel("click", ref);
  expect(await hits()).toEqual(["b"]);
  expect(refOf(await oriel("reload"), "button")).not.toBe(ref);
});

test("a stale ref says whether its node was removed or its page navigated, and an unknown one says so", async () => {
  const page = await oriel.open("<button id=one>One</button><button>Two</button>");
  await oriel("eval", "one.outerHTML = one.outerHTML");
  const removed = await oriel.fails("click", refOf(page, 'button "One"'));
  expect(removed).toMatchObject({ code: "stale_ref", exitCode: 1 });
  expect(removed.error).toMatch(/removed from the page\. One like it is there now: \[e\d+ button "One"\]/);
  await oriel("reload");
  expect((await oriel.fails("click", refOf(page, 'button "Two"'))).error).toContain("its page has navigated");
  expect((await oriel.fails("click", "@e99999")).code).toBe("unknown_ref");
});

test("a ref that was hidden works again once it is shown", async () => {
  const ref = refOf(await oriel.open(`<button id=go>Go</button>${LOG}`), "button");
  await oriel("eval", "go.hidden = true");
  expect((await oriel.fails("click", ref, "--timeout", "500")).code).toBe("hidden");
  await oriel("eval", "go.hidden = false");
  await oriel("click", ref);
  expect(await hits()).toEqual(["go"]);
});

test("a recycled node is refused with both names, unless a reply showed the change", async () => {
  const page = await oriel.open(`<button id=day>14</button><button id=next onclick="day.textContent = 21">Next</button>
    <ul><li><span id=who>Ada</span> <button id=remove>Remove</button></ul>${LOG}`);
  await oriel("eval", `day.textContent = 18; who.textContent = "Bob"`);
  const { code, error } = await oriel.fails("click", refOf(page, 'button "14"'));
  expect(code).toBe("ref_changed");
  expect(error).toMatch(/"14".*"18"/);
  expect((await oriel.fails("click", refOf(page, 'button "Remove"'))).error).toContain("Bob");
  expect(await hits()).toEqual([]);

  await oriel("click", "#next");
  await oriel("click", refOf(page, 'button "14"'));
  expect(await hits()).toEqual(["next", "day"]);
});

test("two visible matches are an error that lists them, and a hidden one is ignored", async () => {
  await oriel.open(`<p>Tea <button class=buy id=tea>Buy</button><p>Jam <button class=buy id=jam>Buy</button><button class="buy sale" hidden>Buy</button>
    <button class=sale id=sale>Sale</button>${LOG}`);
  const { code, error } = await oriel.fails("click", ".buy");
  expect(code).toBe("ambiguous");
  expect(unnumbered(error).split("\n").slice(1)).toEqual([
    '[button "Buy"] in "Tea Buy"',
    '[button "Buy"] in "Jam Buy Sale"',
  ]);
  await oriel("click", ".sale");
  await oriel("click", refOf(error, "button"));
  expect(await hits()).toEqual(["sale", "tea"]);
});

test("every kind of target finds its element", async () => {
  await oriel.open(`<h1>Sign in</h1><button id=a>Sign in</button><label>Email: <input id=b></label><i id=c data-testid=star>*</i>
    <a id=d href=#>Terms of use</a><input id=e placeholder="Your city"><img id=f alt=Logo width=9 height=9><b id=g title=Hint>?</b>${LOG}`);
  for (const target of ["text=sign in", "label=Email", "testid=star", 'role=link[name="Terms of use"]', "xpath=//b"])
    await oriel("click", target);
  await oriel("find", "placeholder", "city", "click");
  await oriel("find", "alt", "Logo", "click");
  await oriel("find", "role", "button", "click", "--name", "Sign in", "--exact");
  await oriel("find", "nth", "1", "input", "fill", "Oslo");
  await oriel("find", "first", "input", "type", "a@b.c");
  expect(await hits()).toEqual(["a", "b", "c", "d", "g", "e", "f", "a"]);
  expect(await oriel.read("[b.value, e.value]")).toEqual(["a@b.c", "Oslo"]);
  expect(await oriel("find", "title", "Hint", "text")).toBe("?");
  expect((await oriel.json("find", "last", "input")).element).toMatchObject({ role: "textbox", name: "Your city" });
});

test("a bad selector and a miss have their own codes, and a miss offers the nearest", async () => {
  await oriel.open("<button>Submit order</button>");
  expect(await oriel.fails("click", "button[")).toMatchObject({ code: "bad_selector", exitCode: 2 });
  expect((await oriel.fails("click", "xpath=//[")).code).toBe("bad_selector");
  const miss = await oriel.fails("click", "text=Sumbit order", "--timeout", "500");
  expect(miss.code).toBe("not_found");
  expect(unnumbered(miss.error)).toContain('Nearest: [button "Submit order"]');
});

test("a target is waited for", async () => {
  await oriel.open(`${LOG}<script>setTimeout(() => document.body.innerHTML = "<button id=late disabled>Late</button>", 600);
    setTimeout(() => late.disabled = false, 900)</script>`);
  await oriel("click", "#late");
  expect(await hits()).toEqual(["late"]);
});

test("targets below the fold, in an inner scroller, under smooth scrolling or a sticky header are hit", async () => {
  await oriel.open(`<style>html{scroll-behavior:smooth}</style><header style="position:sticky;top:0;height:420px;background:#eee">Sticky</header>
    <button id=top1>Top</button><div style="height:3000px"></div>
    <div style="height:80px;overflow:auto"><div style="height:900px"></div><button id=inner>Inner</button></div>
    <div style="height:3000px"></div><button id=end>End</button>${LOG}`);
  for (const id of ["end", "inner", "top1"]) await oriel("click", `#${id}`);
  expect(await hits()).toEqual(["end", "inner", "top1"]);
});

test("a link that wraps over two lines, an icon that swaps on hover, and a row with a button in its middle are hit", async () => {
  await oriel.open(`<p style="width:200px;line-height:3;font:16px/3 monospace">aaaaaaaaaaaaaaa <a id=wrap href=#>bb cc</a> dddddddddddddd</p>
    <button id=icon onpointerover="this.innerHTML = '<b>on</b>'; this.onpointerover = null"><i>off</i></button>
    <div id=row style="cursor:pointer;text-align:center">Row<br><button id=inside>Delete</button><br>&nbsp;</div>${LOG}`);
  for (const id of ["wrap", "icon", "row"]) await oriel("click", `#${id}`);
  expect(await hits()).toEqual(["wrap", "icon", "row"]);
});

test("a covered or disabled target is not clicked, and the blocker is named with refs", async () => {
  await oriel.open(`<button id=pay>Pay</button><button id=off disabled>Off</button>
    <div id=consent style="position:fixed;inset:0">We use cookies <button id=ok style="margin-top:99px" onclick="consent.remove()">Accept</button></div>${LOG}`);
  const { code, error } = await oriel.fails("click", "#pay");
  expect(code).toBe("covered");
  expect(unnumbered(error)).toContain(
    '[button "Pay"] is under div#consent "We use cookies Accept"\nIt offers [button "Accept"]',
  );
  await oriel("click", refOf(error, 'button "Accept"'));
  expect((await oriel.fails("click", "#off", "--timeout", "500")).code).toBe("disabled");

  await oriel(
    "eval",
    `document.body.insertAdjacentHTML("beforeend", "<div id=glass style='position:fixed;inset:0'></div>")`,
  );
  expect((await oriel.fails("click", "#pay", "--timeout", "500")).error).toMatch(/under div#glass\n.*\[e\d+ div/);
  expect(await hits()).toEqual(["ok"]);
});

test("a refused click leaves the page scrolled as it was", async () => {
  await oriel.open(
    `<div style="height:4000px"></div><button id=far>Far</button><div style="position:fixed;inset:0"><button>Close</button></div>`,
  );
  expect((await oriel.fails("click", "#far")).code).toBe("covered");
  expect(await oriel.read("scrollY")).toBe(0);
});

test("an overlay that is fading out is waited for", async () => {
  await oriel.open(
    `<button id=pay>Pay</button><div id=veil style="position:fixed;inset:0;background:#000"><button>Skip</button></div>${LOG}`,
  );
  await oriel("eval", "veil.animate({ opacity: [1, 0] }, 1200).onfinish = () => veil.remove(); 0");
  await oriel("click", "#pay");
  expect(await hits()).toEqual(["pay"]);
});

test("a press that lands on something that came in between is swallowed", async () => {
  await oriel.open(`<button id=pay onpointermove="trap.hidden = false">Pay</button>
    <button id=trap hidden style="position:fixed;inset:0;width:100%;height:100%">Delete all</button>${LOG}`);
  expect((await oriel.fails("click", "#pay", "--timeout", "1000")).code).toBe("covered");
  expect(await hits()).toEqual([]);
});

test("a slow click that times out is never sent twice", async () => {
  await oriel.open(
    `<button id=slow onclick="for (const end = Date.now() + 2000; Date.now() < end; );">Slow</button>${LOG}`,
  );
  const { code, error } = await oriel.fails("click", "#slow", "--timeout", "1000");
  expect(code).toBe("timeout");
  expect(error).toContain("sent once");
  expect(await hits()).toEqual(["slow"]);
});

test("a timeout after the click has landed still says that it was sent", async () => {
  await oriel.open(
    `<button id=slow onclick="setTimeout(() => { for (const end = Date.now() + 3000; Date.now() < end; ); }, 200)">Slow</button>`,
  );
  expect((await oriel.fails("click", "#slow", "--timeout", "2000")).error).toContain("sent once");
  await oriel.read("0");
});

test("a click that navigates is told with the ref that it was given", async () => {
  const ref = refOf(await oriel.open(`<a href="${oriel.server.page("Next")}">On</a>`), "link");
  expect((await oriel.json("click", ref)).element.ref).toBe(ref.slice(1));
});

test("label= falls back on the words beside a field that has no label", async () => {
  await oriel.open(`<table><tr><th>User<td><input id=a><tr><th>Town<td><input id=b><tr><th>City<td><input id=c></table>
    <div><label>Note</label><div><textarea id=d></textarea></div></div><label>City <input id=e></label>
    <label><input type=checkbox> Note my town</label>`);
  for (const label of ["User", "Town", "Note", "City"]) await oriel("fill", `label=${label}`, label);
  expect(await oriel.read("[a, b, c, d, e].map((field) => field.value)")).toEqual(["User", "Town", "", "Note", "City"]);
});

test("find shows a list item's title with its controls", async () => {
  const item = (name) => `<li><div>${name}</div><div><button>Drop</button></div>`;
  await oriel.open(`<ul>${item("bug")}${item("idea")}</ul><p>Footer</p>`);
  expect(unnumbered(await oriel("find", "idea"))).toBe('3: - idea\n  [button "Drop"]');
});

test("get and is read the page", async () => {
  await oriel.open(`<title>Facts</title><p id=p data-x=1 style="position:absolute;left:10px;top:20px;width:30px;height:40px;margin:0;color:#f00">Hi <b>you</b></p>
    <input id=i value=v disabled><input id=c type=checkbox checked><i hidden></i>`);
  const get = (...args) => oriel.json("get", ...args);
  expect(await get("title")).toEqual({ title: "Facts" });
  expect(await get("text", "#p")).toEqual({ text: "Hi you" });
  expect(await get("html", "#p")).toEqual({ html: "Hi <b>you</b>" });
  expect(await get("value", "#i")).toEqual({ value: "v" });
  expect(await get("attr", "#p", "data-x")).toEqual({ value: "1" });
  expect(await get("attr", "#p", "nope")).toEqual({ value: null });
  expect(await get("count", "input")).toEqual({ count: 2 });
  expect(await get("box", "#p")).toEqual({ box: { x: 10, y: 20, width: 30, height: 40 } });
  expect((await get("styles", "#p")).styles.color).toBe("rgb(255, 0, 0)");
  const answers = [
    ["visible", "#p"],
    ["visible", "i"],
    ["visible", "#none"],
    ["enabled", "#i"],
    ["checked", "#c"],
  ];
  expect(await Promise.all(answers.map((args) => oriel("is", ...args)))).toEqual([
    "true",
    "false",
    "false",
    "false",
    "true",
  ]);
  expect((await oriel.fails("is", "checked", "#p")).code).toBe("wrong_element");
});

test("find shows each match in its row, with refs", async () => {
  await oriel.open(`<table><tr><td>Blue kettle<td><button id=blue>Remove</button><tr><td>Red mug<td><button>Remove</button></table>
    <h2>Kettle care</h2><p>Rinse it.</p><h2>Other</h2>${LOG}`);
  const { matches } = await oriel.json("find", "KETTLE");
  expect(matches.map(({ text }) => unnumbered(text))).toEqual([
    '| Blue kettle | [button "Remove"] |',
    "## Kettle care\n  Rinse it.",
  ]);
  await oriel("click", `@${matches[0].refs[0].ref}`);
  expect(await hits()).toEqual(["blue"]);
  expect((await oriel.fails("find", "Red mog")).error).toContain("Red mug");
});

test("text= means the clickable that the view shows, and twins are placed by more than their own words", async () => {
  const opened = await oriel.open(`<h1>Save</h1><div style="cursor:pointer"><i></i><span>Save</span></div>
    <ul><li><a href=#>Open</a><li>Tea</ul><ul><li><a href=#>Open</a><li>Jam</ul>`);
  expect(`@${(await oriel.json("click", "text=Save")).element.ref}`).toBe(refOf(opened, 'clickable "Save"'));
  expect((await oriel.fails("click", "text=Open")).error).toMatch(/ in "Open Tea"\n.* in "Open Jam"$/);
});
