import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { matchesGlob, matchesPathname } from "../../src/protocol/glob.ts";
import { LineReader, LineWriter } from "../../src/protocol/lines.ts";
import { tokensIn, writeToken } from "../../src/protocol/markup.ts";
import { awkwardText, check } from "../support/property.ts";

test("messages survive a socket that takes any few bytes at a time", () => {
  check(
    fc.property(fc.array(awkwardText), fc.array(fc.nat(9), { minLength: 1 }), (texts, sizes) => {
      const received = [];
      const reader = new LineReader((line) => received.push(JSON.parse(line).text));
      let writes = 0;
      const writer = new LineWriter({
        write(bytes) {
          const taken = bytes.subarray(0, sizes[writes++ % sizes.length] + (writes % 2));
          reader.push(taken);
          return taken.length;
        },
      });
      for (const text of texts) writer.send({ text });
      while (!writer.isEmpty) writer.flush();
      expect(received).toEqual(texts);
    }),
  );
});

test("a line past the limit is dropped and reported once, and the next is read", () => {
  const seen = [];
  const reader = new LineReader((line) => seen.push(line), { bytes: 5, onExceeded: () => seen.push("too long") });
  for (const chunk of ["abc", "defgh", "ijk\nok", "\n"]) reader.push(Buffer.from(chunk));
  expect(seen).toEqual(["too long", "ok"]);
});

test("no name can break out of its token", () => {
  check(
    fc.property(awkwardText, fc.boolean(), (name, wraps) => {
      const token = { handle: "3.14", row: "x1", role: "button", name: name.toWellFormed(), state: " disabled", wraps };
      expect(tokensIn(`a ${writeToken(token)} b`)).toEqual([token]);
    }),
  );
});

test("globs match addresses, and no pattern is slow", () => {
  const url = "https://shop.example/app/dashboard?tab=1#top";
  for (const glob of ["**/dashboard", "*tab=1*", "https://*.example/**", "/app/", "https://shop.example/app/dashboard"])
    expect(matchesGlob(glob, url)).toBe(true);
  for (const glob of ["**/dash", "http://**", "https://shop.example/app", "**/login*"])
    expect(matchesGlob(glob, url)).toBe(false);
  expect(matchesGlob(`${"*a".repeat(200)}b`, "a".repeat(100_000))).toBe(false);
});

test("the address of a login page does not match the page that it leads to", () => {
  for (const url of ["https://a.com/login?next=/account", "https://a.com/#/login?next=/account"]) {
    expect(["**/account", "/account", "**/login", "**next=/account"].map((glob) => matchesGlob(glob, url))).toEqual([
      false,
      false,
      !url.includes("#"),
      true,
    ]);
  }
});

test.each([
  ["/orders/:id", "/orders/1042/?x=1#top", true],
  ["/orders/:id", "/orders/new", false],
  ["/orders/:id", "/orders/7/edit", false],
  ["/orders/:id", "/orders/", false],
  ["/", "/login/", false],
  ["/", "/?welcome", true],
  ["/#/cart", "/#/cart?step=2", true],
  ["/café", "/caf%C3%A9", true],
])("the pathname %s matches %s: %p", (pattern, path, expected) => {
  expect(matchesPathname(pattern, `https://a.com${path}`)).toBe(expected);
});
