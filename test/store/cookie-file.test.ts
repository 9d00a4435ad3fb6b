import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { OrielError } from "../../src/protocol/errors.ts";
import { parseCookies } from "../../src/store/cookie-file.ts";
import { check } from "../support/property.ts";

const pairs = (text) => parseCookies(text, "file").map(({ name, value }) => [name, value]);
const EXPECTED = [
  ["sid", "a=b%20!&c"],
  ["theme", "dark"],
];

const FILES = {
  "Chrome, bash": `curl --url 'https://app.test/a\\[1\\]' \\\n  -H 'accept: */*' \\\n  -H 'empty;' \\\n  -b $'sid=a=b%20\\u0021&c; theme=dark' \\\n  --data-raw '-b x=1'`,
  "Chrome, cmd": `curl --url ^"https://app.test/^" ^\n  -H ^"sec-ch-ua: ^\\^"Chromium^\\^"^" ^\n  -b ^"sid=a=b^%^20^!^&c; theme=dark^"`,
  "Firefox, bash": `curl 'https://app.test/' --compressed -H 'User-Agent: Firefox/140' -H $'Cookie: sid=a=b%20\\041&c; theme=dark'`,
  "Firefox, with carets": `curl 'https://app.test/?a^&b' -H 'User-Agent: Firefox/140' -H 'Cookie: sid=a=b%20!^&c; theme=dark'`,
  "Firefox, cmd": `curl.exe ^"https://app.test/^" ^\n  -H ^"Cookie: sid=a=b^%^20^!^&c; theme=dark^"`,
  "a header": "Cookie: sid=a=b%20!&c; theme=dark",
  "a header among others": "GET / HTTP/1.1\nHost: app.test\ncookie: sid=a=b%20!&c; theme=dark\nAccept: */*",
  "a header's value": "sid=a=b%20!&c;\ntheme=dark;",
  JSON: '[{"name":"sid","value":"a=b%20!&c"},\n{"name":"theme","value":"dark"}]',
  Netscape:
    "# Netscape HTTP Cookie File\n#HttpOnly_.app.test\tTRUE\t/\tTRUE\t0\tsid\ta=b%20!&c\napp.test\tFALSE\t/\tFALSE\t1900000000\ttheme\tdark",
};

test.each(Object.entries(FILES))("%s, also with CRLF and blank lines", (_, text) => {
  for (const newline of ["\n", "\r\n", "\r\n\r\n"])
    expect(pairs(`\n${text}\n`.replaceAll("\n", newline))).toEqual(EXPECTED);
});

test("attributes are kept", () => {
  expect(parseCookies(FILES["Chrome, bash"], "file")[0].url).toBe("https://app.test");
  expect(parseCookies(FILES.Netscape, "file")).toMatchObject([
    { domain: ".app.test", httpOnly: true, secure: true, expires: -1 },
    { domain: "app.test", httpOnly: false, secure: false, expires: 1900000000 },
  ]);
  const exported = {
    name: "a",
    value: "",
    domain: "app.test",
    hostOnly: false,
    sameSite: "no_restriction",
    expirationDate: 1900000000.5,
    storeId: null,
  };
  expect(parseCookies(JSON.stringify([exported]), "file")).toMatchObject([
    { domain: ".app.test", sameSite: "None", expires: 1900000000.5 },
  ]);
});

test.each([
  ["curl 'https://app.test' -b 'sid=secret", "unclosed quote"],
  ["curl 'https://app.test' -H 'x: secret'", "has no cookies"],
  ["# Netscape\n\napp.test TRUE / TRUE 0 sid secret", "line 3"],
  ['[{"name":"sid","value":"secret"', "not valid JSON"],
  ["my secret notes", "is not a curl command"],
])("%j is refused without quoting it", (text, cause) => {
  expect(() => pairs(text)).toThrow(cause);
  expect(() => pairs(text)).not.toThrow("secret");
});

test("any cookie survives both shells' quoting", () => {
  const cookies = fc.array(fc.tuple(fc.stringMatching(/^\w{1,8}$/), fc.stringMatching(/^[!-:<-~]{0,20}$/)), {
    minLength: 1,
  });
  const bash = (text) => `$'${text.replace(/[\\']/g, "\\$&").replaceAll("!", "\\u0021")}'`;
  const cmd = (text) => `^"${text.replace(/[\\"]/g, "\\$&").replace(/[^\w\s\-:=+~'/.,?;()*`]/g, "^$&")}^"`;
  const property = fc.property(cookies, fc.constantFrom(bash, cmd), (list, quote) => {
    const header = list.map((pair) => pair.join("=")).join("; ");
    expect(pairs(`curl ${quote("https://app.test/")} -b ${quote(header)}`)).toEqual(list);
  });
  check(property);
});

test("any cookie survives JSON, a cookies.txt and a header, with any line ends", () => {
  const cookies = fc.array(fc.tuple(fc.stringMatching(/^\w{1,8}$/), fc.stringMatching(/^[!-:<-~]{0,20}$/)), {
    minLength: 1,
  });
  const forms = fc.constantFrom(
    (list) => list.map(([name, value]) => `.app.test\tTRUE\t/\tFALSE\t0\t${name}\t${value}`).join("\n"),
    (list) => list.map((pair) => pair.join("=")).join(";\n"),
    (list) => `Host: app.test\nCookie: ${list.map((pair) => pair.join("=")).join("; ")}`,
    (list) => `[${list.map(([name, value]) => JSON.stringify({ name, value })).join(",\n")}]`,
  );
  check(
    fc.property(cookies, forms, fc.constantFrom("\n", "\r\n", "\r", "\n\n"), (list, write, newline) => {
      expect(pairs(`\n${write(list)}\n`.replaceAll("\n", newline))).toEqual(list);
    }),
  );
});

// A pattern that backtracks would take an hour over any of these.
test.each([
  ["blank lines", `a${"\n".repeat(4e6)}b`, "is not a curl command"],
  ["spaces", `#\na${" ".repeat(4e6)}b`, "line 2"],
  ["a header", "a=b;".repeat(1e6), "more than 10,000 cookies"],
  ["JSON", JSON.stringify(Array(10_001).fill({})), "more than 10,000 cookies"],
  ["curl", `curl -b $'${"\\x41".repeat(1e6)}'`, "more than 1 MiB"],
])("megabytes of %s are refused", (_, text, cause) => expect(() => pairs(text)).toThrow(cause));

test("any text gives cookies or a clear refusal", () => {
  const pieces = fc.constantFrom(
    "curl ",
    "-b ",
    "'",
    '^"',
    "$'",
    "\\",
    "\n",
    "\t",
    "TRUE",
    "a=b",
    "[",
    "{",
    "}",
    "]",
    "#",
    "null",
  );
  const property = fc.property(fc.array(pieces), (parts) => {
    try {
      expect(pairs(parts.join("")).length).toBeGreaterThan(0);
    } catch (error) {
      expect(error).toBeInstanceOf(OrielError);
    }
  });
  check(property);
});
