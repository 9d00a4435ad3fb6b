import { join } from "node:path";
import { z } from "zod";
import { withPicture } from "../browser/capture.ts";
import { saveImage, toPng } from "../browser/image-files.ts";
import { overflowOf, withWidths } from "../browser/widths.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional } from "../dispatch/fields.ts";
import type { Overflow } from "../injected/checks/overflow.ts";
import { currentBounds } from "../policy/files.ts";
import { oneLine } from "../protocol/wording.ts";

interface AtWidth extends Overflow {
  width: number;
  path?: string;
}

export function widthText({ width, overflow, layoutWidth, culprits, more, path }: AtWidth): string[] {
  const fits =
    layoutWidth > width
      ? `laid out ${layoutWidth}px wide and shrunk, for want of a viewport meta tag with width=device-width`
      : "fits";
  return [
    `${width}: ${overflow > 0 ? `${overflow}px too wide` : fits}${path ? ` ${path}` : ""}`,
    ...culprits.map(
      (each) =>
        `  ${oneLine(`${each.selector} sticks out by ${each.overflow}px: ${each.cause ?? `its content or its neighbours need the room (it is ${each.width}px wide)`}`)}`,
    ),
    ...(more > 0 ? [`  … and ${more} more`] : []),
  ];
}

const resize = defineCommand({
  name: "resize",
  summary: "Try the page at several widths, and name what overflows",
  details: "The viewport is put back afterwards. To keep a size, use `set viewport`.",
  examples: ["resize 375,768,1280", "resize 375,1280 --shots shots"],
  input: z.object({
    widths: positional(z.array(z.number().int().min(50).max(10_000)).min(1).max(50), "In CSS pixels", { commas: true }),
    shots: flag(z.string().min(1).optional(), "Save the whole page at each width here, as WIDTH.png", {
      path: "write",
      hint: "DIR",
    }),
  }),
  effect: "acts",
  timeout: "load",
  async run({ widths, shots }, { page, deadline, notes }) {
    const results: AtWidth[] = [];
    await withWidths(page, async (setWidth) => {
      for (const width of widths) {
        await setWidth(width);
        const overflow = await overflowOf(page);
        const path = shots && join(shots, `${width}.png`);
        if (path) {
          currentBounds.getStore()?.checkPath(path);
          await withPicture(page, { full: true }, async ({ strips, gaps }) => {
            notes.push(...gaps.map((gap) => `at ${width}: ${gap}`));
            await saveImage(path, await toPng(strips, deadline));
          });
        }
        results.push({ width, ...overflow, path });
      }
    });
    return { widths: results };
  },
  text: ({ widths }) => widths.flatMap(widthText).join("\n"),
});

export const resizeCommands = [resize];
