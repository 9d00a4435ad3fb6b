import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Secret } from "../../src/recording/entry.ts";
import { Literals } from "../../src/recording/literals.ts";
import { addressPattern } from "../../src/recording/source.ts";
import { parseTarget, writeLocator } from "../../src/view/target.ts";

const seeded = { seed: 8, numRuns: 1000 };
const params = { baseUrl: "http://shop", password: "p$ `w\\d" };
const pieces = [..."a'\"`\\{}$\n\r\u2028\ud800 ]", " in ", "http://shop/", params.password];
const text = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(""));

test("any text is written as code that gives that text, and no secret", () => {
  const literals = new Literals(params.baseUrl);
  literals.declare(new Secret("Password *", params.password));
  fc.assert(
    fc.property(text, (value) => {
      const evaluate = new Function("params", `return ${literals.write({ [value]: [value] })}`);
      expect(evaluate(params)).toEqual({ [value]: [value] });
      expect(Object.values(evaluate({ ...params, password: "" }))[0][0]).not.toContain(params.password);
    }),
    seeded,
  );
});

test("a locator is read back as it was written", () => {
  fc.assert(
    fc.property(text, text, fc.option(text, { nil: undefined }), (name, value, within) => {
      for (const base of [
        { kind: "role", value: "button", name },
        { kind: "text", value },
      ]) {
        const locator = { ...base, exact: true, within };
        expect(parseTarget(writeLocator(locator))).toEqual(locator);
      }
    }),
    seeded,
  );
});

test.each([
  ["https://a.com/orders/1042/pay?x=1#top", "/orders/:id/pay"],
  ["https://a.com/v2/u/3f2b8c1e-aa11-4c2d", "/v2/u/:id"],
  ["https://a.com/#/cart?step=2", "/#/cart"],
  ["https://a.com/%E6%97%A5%E6%9C%AC", "/%E6%97%A5%E6%9C%AC"],
])("the check after arriving at %s is %s", (url, pattern) => {
  expect(addressPattern(url)).toBe(pattern);
});
