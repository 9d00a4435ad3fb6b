import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { announcementOf, announcementText } from "../../src/browser/webmcp/catalog.ts";

const tool = fc.record({
  name: fc.stringMatching(/^[\w.-]{1,128}$/, { size: "max" }),
  description: fc.string({
    unit: fc.constantFrom("a", " ", "\n", '"', "é", "😀", "[e1", "\ud800"),
    maxLength: 300,
    size: "max",
  }),
  origin: fc.constant("https://shop.example"),
  frame: fc.constantFrom("main", "f12"),
});

test("an announcement has at most 16 tools, 160 bytes a description and 4 KiB, with one line a tool", () => {
  fc.assert(
    fc.property(fc.array(tool, { minLength: 1, maxLength: 30, size: "max" }), (tools) => {
      const announcement = announcementOf(tools);
      const text = announcementText(announcement, `https://${"a".repeat(63)}.example`);
      expect(announcement.tools.length).toBeLessThanOrEqual(16);
      for (const { description } of announcement.tools) expect(Buffer.byteLength(description)).toBeLessThanOrEqual(160);
      for (const form of [text, JSON.stringify(announcement)])
        expect(Buffer.byteLength(form)).toBeLessThanOrEqual(4096);
      expect(text.split("\n")).toHaveLength(announcement.tools.length + 3);
      if (announcement.tools.length < tools.length) expect(announcement.truncated).toBe(true);
    }),
    { seed: 1, numRuns: 60 },
  );
});
