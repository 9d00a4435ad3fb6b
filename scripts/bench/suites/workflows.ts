import { writeFileSync } from "node:fs";
import { SHOP_PASSWORD, serveShop } from "../../../test/support/shop.ts";
import type { Bench, Contender } from "../bench.ts";

const ITEMS = ["Red mug", "Oak board", "Green pan"];

/** Twenty steps, each as an Oriel workflow writes it and as a Playwright script does. */
function steps(origin: string): [oriel: string, playwright: string][] {
  const open = (path: string): [string, string] => [`open("${origin}${path}")`, `goto("${origin}${path}")`];
  const fill = (label: string, text: string): [string, string] => [
    `fill('label="${label}"', "${text}")`,
    `getByLabel("${label}").fill("${text}")`,
  ];
  const click = (name: string): [string, string] => [
    `click('role=button[name="${name}"]')`,
    `getByRole("button", { name: "${name}" }).click()`,
  ];
  const order = (item: string): [string, string][] => [
    [`click('role=button[name="Add"] in "${item}"')`, `locator("h3:text-is('${item}') + div button").click()`],
    fill("Address", "1 Main St"),
    click("Pay"),
    [`wait({ text: "Thank you" })`, `getByText("Thank you").waitFor()`],
  ];
  return [
    open("/login"),
    fill("Email", "ada@example.com"),
    fill("Password", SHOP_PASSWORD),
    click("Sign in"),
    [`check('label="Gift wrap"')`, `getByLabel("Gift wrap").check()`],
    [`select("select", "Express")`, `locator("select").selectOption("Express")`],
    ...ITEMS.flatMap((item, index) => (index === 0 ? order(item) : [open("/shop"), ...order(item)])),
  ];
}

export default async function workflows(bench: Bench): Promise<void> {
  const { oriel, server, folder, chrome } = bench;
  const { orders } = serveShop(server);
  const all = steps(server.origin);
  writeFileSync(
    `${folder}/shop.ts`,
    `export default { async run({ step, page }) {
      ${all.map(([call], index) => `await step("${index + 1}", () => page("shop").${call});`).join("\n")}
    } };`,
  );
  writeFileSync(
    `${folder}/shop.cjs`,
    `(async () => {
      const { chromium } = require(${JSON.stringify(`${import.meta.dir}/../node_modules/playwright-core`)});
      const browser = await chromium.launch({ executablePath: ${JSON.stringify(chrome)} });
      const page = await browser.newPage();
      ${all.map(([, call]) => `await page.${call};`).join("\n")}
      await browser.close();
    })();`,
  );
  const contender = (run: () => Promise<unknown>, isCold = false): Contender => ({
    async before() {
      orders.length = 0;
      if (isCold) await oriel.stop();
    },
    run,
    check: () => orders.map(({ item }) => item).join() === ITEMS.join(),
  });
  const playwright = contender(() => Bun.spawn(["node", `${folder}/shop.cjs`]).exited);
  for (const isCold of [true, false]) {
    await bench.compare(`A workflow of ${all.length} steps, ${isCold ? "from cold" : "with the daemon running"}`, {
      oriel: contender(() => oriel("run", `${folder}/shop.ts`), isCold),
      peers: { Playwright: { ...playwright, goal: "2×" } },
      rounds: 10,
      gapMs: 300,
    });
  }
}
