import { z } from "zod";
import { type Annotation, annotationsFor } from "../browser/annotations.ts";
import { withPicture } from "../browser/capture.ts";
import { stateFor } from "../browser/feature.ts";
import { find } from "../browser/find.ts";
import { formatOf, saveImage, toPng } from "../browser/image-files.ts";
import type { Page } from "../browser/page.ts";
import type { Tab } from "../browser/tab.ts";
import { type Command, defineCommand } from "../dispatch/command.ts";
import { flag, optionalTarget, positional, toggle } from "../dispatch/fields.ts";
import { tooManyArguments } from "../dispatch/values.ts";
import { makePrivateFolder } from "../protocol/folders.ts";
import { outputFolder } from "../protocol/paths.ts";
import { describeElement } from "../view/refs.ts";
import { haveSameBytes, type Strips, sizeOf } from "../vision/image.ts";
import { isLarge, runJob } from "../vision/run.ts";

const IMAGE_LIKE = /\.(?:png|jpe?g|webp|gif|bmp|avif|tiff?|pdf)$/i;
const MOST_REMEMBERED = 8;

export const imagePath = z.string().refine(formatOf, "must end in .png, .jpg or .webp").optional();

interface Shot {
  path?: string;
  width: number;
  height: number;
  changed?: boolean;
  changedShare?: number;
  annotations?: Annotation[];
}

/** A tab's last saved picture of each framing. */
const savedOf = stateFor((_: Tab) => new Map<string, Strips>());

const screenshot: Command = defineCommand({
  name: "screenshot",
  aliases: ["shot"],
  summary: "Save a picture of the viewport, the whole page or an element",
  details: "It is taken at rest: fonts loaded, no caret, animations pinned. The path's extension sets the format.",
  examples: [
    "screenshot",
    "screenshot page.png --full",
    "screenshot @e4 card.jpg",
    "screenshot --annotate",
    "screenshot --if-changed --threshold 0.01",
  ],
  input: z.object({
    target: optionalTarget,
    path: positional(imagePath, "Where to save it. Default: a new file in --screenshot-dir", { path: "write" }),
    full: toggle("The whole page, not only the viewport", { short: "f" }),
    annotate: toggle("Number each control with its ref, and print a legend"),
    ifChanged: toggle("Save nothing if it looks as the last one saved"),
    threshold: flag(
      z.number().min(0).max(1).optional(),
      "The share of pixels that may change: 0.01 is 1%. Implies --if-changed",
      { hint: "F" },
    ),
  }),
  effect: "reads",
  timeout: "load",
  assign(words) {
    if (words.length > 2) throw tooManyArguments(screenshot, words.length - 2);
    const [first, path] = words;
    return path === undefined && IMAGE_LIKE.test(first ?? "") ? { path: first } : { target: first, path };
  },
  async run({ target, path, full, annotate, ifChanged, threshold }, { page, session, deadline, notes }): Promise<Shot> {
    const element = target === undefined ? undefined : await find(page, target);
    const { strips, scale, annotations } = await withPicture(page, { element, full }, async (picture) => {
      notes.push(...picture.gaps);
      return { ...picture, annotations: annotate ? await annotationsFor(page, picture) : undefined };
    });
    const saved = savedOf(page.tab);
    const framing = JSON.stringify([element?.handle, full, annotations?.map(({ ref }) => ref)]);
    const isConditional = ifChanged || threshold !== undefined;
    const changedShare = isConditional ? await shareChanged(page, saved.get(framing), strips) : undefined;
    const changed = changedShare === undefined ? undefined : changedShare === 1 || changedShare > (threshold ?? 0);
    const shot = { ...sizeOf(strips), changed, changedShare };
    if (changed === false) return shot;

    const { screenshotDir, screenshotFormat = "png", screenshotQuality } = session.flags;
    const name = `shot-${Bun.randomUUIDv7("base64url")}.${screenshotFormat === "jpeg" ? "jpg" : screenshotFormat}`;
    const file = path ?? `${screenshotDir ?? makePrivateFolder(outputFolder())}/${name}`;
    const png = annotations
      ? await runJob({ deadline, large: isLarge(strips) }, "join", strips, annotations, scale)
      : await toPng(strips, deadline);
    await saveImage(file, png, screenshotQuality);
    saved.delete(framing);
    if (saved.set(framing, strips).size > MOST_REMEMBERED) saved.delete(saved.keys().next().value ?? "");
    return { path: file, ...shot, annotations };
  },
  text({ path, changedShare, annotations = [] }) {
    if (path) return [path, ...annotations.map(describeElement)].join("\n");
    return changedShare ? `unchanged (${Number((changedShare * 100).toPrecision(2))}% of pixels differ)` : "unchanged";
  },
});

async function shareChanged({ deadline }: Page, before: Strips | undefined, after: Strips): Promise<number> {
  if (!before) return 1;
  return haveSameBytes(before, after) ? 0 : runJob({ deadline, large: isLarge(after) }, "changedShare", before, after);
}

const pdf = defineCommand({
  name: "pdf",
  summary: "Print the page to a PDF, with its backgrounds",
  examples: ["pdf page.pdf"],
  input: z.object({
    path: positional(z.string().regex(/\.pdf$/i, "must end in .pdf"), "Where to save it", { path: "write" }),
  }),
  effect: "reads",
  timeout: "load",
  async run({ path }, { page }) {
    const { data } = await page.send("Page.printToPDF", { printBackground: true, preferCSSPageSize: true });
    await Bun.write(path, Buffer.from(data, "base64"));
    return { path };
  },
  text: ({ path }) => path,
});

export const screenshotCommands = [screenshot, pdf];
