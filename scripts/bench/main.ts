// `npm run bench [SUITE…]`: times Oriel beside its peers. Each file in suites/ exports one function of a Bench.

import { existsSync, readdirSync } from "node:fs";
import { compile } from "../compile.ts";
import { ensureBrowser } from "../ensure-browser.ts";

async function installPeers(): Promise<void> {
  const { dependencies } = await Bun.file(`${import.meta.dir}/package.json`).json();
  if (Object.keys(dependencies).every((name) => existsSync(`${import.meta.dir}/node_modules/${name}`))) return;
  const command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  const { success } = Bun.spawnSync(command, { cwd: import.meta.dir, stdio: ["ignore", "inherit", "inherit"] });
  if (!success) throw new Error("the peers could not be installed");
}

const available = readdirSync(`${import.meta.dir}/suites`)
  .map((file) => file.replace(/\.ts$/, ""))
  .sort();
const chosen = process.argv.length > 2 ? process.argv.slice(2) : available;
const unknown = chosen.find((name) => !available.includes(name));
if (unknown) throw new Error(`there is no suite ${unknown}. Choose from: ${available.join(", ")}`);

await installPeers();
const browser = await ensureBrowser();
await compile();
const { Bench } = await import("./bench.ts");
for (const name of chosen) {
  console.log(`\n### ${name}\n\n| Work | Oriel | Peer | Ratio | Goal |\n|---|---|---|---|---|`);
  await using bench = new Bench(browser.path);
  await (await import(`./suites/${name}.ts`)).default(bench);
}
process.exit(0);
