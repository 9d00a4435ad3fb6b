import { z } from "zod";
import { actOn, elementText, reportText } from "../browser/actions/action.ts";
import { click } from "../browser/actions/pointer.ts";
import { upload as uploadFiles } from "../browser/actions/upload.ts";
import { type Download, downloadsOf } from "../browser/downloads.ts";
import type { Page } from "../browser/page.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional, target } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { count, quote } from "../protocol/wording.ts";

export interface SavedDownload {
  path: string;
  name: string;
  bytes: number;
}

/** Waits for the latest download that no command has answered for, and that is not among `earlier`. */
export async function awaitDownload(
  page: Page,
  destination?: string,
  earlier: Download[] = [],
): Promise<SavedDownload> {
  const { deadline } = page;
  const downloads = downloadsOf(page.session);
  const next = (): Download | undefined =>
    downloads.list().findLast((each) => !each.isClaimed && !earlier.includes(each));
  deadline.explain(
    () =>
      new OrielError(
        "timeout",
        `no download began within ${deadline.ms} ms. \`oriel snapshot\` shows what the page did instead.`,
      ),
  );
  await page.guard(() => downloads.changed.until(() => next() !== undefined, deadline.signal));

  const download = next() as Download;
  deadline.explain(() => {
    download.isClaimed = false;
    return new OrielError(
      "timeout",
      `${quote(download.name)} is still coming after ${deadline.ms} ms, at ${count(download.bytes, "byte")}. Go on with \`oriel wait --download\`.`,
    );
  });
  const path = await deadline.race(downloads.finish(download, destination, deadline.signal));
  deadline.explain(undefined);
  return { path, name: download.name, bytes: download.bytes };
}

export function downloadText({ path, bytes }: SavedDownload): string {
  return `downloaded ${path} (${count(bytes, "byte")})`;
}

const upload = defineCommand({
  name: "upload",
  summary: "Give files to a file input, or to a button that asks for them",
  examples: ["upload @e3 photo.jpg", "upload 'text=Attach files' a.pdf b.pdf"],
  input: z.object({
    target,
    files: positional(z.array(z.string().min(1)).min(1), "The files", { path: "read", hint: "FILE" }),
  }),
  effect: "acts",
  run: ({ target, files }, { page }) => uploadFiles(page, target, files),
  text: (data) => elementText(`uploaded ${data.value} to`)(data),
});

const download = defineCommand({
  name: "download",
  summary: "Click an element, and save the file that it downloads",
  examples: ["download @e8 report.csv"],
  input: z.object({
    target,
    path: positional(z.string().min(1).optional(), "A file, or a folder that exists. Default: the download folder", {
      path: "write",
    }),
  }),
  effect: "acts",
  timeout: "load",
  async run({ target, path }, { page }) {
    const earlier = downloadsOf(page.session).list();
    let saved: SavedDownload | undefined;
    const report = await actOn(page, target, async (element, action) => {
      await click(action, element);
      saved = await awaitDownload(page, path, earlier);
    });
    if (!saved)
      throw new OrielError(
        "no_effect",
        reportText("nothing has been downloaded yet. `oriel wait --download` waits for it.", report),
        report,
      );
    return { ...report, ...saved };
  },
  text: (data) => reportText(downloadText(data), data),
});

export const fileCommands = [upload, download];
