import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { Browser } from "../../src/browser/browser.ts";
import { BROWSER } from "../support/oriel.ts";

const home = mkdtempSync(`${tmpdir()}/oriel-test-`);
afterAll(() => rmSync(home, { recursive: true, force: true }));

test("garbage collection closes no pipe of a browser that was started after another", async () => {
  const usualHome = process.env.ORIEL_HOME;
  process.env.ORIEL_HOME = home;
  try {
    for (let round = 0; round < 3; round++) {
      const browser = await Browser.launch({ executablePath: BROWSER });
      Bun.gc(true);
      expect((await browser.connection.send("Browser.getVersion")).protocolVersion).toMatch(/^\d/);
      await browser.close();
    }
  } finally {
    if (usualHome === undefined) delete process.env.ORIEL_HOME;
    else process.env.ORIEL_HOME = usualHome;
  }
});
