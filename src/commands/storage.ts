import { z } from "zod";
import { storageScript } from "../browser/state/script.ts";
import { type Command, defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import type { Area } from "../injected/storage.ts";
import { OrielError } from "../protocol/errors.ts";
import { count, quote } from "../protocol/wording.ts";

function commandsFor(area: Area): Command[] {
  const store = `${area}Storage`;
  const get = defineCommand({
    name: `storage ${area} get`,
    aliases: [`storage ${area}`],
    summary: `Print the page's ${store}, or one value`,
    examples: [`storage ${area}`, `storage ${area} get token`],
    input: z.object({ key: positional(z.string().optional(), "The key", { text: true }) }),
    effect: "reads",
    async run({ key }, { page }) {
      if (key === undefined) {
        const items = await page.read(() => page.call(storageScript, "readItems", area));
        return { storage: Object.fromEntries(items.map(({ name, value }) => [name, value])) };
      }
      const value = await page.read(() => page.call(storageScript, "readItem", area, key));
      if (value !== null) return { key, value };
      throw new OrielError(
        "not_found",
        `${store} has no key ${quote(key, 80)}. \`oriel storage ${area}\` lists them.`,
        { key, value },
      );
    },
    text: ({ storage, value }) =>
      value ??
      (Object.entries(storage ?? {})
        .map(([name, each]) => `${quote(name)}: ${quote(each)}`)
        .join("\n") ||
        `${store} is empty`),
  });

  const set = defineCommand({
    name: `storage ${area} set`,
    summary: `Set a value in the page's ${store}`,
    examples: [`storage ${area} set theme dark`],
    input: z.object({
      key: positional(z.string(), "The key", { text: true }),
      value: positional(z.string(), "The value", { text: true }),
    }),
    effect: "acts",
    async run({ key, value }, { page }) {
      await page.call(storageScript, "writeItems", area, [{ name: key, value }]);
      return { key };
    },
    text: ({ key }) => `set ${quote(key, 80)} in ${store}`,
  });

  const clear = defineCommand({
    name: `storage ${area} clear`,
    summary: `Empty the page's ${store}`,
    examples: [`storage ${area} clear`],
    input: z.object({}),
    effect: "acts",
    run: async (_, { page }) => ({ cleared: await page.call(storageScript, "clearItems", area) }),
    text: ({ cleared }) => `cleared ${count(cleared, "key")} from ${store}`,
  });

  return [get, set, clear];
}

export const storageCommands = [...commandsFor("local"), ...commandsFor("session")];
