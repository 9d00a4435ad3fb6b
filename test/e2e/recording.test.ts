import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { eventually, refOf, useOriel } from "../support/oriel.ts";
import { RECORDED_ORDER, recordCheckout, SHOP_PASSWORD, serveShop } from "../support/shop.ts";

const oriel = useOriel({ env: { SHOP_PASSWORD } });
const { server } = oriel;
const shop = serveShop(server);
const sourceOf = (name) => readFileSync(`${oriel.cwd}/.oriel/workflows/${name}.ts`, "utf8");
const password = ["--param", "password=env://SHOP_PASSWORD"];

test("a recorded checkout replays though ids, classes and order change", async () => {
  await recordCheckout(oriel, shop.loginUrl);
  const source = sourceOf("checkout");
  expect(source).toContain(`await main.fill('label="Password"', params.password);`);
  expect(source).toContain(`await main.click('role=button[name="Add"] in "Red mug"');`);
  expect(source).toContain(`await main.wait({ pathname: "/orders/:id" });`);
  expect(source).not.toMatch(/c0rrect|@e\d/);
  await oriel("run", "checkout", "checkout", "checkout", ...password);
  expect(shop.orders).toEqual(Array(4).fill(RECORDED_ORDER));

  const wrong = await oriel.fails("run", "checkout", "--param", "password=guessing", "--timeout", "2500");
  expect(wrong.data.runs[0].failure).toMatchObject({ step: "Sign in", source: expect.stringContaining("/shop") });
});

test("what a person does is recorded", async () => {
  await oriel("close");
  await oriel("open", shop.loginUrl);
  await oriel("record", "start", "person");
  const browser = await puppeteer.connect({
    browserWSEndpoint: (await oriel.json("get", "cdp-url")).cdpUrl,
    defaultViewport: null,
  });
  const page = (await browser.pages()).find((each) => each.url() === shop.loginUrl);
  for (const [name, text] of [
    ["email", RECORDED_ORDER.user],
    ["password", SHOP_PASSWORD],
  ]) {
    await page.click(`[name=${name}]`);
    await page.keyboard.type(text);
  }
  await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
  await page.click("xpath///div[h3='Red mug']//button");
  await page.type("[name=address]", RECORDED_ORDER.address);
  await page.click("[name=gift]");
  await page.type("select", "E");
  await Promise.all([page.waitForNavigation(), page.click("form > button")]);
  await browser.disconnect();
  expect(await oriel.json("record", "stop")).toMatchObject({ actions: 9, secrets: ["password"], warnings: [] });
  expect(sourceOf("person")).not.toContain("c0r");
  shop.orders.length = 0;
  await oriel("run", "person", ...password);
  expect(shop.orders).toEqual([RECORDED_ORDER]);
});

test("page text stays text, failed actions are left out, and a file is not replaced unasked", async () => {
  const name = `a "b" 'c' \`d\` \${process.exit(9)} \\ */`;
  const text = `${name}\n\u2028</script>`;
  await oriel("record", "start", "odd");
  const view = await oriel.open(`<form method=post action=/odd><textarea name=t></textarea><button>${name}</button>`);
  server.route("/odd", "done");
  await oriel("fill", refOf(view, "textbox"), text);
  await oriel.fails("click", "#missing", "--timeout", "300");
  await oriel("click", refOf(view, "button"));
  await Bun.write(`${oriel.cwd}/taken.ts`, "mine");
  expect((await oriel.fails("record", "stop", "taken.ts")).code).toBe("conflict");
  await oriel("record", "stop");
  expect(sourceOf("odd")).not.toContain("missing");
  await oriel("run", "odd");
  const [recorded, replayed] = server.hits("/odd");
  expect(replayed.body).toBe(recorded.body);
  expect((await oriel.fails("record", "start", "../x")).code).toBe("usage");
  expect(existsSync(`${oriel.cwd}/.oriel/x.ts`)).toBe(false);
});

test("frames, popups, dialogs, batches and typed keys replay", async () => {
  const button = (path) => `<button onclick="fetch('${path}')">Save</button>`;
  const inner = server.page(button("/inner"));
  const popup = server.page(`<input type=password aria-label="Card PIN" onchange="fetch('/pin?' + this.value)">`);
  await oriel("record", "start", "mixed");
  const view = await oriel.open(`<iframe title=Editor src="${inner}"></iframe>${button("/outer")}
    <a href="${popup}" target=_blank>Bank</a><button id=drop onclick="confirm('Sure?') && fetch('/drop')">Drop</button>`);
  await oriel("click", refOf(view, 'button "Save"'));
  await oriel("batch", "click #drop", "dialog accept", "click text=Bank");
  const { tabId } = await eventually(async () =>
    (await oriel.json("tab", "list")).tabs.find(({ url }) => url === popup),
  );
  await oriel("batch", `tab ${tabId}`, "focus input", "press 7", "press 3", "press 1", "press Tab", "tab close");
  expect((await oriel.json("record", "stop")).secrets).toEqual(["cardPin"]);
  await oriel("run", "mixed", "--param", "cardPin=482");
  expect(["/inner", "/outer", "/drop"].map((path) => server.hits(path).length)).toEqual([2, 0, 2]);
  expect(server.hits("/pin").map(({ path }) => path)).toEqual(["/pin?731", "/pin?482"]);
});

test("a row is found by its text and not by its id, and a selector that may not last gets a warning", async () => {
  const ids = { Ada: 2, Bo: 3 };
  const row = ([name, id]) =>
    `<tr><td><input type=checkbox name=id value=${id} onclick="fetch('/tick?${name}')"><td>${name}`;
  await oriel("record", "start", "rows");
  const view = await oriel.open(
    () => `<table>${Object.entries(ids).map(row).join("")}</table>
    <p><button id=a>Go</button><button>Go</button>`,
  );
  await oriel("check", refOf(view, "checkbox"));
  await oriel("click", "#a");
  expect((await oriel.json("record", "stop")).warnings).toEqual([expect.stringContaining("#a depends")]);
  Object.assign(ids, { Ada: 4, Bo: 2 });
  await oriel("run", "rows");
  expect(server.hits("/tick").map(({ path }) => path)).toEqual(["/tick?Ada", "/tick?Ada"]);
});

test("a twin whose item has lost its button is not taken for its neighbour", async () => {
  await oriel.open(
    `<div><div class=c><h3>Mug</h3>Sold out</div><div class=c><h3>Pan</h3><button>Add</button></div></div>`,
  );
  expect(await oriel("get", "count", 'role=button[name="Add"] in "Mug"')).toBe("0");
  expect(await oriel("get", "count", 'role=button[name="Add"] in "Pan"')).toBe("1");
});
