import { OrielError } from "../protocol/errors.ts";
import type { Assert } from "./api.ts";

/** The data that commands have returned. `{ visible: false }` must not pass for true. */
export const replies = new WeakSet<object>();

function check(holds: unknown, message: string, data: { expected: unknown; actual: unknown }): void {
  if (!holds) throw new OrielError("workflow_failed", message, data);
}

// Each body is a block, as a tail call would drop the workflow's line from the stack.
export const assert: Assert = Object.assign(
  (condition: unknown, message = "the assertion failed"): void => {
    if (condition instanceof Promise) throw new OrielError("workflow_failed", "assert was given a promise. Await it.");
    if (replies.has(condition as object)) {
      const fields = Object.keys(condition as object).join(", ");
      throw new OrielError(
        "workflow_failed",
        `assert was given a whole reply, which is always true. Pick from: ${fields}.`,
      );
    }
    check(condition, message, { expected: true, actual: condition ?? null });
  },
  {
    equal(actual: unknown, expected: unknown, message = "the values differ"): void {
      check(Bun.deepEquals(actual, expected, true), message, { expected, actual });
    },
    match(actual: string, expected: string | RegExp, message = "the text does not match"): void {
      const isMatch =
        typeof actual === "string" &&
        (expected instanceof RegExp ? actual.search(expected) >= 0 : actual.includes(expected));
      check(isMatch, message, { expected: String(expected), actual });
    },
  },
);
