import * as fc from "fast-check";

/** Checks a property on the same cases every run. FUZZ_RUNS asks for that many cases, from a fresh seed. */
export function check(property) {
  const runs = Number(process.env.FUZZ_RUNS);
  fc.assert(property, runs ? { numRuns: runs } : { seed: 2027, numRuns: 300 });
}

/** Text of any kind: control characters, broken surrogates, and the marks that our formats use. */
export const awkwardText = fc
  .array(
    fc.oneof(
      fc.string({ unit: "binary", maxLength: 4 }),
      fc.constantFrom('"', "\\", "\n", "[e1 ", "]", "\u0001", "\u0002", "\ud83d", " ", "-", "="),
    ),
    { maxLength: 8 },
  )
  .map((parts) => parts.join(""));
