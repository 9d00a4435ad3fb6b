import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Domains } from "../../src/protocol/domains.ts";

test.each([
  ["example.com", "https://example.com/a", true],
  ["example.com", "wss://EXAMPLE.com:8443", true],
  ["example.com", "https://www.example.com", false],
  ["example.com", "https://example.com@other.test", false],
  ["example.com", "https://other.test/example.com", false],
  ["example.com", "file://example.com/a", false],
  ["*.example.com", "https://example.com", true],
  ["*.example.com", "https://a.b.example.com", true],
  ["*.example.com", "https://notexample.com", false],
  ["example.com:443", "https://example.com", true],
  ["example.com:443", "http://example.com", false],
  ["Bücher.example", "https://xn--bcher-kva.example", true],
  ["[0:0::1]:3000", "http://[::1]:3000", true],
  ["", "https://example.com", false],
])("%p has %p: %p", (rule, url, expected) => {
  expect(new Domains([rule]).has(url)).toBe(expected);
});

test.each(["*", "*example.com", "a.*.com", "https://a.com", "a.com/b", "a.com;*", "a.com:0", "<local>", "*.10.0.0.1"])(
  "%p is refused",
  (rule) => expect(() => new Domains([rule])).toThrow("is not a host"),
);

test("no text becomes more than a host in Chrome's bypass list", () => {
  const pieces = fc.constantFrom(..."a1.*:/;,<>%-[] ＊；，／。", "%2a", "::1");
  fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 6 }), (text) => {
      const rules = [];
      try {
        rules.push(...new Domains([text]).forChrome());
      } catch (error) {
        expect(error.code).toBe("usage");
      }
      for (const rule of rules) expect(rule).toMatch(/^(?:\*\.)?(?:[a-z\d-][a-z\d.-]*|\[[\da-f:]+\])(?::\d+)?$/);
    }),
    { seed: 1, numRuns: 5000 },
  );
});
