import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { registry } from "../../src/commands/registry.ts";
import { looksLikeAddress } from "../../src/dispatch/address-like.ts";
import { parseKeys } from "../../src/window/keys.ts";
import { check } from "../support/property.ts";

const parse = (text) => parseKeys(text, "keys.conf");
const GOOD = ["ctrl+o bar open", "alt+left none", "H back", "ctrl++ zoom 150", "F2 open example.com/#top"];

test("reads chords as the viewer spells them", () => {
  const { keys, problems } = parse(GOOD.join("\n"));
  expect(problems).toEqual([]);
  expect(keys).toMatchObject({
    "ctrl+o": "bar open",
    "shift+h": "back",
    "ctrl++": "zoom 150",
    f2: "open example.com/#top",
  });
  expect(keys["alt+arrowleft"]).toBeUndefined();
});

test("a file as people save it gives the same keys", () => {
  const saved =
    "\ufeff# mine\r\n\r\nControl+O = Bar open\r\n\tAlt+Left\tNONE \rH back # as in vim\r\nctrl+plus zoom 150\nf2  open example.com/#top";
  expect(parse(saved)).toEqual(parse(GOOD.join("\n")));
});

test("a BOM, line ends, letter case, spacing, comments and blank lines change nothing", () => {
  const chord = fc.constantFrom("ctrl+o", "alt+shift+left", "meta+=", "ctrl++", "f2", "space", ";", "=");
  const command = fc.constantFrom("back", "none", "zoom in", "zoom 150%", "bar", "bar open", "close");
  const style = fc.record({
    isUpper: fc.boolean(),
    indent: fc.constantFrom("", "  ", "\t"),
    gap: fc.constantFrom(" ", "\t", " = ", "\u00a0"),
    end: fc.constantFrom("\n", "\r\n", "\r", " \r\n\r\n", " # why\n", "\n  #note\n"),
  });
  check(
    fc.property(fc.array(fc.tuple(chord, command, style)), fc.constantFrom("", "\ufeff"), (lines, bom) => {
      const clean = parse(lines.map(([chord, command]) => `${chord} ${command}`).join("\n"));
      const saved = lines.map(([chord, command, { isUpper, indent, gap, end }]) => {
        const line = indent + chord + gap + command + end;
        return isUpper ? line.toUpperCase() : line;
      });
      expect(clean.problems).toEqual([]);
      expect(parse(bom + saved.join(""))).toEqual(clean);
    }),
  );
});

test.each(["ctrl+o", "ctrl+o bak", "ctrl+pgdn back", "hyper+x back", "x zoom lots", "x back twice", "x constructor"])(
  "names the line of %j",
  (line) => {
    expect(parse(`# first\n${line}`)).toEqual({ keys: parse("").keys, problems: [expect.stringContaining("line 2")] });
  },
);

test("whatever one line holds, the others still count", () => {
  const anyLine = fc.string({ unit: "grapheme" }).filter((line) => !/[\r\n\0]/.test(line));
  check(
    fc.property(anyLine, (line) => {
      const { keys, problems } = parse(`${line}\nctrl+o back`);
      expect(keys["ctrl+o"]).toBe("back");
      expect(problems.length).toBeLessThanOrEqual(1);
    }),
  );
});

test("no command's name, and no bare word, is taken for an address", () => {
  for (const { name, aliases = [] } of registry.commands)
    expect([name, ...aliases].filter(looksLikeAddress)).toEqual([]);
  check(fc.property(fc.stringMatching(/^[a-z-]{1,20}$/), (word) => word === "localhost" || !looksLikeAddress(word)));
  const addresses = [
    "example.com",
    "localhost:3000/a",
    "https://x",
    "./page.html",
    "[::1]:80",
    "bücher.de",
    "dev:8080",
  ];
  expect(addresses.filter(looksLikeAddress)).toEqual(addresses);
});
