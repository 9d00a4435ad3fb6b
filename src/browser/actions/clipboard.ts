import { ignore, OrielError } from "../../protocol/errors.ts";
import type { Feature } from "../feature.ts";
import { hasWindows } from "../file-choosers.ts";
import { findFocus } from "../focus.ts";
import type { Page } from "../page.ts";
import { acting } from "./script.ts";

/** Reads the browser's clipboard, or with `text` writes it, unseen by the page. */
export async function useClipboard(page: Page, text?: string): Promise<string> {
  const { frame } = await findFocus(page);
  await page.callIn(frame, acting, "armClipboard", text);
  await page.send("Input.dispatchKeyEvent", { type: "rawKeyDown", commands: [text === undefined ? "paste" : "copy"] });
  const result = await page.callIn(frame, acting, "takeClipboard");
  if (result === undefined && text !== undefined) {
    throw new OrielError(
      "no_effect",
      "the clipboard was not written. A password field forbids it: move the focus, and try again.",
    );
  }
  return result ?? "";
}

/** A browser with windows lets a page's Copy button work. A hidden one has to be told to. */
export const clipboardAccess: Feature = {
  sessionStarted({ browser, contextId, launch }) {
    const request = {
      permission: { name: "clipboard-write" },
      setting: "granted",
      browserContextId: contextId,
    } as const;
    if (!hasWindows(launch)) browser.connection.send("Browser.setPermission", request).catch(ignore);
    return undefined;
  },
};
