import { z } from "zod";
import { reportText } from "../browser/actions/action.ts";
import { tellChanges, viewForReport } from "../browser/actions/changes.ts";
import { lateNavigation } from "../browser/navigation.ts";
import type { Page } from "../browser/page.ts";
import { currentView, readView } from "../browser/views.ts";
import * as waiting from "../browser/waiting.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { clip, quote } from "../protocol/wording.ts";
import { describeElement } from "../view/refs.ts";
import { awaitDownload, downloadText } from "./files.ts";

const input = z.object({
  target: positional(
    z.string().min(1).optional(),
    "An element; digits are milliseconds; after --download, where to save",
    { target: true, hint: "TARGET|MS" },
  ),
  ms: flag(z.number().min(0).optional(), "A time to wait", { hint: "MS" }),
  state: flag(z.enum(waiting.ELEMENT_STATES).optional(), "What the element or the text should be. Default: visible"),
  text: flag(z.string().trim().min(1).optional(), "Text on the page, in any letter case", { text: true, short: "t" }),
  url: flag(z.string().min(1).optional(), "An address, or a part of one, with * for anything", {
    hint: "GLOB",
    short: "u",
  }),
  pathname: flag(z.string().startsWith("/").optional(), "A whole path, with :id for an id, that gave no server error", {
    hint: "PATH",
  }),
  load: flag(z.enum(waiting.LOAD_STATES).optional(), "A stage of loading", { short: "l" }),
  fn: flag(z.string().min(1).optional(), "A script that becomes truthy", { hint: "JS", text: true, short: "f" }),
  download: toggle("A download, also one that has already finished"),
  path: flag(z.string().min(1).optional(), "Where to save the download", { path: "write" }),
});

function assign(words: string[], flags: Params): Params {
  if (words.length > 1)
    throw new OrielError("usage", "wait takes one argument. For words on the page, use --text 'SOME WORDS'.");
  const [word] = words;
  if (word === undefined) return {};
  return flags.download ? { path: word } : /^\d+$/.test(word) ? { ms: Number(word) } : { target: word };
}

/** Waits, and returns the reply's first line with any data of its own. */
async function waitFor(
  page: Page,
  { target, ms, state = "visible", text, url, pathname, load, fn, download, path }: z.output<typeof input>,
): Promise<{ waited: string }> {
  const asked = [target, ms, text, url, pathname, load, fn, download || undefined];
  if (asked.filter((each) => each !== undefined).length !== 1) {
    throw new OrielError(
      "usage",
      "wait needs exactly one of: TARGET, MS, --text, --url, --pathname, --load, --fn, --download.",
    );
  }
  const done = <Data extends object>(waited: string, data?: Data): { waited: string } => ({ waited, ...data });
  if (target !== undefined) {
    const element = (await waiting.waitForElement(page, target, state))?.summary();
    return done(`${element ? describeElement(element) : clip(target, 200)} is ${state}`, { element });
  }
  if (text !== undefined) {
    const isWanted = state === "visible" || state === "attached";
    await waiting.waitForText(page, text, isWanted);
    return done(`${quote(text, 100)} is ${isWanted ? "there" : "gone"}`);
  }
  const address = url ?? pathname;
  if (address !== undefined) {
    await waiting.waitForUrl(page, address, url === undefined);
    return done(`at ${clip(page.tab.url, 300)}`, { url: page.tab.url });
  }
  if (load !== undefined) return waiting.waitForLoad(page, load).then(() => done(`reached ${load}`));
  if (fn !== undefined)
    return waiting
      .waitForScript(page, fn)
      .then((result) => done(`it is ${clip(JSON.stringify(result), 300)}`, { result }));
  if (download) return awaitDownload(page, path).then((saved) => done(downloadText(saved), saved));
  page.deadline.extend(ms ?? 0);
  await page.guard(() => page.deadline.pause(ms ?? 0));
  return done(`waited ${ms} ms`);
}

const wait = defineCommand({
  name: "wait",
  summary: "Wait for an element, text, an address, a load, a script or a download",
  details:
    "Actions already wait for the work they start, for up to 2 s. The reply shows what has changed since the last look.",
  examples: [
    "wait '#results'",
    "wait '#spinner' --state hidden",
    "wait --text 'Order placed'",
    "wait --url '**/dashboard'",
    "wait --load networkidle",
    "wait --fn window.ready",
    "wait --download report.csv",
    "wait 500",
  ],
  input,
  assign,
  effect: "reads",
  timeout: "load",
  queue: "turn",
  async run(options, { page }) {
    const before = page.tab.lastView;
    const result = await waitFor(page, options);
    // What an element or a text awaits is a change to the tree. Other waits may be for one that no observer sees.
    const read = (options.target ?? options.text) ? currentView : readView;
    const after = options.download ? undefined : await viewForReport(page, read);
    const events = lateNavigation(page.tab, after?.title);
    return { ...result, events, changes: after ? await tellChanges(page, before, after) : [] };
  },
  text: (data) => reportText(data.waited, data),
});

export const waitCommands = [wait];
