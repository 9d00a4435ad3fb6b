import { z } from "zod";
import { actOn, elementText } from "../browser/actions/action.ts";
import * as pointer from "../browser/actions/pointer.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, target } from "../dispatch/fields.ts";

const button = z.enum(["left", "middle", "right"]).optional();

const click = defineCommand({
  name: "click",
  summary: "Click an element, and print what changed",
  examples: ["click @e4", "click 'text=Sign in'", "click @e7 --button right"],
  input: z.object({ target, button: flag(button, "The mouse button. Default: left") }),
  effect: "acts",
  run: ({ target, button }, { page }) =>
    actOn(page, target, (element, action) => pointer.click(action, element, { button })),
  text: elementText("clicked"),
});

export const pointerCommands = [click];
