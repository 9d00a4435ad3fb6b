import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { writeToken } from "../../src/protocol/markup.ts";
import { Refs } from "../../src/view/refs.ts";
import { diffLines, linesOfPrinted, withoutRefs } from "../../src/view/text-diff.ts";

const options = { seed: 4, numRuns: 200 };

test("a printed line reads as the line it was printed from, whatever its control is called", () => {
  const name = fc.array(fc.constantFrom('"', "]", "[e1 ", "\\", " focused", "a")).map((parts) => parts.join(""));
  const property = fc.property(name, fc.constantFrom("", " focused", ' = "x]" disabled focused'), (name, state) => {
    const line = `Total ${writeToken({ handle: "1.1", row: "", role: "button", name, state, wraps: false })}`;
    expect(linesOfPrinted(`${new Refs().publishView(line)}\r\n\r\n`)).toEqual([withoutRefs(line)]);
  });
  fc.assert(property, options);
});

test("a diff is empty only for equal lines, and its counts add up", () => {
  const lines = fc.array(fc.constantFrom("# a", "b", "c", "Total $1", "Total $2"));
  const property = fc.property(lines, lines, (before, after) => {
    const { changed, additions, removals } = diffLines(before, after);
    expect(changed).toBe(before.join() !== after.join());
    expect(before.length + additions - removals).toBe(after.length);
  });
  fc.assert(property, options);
});
