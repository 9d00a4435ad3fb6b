import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseRows } from "../../src/workflow/rows.ts";
import { Vault } from "../../src/workflow/vault.ts";

const seeded = { seed: 8, numRuns: 300 };

test("any table comes back from the CSV that a spreadsheet writes for it", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'aé0 ,;\t"\n'), minLength: 1 }).map((text) => `x${text}`);
  const rows = fc.array(fc.record({ a: cell, b: cell }, { noNullPrototype: true }), { minLength: 1 });
  const style = [fc.constantFrom(",", ";", "\t"), fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\ufeff")];
  await fc.assert(
    fc.asyncProperty(rows, ...style, async (table, delimiter, end, mark) => {
      const quoted = (text) => (/[,;\t"\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
      const lines = [["a", "b"], ...table.map(({ a, b }) => [a, b]), ["", ""]];
      const csv = mark + lines.map((line) => line.map(quoted).join(delimiter) + end).join("");
      expect(await parseRows(csv, false)).toEqual(table);
    }),
    seeded,
  );
});

test.each([
  ["a\nx,secret", "column with no name"],
  ['a\n"secret', "quotation mark"],
  ["a,a\n1,secret", "two columns"],
  ["a\nsecr\ufffdt", "not UTF-8"],
  ['[{"a": secret}]', "valid JSON"],
])("%j is refused by its cause, with no cell quoted", async (text, cause) => {
  const { message } = await parseRows(text, false).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain("secr");
});

test("a secret is masked when it is short, encoded or cut off", async () => {
  const vault = new Vault();
  await vault.resolve("4821", "pin");
  await vault.resolve("sk live/0123456789abcdef", "key");
  expect(vault.mask('4821 ?k=sk%20live%2F0123456789abcdef "sk live/01234…"')).toBe('•••• ?k=•••• "••••…"');
});
