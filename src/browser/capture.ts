import type { Protocol } from "puppeteer-core";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { Obstacle, type Page } from "./page.ts";

/** The tab's pixels, encoded. */
export function capture(page: Page, request: Protocol.Page.CaptureScreenshotRequest = {}): Promise<Buffer> {
  return page.retry(async () => {
    try {
      const { data } = await page.send("Page.captureScreenshot", { optimizeForSpeed: true, ...request });
      return Buffer.from(data, "base64");
    } catch (error) {
      // Right after a load there may be no surface to copy yet.
      if (error instanceof OrielError || !/Unable to capture|Not attached/.test(messageOf(error))) throw error;
      throw new Obstacle("timeout", "the page painted nothing to capture. Try again once it has loaded.");
    }
  });
}
