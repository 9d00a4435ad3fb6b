import { z } from "zod";
import { elementText } from "../browser/actions/action.ts";
import { fill as fillField } from "../browser/actions/fill.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional, target } from "../dispatch/fields.ts";

const fill = defineCommand({
  name: "fill",
  summary: "Replace a field's content, and read it back",
  details:
    "It works on text inputs, dates, colours, ranges, rich editors and codes split over boxes. If the page drops any of the text, the old value is put back and the command fails.",
  examples: ["fill @e5 SPRING", "fill label=Email ada@example.com", "fill @e5 ''"],
  input: z.object({ target, text: positional(z.string(), "The new content", { text: true }) }),
  effect: "acts",
  run: ({ target, text }, { page }) => fillField(page, target, text),
  text: elementText("filled"),
});

export const formCommands = [fill];
