import { type InstalledBrowser, installedBrowsers } from "../src/browser/process/find.ts";
import { messageOf } from "../src/protocol/errors.ts";
import { browsersFolder } from "../src/protocol/paths.ts";

const INDEX_TIMEOUT_MS = 15_000;
const DEBIAN_PACKAGES = ["chromium-headless-shell", "chromium", "fonts-liberation"];

async function installChromeForTesting(): Promise<void> {
  const { Browser, detectBrowserPlatform, install, resolveBuildId } = await import("@puppeteer/browsers");
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error("it has no build for this platform");
  const timeout = Bun.sleep(INDEX_TIMEOUT_MS).then(() => Promise.reject(new Error("its index did not answer")));
  const buildId = await Promise.race([resolveBuildId(Browser.CHROME, platform, "stable"), timeout]);
  for (const browser of [Browser.CHROMEHEADLESSSHELL, Browser.CHROME]) {
    await install({ browser, buildId, cacheDir: browsersFolder() });
  }
}

export function aptInstall(packages: string[]): void {
  const asRoot = process.getuid?.() === 0 ? [] : ["sudo"];
  for (const args of [["update"], ["install", "--yes", "--no-install-recommends", ...packages]]) {
    const command = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
    const { success } = Bun.spawnSync(command, { stdio: ["inherit", "ignore", "inherit"] });
    if (!success) throw new Error(`apt-get ${args.join(" ")} failed`);
  }
}

/** A browser that is here, else Chrome for Testing, else Debian's. */
export async function ensureBrowser(): Promise<InstalledBrowser> {
  const best = (): InstalledBrowser | undefined => installedBrowsers().next().value;
  if (!best()) {
    console.log("No browser found. Fetching Chrome for Testing…");
    await installChromeForTesting().catch((error: unknown) => {
      console.log(`Chrome for Testing is not to be had (${messageOf(error)}). Installing Debian's Chromium…`);
      aptInstall(DEBIAN_PACKAGES);
    });
  }
  const browser = best();
  if (!browser) throw new Error("No browser could be installed. Install Chrome or Chromium, and try again.");
  return browser;
}
