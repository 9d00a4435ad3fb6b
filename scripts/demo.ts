// `npm start`: set up, build, and take the binary through its main job on a small shop.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { Hono } from "hono";
import { compile, ROOT } from "./compile.ts";
import { ensureBrowser } from "./ensure-browser.ts";

const browser = await ensureBrowser();
const binary = await compile();

const shop = new Hono()
  .get("/cart", async (context) => context.html(await Bun.file(`${import.meta.dir}/demo/shop.html`).text()))
  .post("/api/coupon", async (context) => {
    const { code } = await context.req.parseBody();
    return code === "SPRING" ? context.json({ total: 18 }) : context.json({}, 404);
  });
const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: shop.fetch });

// A home of its own, so that the demo touches none of the user's sessions.
const home = mkdtempSync(`${tmpdir()}/oriel-demo-`);
const env = { ...process.env, ORIEL_HOME: home, ORIEL_EXECUTABLE_PATH: browser.path, ORIEL_SESSION: "demo" };

async function oriel(...args: string[]): Promise<void> {
  console.log(`\n$ oriel ${args.join(" ")}`);
  const exitCode = await Bun.spawn([binary, ...args], { cwd: ROOT, env, stdio: ["ignore", "inherit", "inherit"] })
    .exited;
  if (exitCode !== 0) throw new Error(`oriel ${args[0]} failed`);
}

try {
  await oriel("open", `127.0.0.1:${server.port}/cart`);
  await oriel("snapshot", "-i");
  await oriel("fill", "@e3", "SPRING");
  await oriel("click", "@e4");
  await oriel("screenshot", "dist/demo.png");
} finally {
  await oriel("daemon", "stop");
  await server.stop(true);
  rmSync(home, { recursive: true, force: true });
}
console.log("\nThe binary is dist/oriel. Try `dist/oriel help`.");
