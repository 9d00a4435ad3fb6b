import fontsScript from "page-script:fonts";
import { Browser } from "../browser/browser.ts";
import type { CDPSession } from "../browser/cdp.ts";
import { launchFailure } from "../browser/process/diagnose.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";

const PAGE_TIMEOUT_MS = 30_000;

export interface Proof {
  version: string;
  missingFonts: string[];
}

/** Starts a browser as a session would, and has it draw text in a page. Throws the cause if it cannot. */
export async function proveBrowser(executablePath: string, args?: string): Promise<Proof> {
  const browser = await Browser.launch({ executablePath, args });
  const proof = await within(PAGE_TIMEOUT_MS, drawInPage(browser).catch(ignore));
  await browser.close();
  if (proof) return proof;
  throw launchFailure(executablePath, browser.chrome?.stderr ?? "");
}

async function drawInPage({ connection, owners }: Browser): Promise<Proof | undefined> {
  const { product } = await connection.send("Browser.getVersion");
  const { browserContextId } = await connection.send("Target.createBrowserContext");
  const attached = new Promise<CDPSession>((resolve) => {
    owners.set(browserContextId, (cdp, { type }) => {
      cdp.send("Runtime.runIfWaitingForDebugger").catch(ignore);
      if (type === "page") resolve(cdp);
    });
  });
  await connection.send("Target.createTarget", { url: "about:blank", browserContextId });
  const page = await attached;
  const crashed = new Promise<undefined>((resolve) => page.once("Inspector.targetCrashed", () => resolve(undefined)));
  const drawn = page.send("Runtime.evaluate", { expression: `(${fontsScript}).missingFonts()`, returnByValue: true });
  const missingFonts = (await Promise.race([drawn, crashed]))?.result.value;
  return Array.isArray(missingFonts) ? { version: product.replace(/^.*\//, ""), missingFonts } : undefined;
}
