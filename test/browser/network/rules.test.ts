import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { masker } from "../../../src/browser/network/masking.ts";
import { matchesOrigin, toOriginGlob } from "../../../src/browser/network/origins.ts";
import { pausePattern } from "../../../src/browser/network/routes.ts";
import { matchesGlob } from "../../../src/protocol/glob.ts";

test.each([
  ["a.com", "https://a.com:8443/x", true],
  ["a.com", "https://a.com.other.test", false],
  ["a.com", "https://nota.com", false],
  ["a.com", "https://other.test/?https://a.com", false],
  ["https://A.com:443/", "https://a.com/x", true],
  ["https://a.com", "http://a.com", false],
  ["https://a.com", "https://a.com:8443", false],
  ["*.a.com", "https://b.a.com", true],
  ["*.a.com", "https://other.test/b.a.com", false],
  ["localhost:3000", "http://localhost:30001", false],
  ["a.com:443", "https://a.com", true],
])("--origin %p takes %p: %p", (written, url, expected) => {
  expect(matchesOrigin(toOriginGlob(written), url)).toBe(expected);
});

test("Chrome is told to pause every address that a route matches", () => {
  const text = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  const property = fc.property(text("ab/?*"), text("ab/?"), (glob, path) => {
    const url = `http://a/${path}`;
    const needed = pausePattern(glob).slice(1, -1).replaceAll("\\?", "?");
    expect(!matchesGlob(glob, url) || url.includes(needed)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

const mask = masker((text) => text, []);

test("credentials are masked by their names, and other values stay", () => {
  expect(mask.address("https://ann:pw@a.com/?author=me&api_key=k#access_token=t")).toBe(
    "https://ann:••••@a.com/?author=me&api_key=••••#access_token=••••",
  );
  expect(mask.header("X-CSRFToken", "v")).toBe("••••");
  expect(mask.header("Access-Control-Allow-Credentials", "true")).toBe("true");
  expect(mask.header("WWW-Authenticate", "Basic")).toBe("Basic");
  expect(mask.body("user%5Bpassword%5D=1&next=2", "application/x-www-form-urlencoded")).toBe(
    "user%5Bpassword%5D=••••&next=2",
  );
  expect(
    mask.body('--b\r\nContent-Disposition: form-data; name="pin"\r\n\r\n12\r\n--b', "multipart/form-data"),
  ).toEndWith("••••\r\n--b");
});

test("masked JSON is the same JSON but for the credential", () => {
  const property = fc.property(
    fc.string({ minLength: 1 }),
    fc.string(),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    (password, note, pin) => {
      const masked = mask.body(JSON.stringify({ note, user: { password, pin }, token_type: note }), "application/json");
      expect(JSON.parse(masked)).toEqual({ note, user: { password: "••••", pin: "••••" }, token_type: note });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("megabytes of hostile or huge text are masked whole", () => {
  const long = "x".repeat(8_000_000);
  expect(mask.body(`{"a":"${long}","token":"t"}`, "").slice(-15)).toBe('"token":"••••"}');
  const unclosed = `["${'\\"'.repeat(1_000_000)}`;
  expect(mask.body(unclosed, "") === unclosed).toBe(true);
});
