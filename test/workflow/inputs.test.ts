import { expect, test } from "bun:test";
import { inspect } from "node:util";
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

test("spaces after commas are layout only if the header has them, and long integers keep their digits", async () => {
  expect(await parseRows('a, b\n1, "x, y"', false)).toEqual([{ a: "1", b: "x, y" }]);
  expect(await parseRows("a,b\n1, x", false)).toEqual([{ a: "1", b: " x" }]);
  expect(await parseRows('{"a": 12345678901234567891, "b": 2}', true)).toEqual([{ a: "12345678901234567891", b: 2 }]);
});

test("a secret is masked however console.log quotes it", async () => {
  const secret = fc.string({ unit: fc.constantFrom(..."'\"`\\\tz"), maxLength: 8 }).map((text) => `Q${text}Q`);
  await fc.assert(
    fc.asyncProperty(secret, fc.constantFrom("", "'", "'\"", "'\"`"), async (value, beside) => {
      const vault = new Vault();
      await vault.resolve(value, "key");
      expect(vault.mask(inspect([beside + value]))).not.toContain("Q");
    }),
    seeded,
  );
});

test("a secret is masked when it is short, encoded or cut off", async () => {
  const vault = new Vault();
  await vault.resolve("4821", "pin");
  await vault.resolve("sk live/0123456789abcdef", "key");
  expect(vault.mask('4821 ?k=sk%20live%2F0123456789abcdef "sk live/01234…"')).toBe('•••• ?k=•••• "••••…"');
});
