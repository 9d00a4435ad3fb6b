import { z } from "zod";
import { capture } from "../browser/capture.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { makePrivateFolder } from "../protocol/folders.ts";
import { outputFolder } from "../protocol/paths.ts";

const screenshot = defineCommand({
  name: "screenshot",
  aliases: ["shot"],
  summary: "Save the viewport as a PNG",
  examples: ["screenshot", "screenshot page.png"],
  input: z.object({
    path: positional(
      z
        .string()
        .regex(/\.png$/i, "must end in .png")
        .optional(),
      "Where to save it",
      { path: "write" },
    ),
  }),
  effect: "reads",
  async run({ path = `${makePrivateFolder(outputFolder())}/shot-${Bun.randomUUIDv7("base64url")}.png` }, { page }) {
    await Bun.write(path, await capture(page));
    return { path };
  },
  text: ({ path }) => path,
});

export const screenshotCommands = [screenshot];
