import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { registry } from "../../src/commands/registry.ts";
import { looksLikeAddress } from "../../src/dispatch/address-like.ts";
import { parseKeys } from "../../src/window/keys.ts";

const seeded = { seed: 6, numRuns: 300 };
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

test.each(["ctrl+o", "ctrl+o bak", "ctrl+pgdn back", "hyper+x back", "x zoom lots", "x back twice", "x constructor"])(
  "names the line of %j",
  (line) => {
    expect(parse(`# first\n${line}`)).toEqual({ keys: parse("").keys, problems: [expect.stringContaining("line 2")] });
  },
);

test("whatever one line holds, the others still count", () => {
  const anyLine = fc.string({ unit: "grapheme" }).filter((line) => !/[\r\n\0]/.test(line));
  fc.assert(
    fc.property(anyLine, (line) => {
      const { keys, problems } = parse(`${line}\nctrl+o back`);
      expect(keys["ctrl+o"]).toBe("back");
      expect(problems.length).toBeLessThanOrEqual(1);
    }),
    seeded,
  );
});

test("no command's name, and no bare word, is taken for an address", () => {
  for (const { name, aliases = [] } of registry.commands)
    expect([name, ...aliases].filter(looksLikeAddress)).toEqual([]);
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z-]{1,20}$/), (word) => word === "localhost" || !looksLikeAddress(word)),
    seeded,
  );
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
