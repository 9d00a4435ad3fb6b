import { z } from "zod";
import { actOn, elementText, reportText } from "../browser/actions/action.ts";
import { drag as dragElement } from "../browser/actions/drag.ts";
import { clickInNewTab } from "../browser/actions/new-tab.ts";
import * as pointer from "../browser/actions/pointer.ts";
import * as scrolling from "../browser/actions/scroll.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, target, targetFlag, toggle } from "../dispatch/fields.ts";
import { describeElement } from "../view/refs.ts";

export const mouseButton = z.enum(["left", "middle", "right"]);

const click = defineCommand({
  name: "click",
  summary: "Click an element, and print what changed",
  examples: ["click @e4", "click 'text=Sign in'", "click @e7 --button right", "click @e2 --new-tab"],
  input: z.object({
    target,
    button: flag(mouseButton.optional(), "The mouse button. Default: left"),
    newTab: toggle("Open a link in a new tab, and switch to it"),
  }),
  effect: "acts",
  run: ({ target, button, newTab }, { page }) =>
    newTab ? clickInNewTab(page, target) : pointer.clickOn(page, target, { button }),
  text: elementText("clicked"),
});

const dblclick = defineCommand({
  name: "dblclick",
  summary: "Double-click an element",
  examples: ["dblclick @e4"],
  input: z.object({ target }),
  effect: "acts",
  run: ({ target }, { page }) => pointer.clickOn(page, target, { times: 2 }),
  text: elementText("double-clicked"),
});

const hover = defineCommand({
  name: "hover",
  summary: "Move the pointer over an element",
  examples: ["hover @e4"],
  input: z.object({ target }),
  effect: "acts",
  run: ({ target }, { page }) => actOn(page, target, pointer.hover),
  text: elementText("hovering over"),
});

const drag = defineCommand({
  name: "drag",
  summary: "Drag one element onto another",
  details: "It works with HTML5 drag and drop, and with lists that follow the pointer. It fails if nothing moved.",
  examples: ["drag @e3 @e7"],
  input: z.object({
    from: positional(z.string().min(1), "The element to drag", { target: true }),
    to: positional(z.string().min(1), "Where to drop it", { target: true }),
  }),
  effect: "acts",
  run: ({ from, to }, { page }) => dragElement(page, from, to),
  text: (data) => reportText(`dragged ${describeElement(data.element)} onto ${describeElement(data.to)}`, data),
});

const scroll = defineCommand({
  name: "scroll",
  summary: "Scroll the page or a part of it, and print what came into view",
  examples: ["scroll down", "scroll up 300", "scroll down 2000 -s @e9"],
  input: z.object({
    direction: positional(z.enum(["up", "down", "left", "right"]).default("down"), "Which way"),
    px: positional(z.number().positive().optional(), "How far. Default: nearly one screen"),
    selector: targetFlag("Scroll this element, or the one that holds it"),
  }),
  effect: "acts",
  run: ({ direction, px, selector }, { page }) => scrolling.scroll(page, direction, px, selector),
  text: (data, { direction }) =>
    reportText(
      `scrolled ${data.element ? `${describeElement({ ...data.element, state: "" })} ` : ""}${direction} ${data.pixels} px, to ${data.percent}%`,
      data,
    ),
});

const scrollIntoView = defineCommand({
  name: "scrollintoview",
  aliases: ["scrollinto"],
  summary: "Scroll an element to the middle of the viewport",
  examples: ["scrollintoview @e40"],
  input: z.object({ target }),
  effect: "acts",
  run: ({ target }, { page }) => scrolling.scrollIntoView(page, target),
  text: elementText("scrolled to"),
});

export const pointerCommands = [click, dblclick, hover, drag, scroll, scrollIntoView];
