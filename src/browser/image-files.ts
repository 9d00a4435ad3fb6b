import { extname } from "node:path";
import type { Deadline } from "../protocol/deadline.ts";
import { OrielError } from "../protocol/errors.ts";
import { type Strips, sizeOf, sizeText } from "../vision/image.ts";
import { isLarge, runJob } from "../vision/run.ts";

export type Format = "png" | "jpeg" | "webp";

const FORMATS: Record<string, Format> = { ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" };
const LONGEST_SIDES = { jpeg: 65_500, webp: 16_383 };
const DEFAULT_QUALITY = 80;

export function formatOf(path: string): Format | undefined {
  return FORMATS[extname(path).toLowerCase()];
}

export async function toPng(strips: Strips, deadline: Deadline): Promise<Uint8Array> {
  const [only] = strips;
  return only && strips.length === 1 ? only : runJob({ deadline, large: isLarge(strips) }, "join", strips);
}

/** Saves a PNG in the format that the path names. */
export async function saveImage(path: string, png: Uint8Array, quality = DEFAULT_QUALITY): Promise<void> {
  const format = formatOf(path) ?? "png";
  if (format === "png") return void (await Bun.write(path, png));
  const size = sizeOf([png]);
  if (Math.max(size.width, size.height) > LONGEST_SIDES[format]) {
    throw new OrielError(
      "too_large",
      `the picture is ${sizeText(size)}, and ${format} holds ${LONGEST_SIDES[format]} px a side. Save it as .png.`,
    );
  }
  await Bun.write(path, await new Bun.Image(png)[format]({ quality: Math.max(1, quality) }).bytes());
}
