import { z } from "zod";
import type { PageElement } from "../browser/element.ts";
import { evaluate } from "../browser/evaluate.ts";
import { countMatches, find, findIfThere } from "../browser/find.ts";
import { boxInViewport } from "../browser/geometry.ts";
import type { Page } from "../browser/page.ts";
import { core } from "../browser/scripts.ts";
import { defineCommand } from "../dispatch/command.ts";
import { optionalTarget, positional, target, toggle } from "../dispatch/fields.ts";
import { readStdin } from "../dispatch/stdin.ts";
import { OrielError } from "../protocol/errors.ts";

type Reader = (page: Page, target: string | undefined, name: string | undefined) => Promise<object>;

function required(value: string | undefined, label: string): string {
  if (value === undefined) throw new OrielError("usage", `${label} is missing. See \`oriel help get\`.`);
  return value;
}

/** A reader of one element. `fallback` stands in when no target is given. */
function ofElement(
  read: (page: Page, element: PageElement, name?: string) => Promise<object>,
  fallback?: string,
): Reader {
  return async (page, written, name) => read(page, await find(page, required(written ?? fallback, "TARGET")), name);
}

const READERS = {
  text: ofElement(async (page, element) => ({ text: await page.call(core, "textOf", element) }), "xpath=/html/body"),
  html: ofElement(
    async (page, element) => ({ html: await page.call(core, "htmlOf", element, page.options.reveal === true) }),
    "xpath=/*",
  ),
  value: ofElement(async (page, element) => ({
    value: await page.call(core, "fieldValue", element, page.options.reveal === true),
  })),
  attr: ofElement(async (page, element, name) => ({
    value: await page.call(core, "attributeOf", element, required(name, "NAME"), page.options.reveal === true),
  })),
  title: async (page) => ({ title: await page.call(core, "title") }),
  url: async (page) => ({ url: page.frame.url }),
  count: async (page, written) => ({ count: await countMatches(page, required(written, "TARGET")) }),
  box: ofElement(async (page, element) => ({ box: await boxInViewport(page, element) })),
  styles: ofElement(async (page, element, names) => ({
    styles: await page.call(core, "stylesOf", element, names?.split(",")),
  })),
} satisfies Record<string, Reader>;

function plainText(value: unknown): string {
  if (value === null || typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([name, each]) => `${name}: ${each}`)
    .join("\n");
}

const get = defineCommand({
  name: "get",
  summary: "Read one fact: text, html, value, attr, title, url, count, box or styles",
  examples: ["get title", "get text @e3", "get attr @e4 href", "get count li", "get styles h1 font-size,color"],
  input: z.object({
    what: positional(z.enum(Object.keys(READERS) as (keyof typeof READERS)[]), "What to read", { hint: "WHAT" }),
    target: optionalTarget,
    name: positional(z.string().optional(), "For attr, the attribute. For styles, the properties, with commas"),
  }),
  effect: "reads",
  run: ({ what, target, name }, { page }) => page.read<object>(() => READERS[what](page, target, name)),
  text: (data) => plainText(Object.values(data)[0]),
});

const is = defineCommand({
  name: "is",
  summary: "Say whether an element is visible, enabled or checked",
  examples: ["is visible @e3", "is checked '#terms'"],
  input: z.object({ what: positional(z.enum(["visible", "enabled", "checked"]), "What to ask"), target }),
  effect: "reads",
  async run({ what, target }, { page }) {
    if (what !== "visible")
      return {
        [what]: await page.call(core, what === "enabled" ? "isEnabled" : "isChecked", await find(page, target)),
      };
    const element = await findIfThere(page, target);
    return { visible: element !== undefined && (await page.call(core, "isReachable", element)) };
  },
  text: (data) => String(Object.values(data)[0]),
});

const evalCommand = defineCommand({
  name: "eval",
  summary: "Run JavaScript in the page, and print its value",
  details:
    "It runs in the page's own world, as in the console. Promises are awaited, and `await` and `return` work at the top level. Of secrets, only those that a person typed are masked.",
  examples: ["eval document.title", "eval 'await (await fetch(\"/api\")).json()'", "eval --stdin"],
  input: z.object({
    js: positional(z.string().optional(), "The script", { text: true }),
    stdin: toggle("Read the script from standard input"),
  }),
  effect: "acts",
  timeout: "load",
  unmasked: true,
  async run({ js, stdin }, { page, caller }) {
    const script = stdin ? readStdin(caller, "the script") : js;
    if (script === undefined) throw new OrielError("usage", "JS is missing. Give a script, or --stdin.");
    return { result: (await evaluate(page, script)) ?? null };
  },
  text: ({ result }) => (typeof result === "string" && result ? result : JSON.stringify(result)),
});

export const inspectCommands = [get, is, evalCommand];
