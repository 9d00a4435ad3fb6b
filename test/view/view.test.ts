import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { OrielError } from "../../src/protocol/errors.ts";
import { writeToken } from "../../src/protocol/markup.ts";
import { compareViews } from "../../src/view/changes.ts";
import { compareEntry } from "../../src/view/entry.ts";
import { fold } from "../../src/view/fold.ts";
import { Refs } from "../../src/view/refs.ts";
import { reportChanges } from "../../src/view/report.ts";
import { parseTarget, writeLocator } from "../../src/view/target.ts";
import { awkwardText, check } from "../support/property.ts";

const button = (id, name) => writeToken({ handle: `1.${id}`, row: "", role: "button", name, state: "", wraps: false });
const word = fc.constantFrom("tea", "jam", "egg", "ham", "Total $24", "a much longer line of text ".repeat(6));
const line = fc.oneof(
  word,
  word.map((text) => `# ${text}`),
  fc.tuple(word, fc.nat(30), word).map(([text, id, name]) => `${text} ${button(id, name)}`),
);
const lines = fc.array(line, { maxLength: 120, size: "max" });

test("a fold keeps to its budget, and following its commands reaches every line", () => {
  check(
    fc.property(lines, fc.integer({ min: 1000, max: 4000 }), (all, budget) => {
      const seen = [];
      for (let from = 1; from; ) {
        const folded = fold({ lines: all, onScreen: "" }, { budget, from, command: "oriel snapshot" });
        expect(folded.join("\n").length).toBeLessThanOrEqual(budget);
        seen.push(...folded.filter((each) => !each.startsWith("…")));
        from = Number(/^… below.*?--from (\d+)/.exec(folded.at(-1) ?? "")?.[1]);
      }
      expect(seen).toEqual(all);
    }),
  );
});

test("the changes account for every line that came or went", () => {
  const texts = fc.array(word, { maxLength: 400, size: "max" });
  check(
    fc.property(texts, texts, (before, after) => {
      const left = [...before];
      for (const change of compareViews(before, after).changes) {
        if (change.kind === "removed" || change.kind === "edited")
          left.splice(left.indexOf(change.was ?? change.line), 1);
        if (change.kind === "added" || change.kind === "edited") left.push(change.line);
      }
      expect(left.sort()).toEqual([...after].sort());
    }),
  );
});

test("a report is within its budget, has no marks left in it, and is empty for an unchanged view", () => {
  check(
    fc.property(lines, lines, (before, after) => {
      const report = (reportChanges(before, after, new Refs()) ?? []).join("\n");
      expect(report.length).toBeLessThanOrEqual(2000);
      expect(report).not.toMatch(/(?!\n)\p{Cc}/u);
      expect(reportChanges(after, after, new Refs())).toEqual([]);
    }),
  );
});

test("any target is read or refused, and an exact locator reads back as it was written", () => {
  check(
    fc.property(fc.constantFrom("", "@", "text=", "role=", "role=link[name="), awkwardText, (prefix, text) => {
      try {
        return typeof parseTarget(prefix + text) === "object";
      } catch (error) {
        return error instanceof OrielError;
      }
    }),
  );
  check(
    fc.property(awkwardText, (name) => {
      const locator = { kind: "role", value: "button", name, exact: true };
      expect(parseTarget(writeLocator(locator))).toEqual(locator);
    }),
  );
});

test.each([
  ["4242424242", "4242 4242 42", "reformatted"],
  ["ab1 2cd", "AB1 2CD", "reformatted"],
  ["1200.5", "$1,200.50", "reformatted"],
  ["5551234567", "+1 (555) 123-4567", "reformatted"],
  ["12.5", "125", "lost"],
  ["-5", "5", "lost"],
  ["a@b.c", "abc", "lost"],
  ["hello", "hell", "lost"],
  ["new", "oldnew", "lost"],
  ["", "old", "lost"],
])("%p that becomes %p is %s", (wanted, held, verdict) => {
  expect(compareEntry(wanted, held)).toBe(verdict);
});

test("a card that moves is told so, though the words that it wraps have changed", () => {
  const card = (name) => writeToken({ handle: "1.1", row: "", role: "clickable", name, state: "", wraps: true });
  const before = ["To do", card("Fix, 1 minute ago"), "Doing", "Review", "Done"];
  const after = ["To do", "Doing", "Review", "Done", card("Fix, 2 minutes ago")];
  expect(reportChanges(before, after, new Refs())).toEqual(['~ [e1 clickable] moved after "Done"']);
});
