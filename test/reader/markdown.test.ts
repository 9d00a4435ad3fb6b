import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { blocksOf, filtered, outlineOf, pageOf } from "../../src/reader/markdown.ts";

const pieces = ["\n", "\n\n", "# ", "## ", "```", "~~~", "- ", "---", "===", "word ", "😀", "x".repeat(40)];
const markdown = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 80 });

test("pages fit their budget, split no character, and add up to the text", () => {
  const property = fc.property(markdown, fc.integer({ min: 1, max: 120 }), (text, budget) => {
    let joined = "";
    for (let from = 0; from !== undefined; ) {
      const { shown, next } = pageOf(text, from, budget);
      expect(shown.length).toBeLessThanOrEqual(budget + 1);
      expect(shown.isWellFormed()).toBe(true);
      joined += shown;
      from = next;
    }
    expect(joined).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("blocks hold all the text, at their offsets", () => {
  const property = fc.property(markdown, (text) => {
    const blocks = blocksOf(text);
    for (const block of blocks) expect(text.startsWith(block.text, block.start)).toBe(true);
    expect(blocks.map((block) => block.text.replace(/\s/g, "")).join("")).toBe(text.replace(/\s/g, ""));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

const GUIDE =
  "---\ntitle: x\n---\nGuide\n=====\n\n## Set `up`\n\n```sh\n# comment\n\n```\n\n### Linux\n\napt\n\n## Use\n\nRun";

test("front matter and comments in code are no headings", () => {
  expect(outlineOf(GUIDE).replace(/ \(from \d+\)/g, "")).toBe("# Guide\n## Set up\n### Linux\n## Use");
});

test("a filter takes a heading's subsections, or else the passage", () => {
  expect(filtered(GUIDE, "SET UP")).toBe("## Set `up`\n\n```sh\n# comment\n\n```\n\n### Linux\n\napt");
  expect(filtered(GUIDE, "apt")).toBe("### Linux\n\napt");
  const filler = `${"filler ".repeat(200)}\n\n`;
  expect(filtered(`# API\n\n${filler}center(width)\n\nPads.\n\n${filler}`, "center")).toBe(
    "# API (from 0)\n\n… (from 1409)\ncenter(width)\n\nPads.",
  );
});
