import { z } from "zod";
import { toAddress } from "../browser/address.ts";
import * as navigation from "../browser/navigation.ts";
import { budgetOf } from "../dispatch/budget.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional, toggle } from "../dispatch/fields.ts";
import { shownText } from "../window/wording.ts";

const navigates = { effect: "acts", timeout: "load", worksWhenBlocked: true, foldsItself: true } as const;

const open = defineCommand({
  ...navigates,
  name: "open",
  aliases: ["goto", "navigate"],
  summary: "Load a page and print its first screen",
  details:
    "A host on loopback means http://, any other https://, and a path a file. `--tab NAME` makes that tab if it is new.",
  examples: ["open localhost:3000/cart", "open https://example.com --tab docs", "open ./index.html"],
  input: z.object({
    url: positional(z.string().min(1), "The address"),
    show: toggle("Then put the tab in a window for a person"),
  }),
  makesTab: true,
  async run({ url, show }, { page, caller: { cwd, env }, globals, notes }) {
    const arrival = await navigation.open(page, toAddress(url, cwd), budgetOf(globals));
    const window = show ? await (await import("../window/show.ts")).showAndTell(page.tab, { env, notes }) : undefined;
    return { ...arrival, window };
  },
  text: (data) => navigation.arrivalText(data) + (data.window ? `\n${shownText(data.window)}` : ""),
});

const back = defineCommand({
  ...navigates,
  name: "back",
  summary: "Go back in the tab's history",
  examples: ["back"],
  input: z.object({}),
  run: (_, { page, globals }) => navigation.traverse(page, -1, budgetOf(globals)),
  text: navigation.arrivalText,
});

const forward = defineCommand({
  ...navigates,
  name: "forward",
  summary: "Go forward in the tab's history",
  examples: ["forward"],
  input: z.object({}),
  run: (_, { page, globals }) => navigation.traverse(page, 1, budgetOf(globals)),
  text: navigation.arrivalText,
});

const reload = defineCommand({
  ...navigates,
  name: "reload",
  summary: "Load the page again",
  examples: ["reload"],
  input: z.object({}),
  run: (_, { page, globals }) => navigation.reload(page, budgetOf(globals)),
  text: navigation.arrivalText,
});

export const navigationCommands = [open, back, forward, reload];
