import { findBrowser, type InstalledBrowser, installedBrowsers } from "../src/browser/process/find.ts";
import { installPackages, packageManager } from "../src/setup/system-packages.ts";

export function aptInstall(packages: string[]): void {
  installPackages(packages, "apt-get");
}

/** A browser that is here, else what `oriel install --with-deps` gets. */
export async function ensureBrowser(): Promise<InstalledBrowser> {
  if (installedBrowsers().next().done) {
    console.log("No browser found. Installing one…");
    const { installBrowser } = await import("../src/setup/install.ts");
    const notes: string[] = [];
    await installBrowser({ withDeps: packageManager() !== undefined }, notes);
    for (const note of notes) console.log(note);
  }
  return findBrowser();
}
