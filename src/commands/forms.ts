import { z } from "zod";
import { actOn, elementText } from "../browser/actions/action.ts";
import { type CheckReport, setChecked } from "../browser/actions/check.ts";
import { fill as fillField } from "../browser/actions/fill.ts";
import { acting } from "../browser/actions/script.ts";
import { select as selectOptions } from "../browser/actions/select.ts";
import { type as typeInto } from "../browser/actions/type.ts";
import { PageElement } from "../browser/element.ts";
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

const type = defineCommand({
  name: "type",
  summary: "Add text to the end of a field, key by key",
  examples: ["type @e5 'new york'"],
  input: z.object({
    target,
    text: positional(z.string().min(1), "The text. A line break presses Enter", { text: true }),
  }),
  effect: "acts",
  run: ({ target, text }, { page }) => typeInto(page, target, text),
  text: elementText("typed into"),
});

const focus = defineCommand({
  name: "focus",
  summary: "Give an element the keyboard's focus",
  examples: ["focus @e5"],
  input: z.object({ target }),
  effect: "acts",
  run: ({ target }, { page }) =>
    actOn(page, target, async (element, action) => {
      const token = await action.sendByScript(() =>
        page.call(acting, "giveFocus", element, page.options.force === true),
      );
      action.element = new PageElement(element.world, token);
    }),
  text: elementText("focused"),
});

export function checkText(data: CheckReport): string {
  return elementText(`${data.already ? "already " : ""}${data.checked ? "checked" : "unchecked"}`)(data);
}

const check = defineCommand({
  name: "check",
  summary: "Tick a checkbox, radio or switch",
  examples: ["check @e4", "check 'label=I agree'"],
  input: z.object({ target }),
  effect: "acts",
  run: ({ target }, { page }) => setChecked(page, target, true),
  text: checkText,
});

const uncheck = defineCommand({
  name: "uncheck",
  summary: "Clear a checkbox or switch",
  examples: ["uncheck @e4"],
  input: z.object({ target }),
  effect: "acts",
  run: ({ target }, { page }) => setChecked(page, target, false),
  text: checkText,
});

const select = defineCommand({
  name: "select",
  summary: "Choose options in a select, combobox or list box",
  details:
    "Each VALUE is matched against the options' labels, then their values, then their labels in any letter case. A combobox is opened, and searched if it can be.",
  examples: ["select @e6 France", "select label=Toppings Ham Olives"],
  input: z.object({
    target,
    values: positional(z.array(z.string()).min(1), "An option's label or value", { text: true, hint: "VALUE" }),
  }),
  effect: "acts",
  run: ({ target, values }, { page }) => selectOptions(page, target, values),
  text: elementText("selected"),
});

export const formCommands = [fill, type, focus, check, uncheck, select];
