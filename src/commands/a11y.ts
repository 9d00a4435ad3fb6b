import { z } from "zod";
import type { Violation } from "../browser/checks/a11y.ts";
import { find } from "../browser/find.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, targetFlag, toggle } from "../dispatch/fields.ts";
import { clip, count } from "../protocol/wording.ts";

const NODES_SHOWN = 4;

function violationText({ id, impact, help, nodes }: Violation, all = false): string[] {
  const shown = all ? nodes : nodes.slice(0, NODES_SHOWN);
  const lines = shown.map(
    ({ ref, label, summary }, index) =>
      `  @${ref} ${label}${summary === shown[index - 1]?.summary ? "" : `: ${clip(summary, 300)}`}`,
  );
  const rest = nodes.length > shown.length ? [`  … ${nodes.length - shown.length} more (--all)`] : [];
  return [`${impact} ${id}: ${help}`, ...lines, ...rest];
}

const a11y = defineCommand({
  name: "a11y",
  summary: "List the page's accessibility violations, by axe-core's rules",
  details: "Frames and shadow roots are included. It exits with 0 whatever it finds.",
  examples: ["a11y", "a11y -s main", "a11y --tags wcag2a,wcag2aa"],
  input: z.object({
    selector: targetFlag("Only this element", { short: "s", aliases: ["scope"] }),
    tags: flag(z.array(z.string()).min(1).optional(), "Only the rules with these axe tags", {
      commas: true,
      hint: "LIST",
    }),
    all: toggle("Print every element of each violation"),
  }),
  effect: "reads",
  timeout: "load",
  async run({ selector, tags }, { page }) {
    const { auditPage } = await import("../browser/checks/a11y.ts");
    return auditPage(page, selector ? await find(page, selector) : undefined, tags);
  },
  text({ violations, undecided }, { all }) {
    const elements = new Set(violations.flatMap(({ nodes }) => nodes.map(({ ref }) => ref))).size;
    return [
      violations.length > 0
        ? `${count(violations.length, "violation")} on ${count(elements, "element")}`
        : "no violations",
      ...violations.flatMap((violation) => violationText(violation, all)),
      ...(undecided.length > 0 ? [`could not be decided everywhere: ${undecided.join(", ")}`] : []),
    ].join("\n");
  },
});

export const a11yCommands = [a11y];
