import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { bounded } from "../../src/chat/history.ts";

const LIMIT = 4000;
const turns = fc.array(fc.array(fc.nat(1500), { maxLength: 30 }), { minLength: 1, maxLength: 6 });

test("a bounded history fits, starts with the user, keeps the task and the last step, and pairs calls with results", () => {
  fc.assert(
    fc.property(turns, (replyLengths) => {
      const history = replyLengths.flatMap((lengths, turn) => [
        { role: "user", content: `task ${turn}` },
        ...lengths.flatMap((length, step) => {
          const call = { toolCallId: `${turn}.${step}`, toolName: "oriel" };
          const output = { type: "text", value: "x".repeat(length) };
          return [
            { role: "assistant", content: [{ type: "tool-call", ...call, input: {} }] },
            { role: "tool", content: [{ type: "tool-result", ...call, output }] },
          ];
        }),
      ]);
      const kept = bounded(history, LIMIT);
      const ids = (role) => kept.filter((message) => message.role === role).map(({ content }) => content[0].toolCallId);
      expect(kept.map((message) => JSON.stringify(message)).join("").length).toBeLessThanOrEqual(LIMIT);
      expect(kept[0].role).toBe("user");
      expect(kept).toContain(history.findLast(({ role }) => role === "user"));
      expect(kept.at(-1)).toBe(history.at(-1));
      expect(ids("tool")).toEqual(ids("assistant"));
    }),
    { seed: 1, numRuns: 200 },
  );
});
