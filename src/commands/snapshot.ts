import { z } from "zod";
import type { Page } from "../browser/page.ts";
import { core } from "../browser/scripts.ts";
import { lastSnapshotOf, readShape } from "../browser/snapshots.ts";
import type { View } from "../browser/views.ts";
import { budgetOf, fitText } from "../dispatch/budget.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, targetFlag, toggle } from "../dispatch/fields.ts";
import type { ElementFacts } from "../injected/core/inspect.ts";
import { tokensIn } from "../protocol/markup.ts";
import { quote } from "../protocol/wording.ts";
import { fold } from "../view/fold.ts";
import { documentOf, type ElementSummary } from "../view/refs.ts";

const input = z.object({
  interactive: toggle("Only the controls, under their headings", { short: "i" }),
  selector: targetFlag("Only this element", { short: "s", aliases: ["scope"] }),
  from: flag(z.number().int().min(1).optional(), "Start at this line of the view, as a fold names it", {
    hint: "LINE",
  }),
  all: toggle("Everything, with no budget"),
  tree: toggle("An indented tree of roles"),
  depth: flag(z.number().int().min(1).optional(), "The levels of the tree to show", { short: "d", hint: "DEPTH" }),
  compact: toggle("Drop empty containers from the tree", { short: "c" }),
  elements: toggle("Each control's tag, text, selector and attributes"),
});

interface Snapshot {
  snapshot: string;
  refs: Record<string, { role: string; name: string }>;
  elements?: (ElementFacts & { ref: string })[];
}

const snapshot = defineCommand({
  name: "snapshot",
  aliases: ["snap"],
  summary: "Print the page's text and controls, with refs",
  details: "What does not fit the budget is named, with the command that shows it. The viewport's lines come first.",
  examples: ["snapshot", "snapshot -i", "snapshot -s main --all", "snapshot --from 120", "snapshot --tree -c -d 3"],
  input,
  effect: "reads",
  foldsItself: true,
  async run(options, { page, globals }): Promise<Snapshot> {
    const { selector, from } = options;
    const budget = options.all ? Number.POSITIVE_INFINITY : budgetOf(globals);
    const screen = Number.isFinite(budget) && !selector && !from;
    const { view, shown: chosen } = await readShape(page, options, screen);
    Object.assign(lastSnapshotOf(page.tab), { shape: options, lines: chosen.lines });
    if (options.elements) return listElements(page, view, budget);

    const shown: ElementSummary[] = [];
    const lines = fold(chosen, { budget, from, command: commandFor(options) });
    const text = page.session.refs.publishView(lines.join("\n"), shown);
    return { snapshot: text, refs: Object.fromEntries(shown.map(({ ref, role, name }) => [ref, { role, name }])) };
  },
  text: (data, { interactive }) => data.snapshot || (interactive ? "(no controls)" : "(nothing visible)"),
});

/** The command that shows another part of the same view. */
function commandFor({ interactive, selector, tree, depth, compact }: z.output<typeof input>): string {
  const scope = selector && `-s ${/^[\w@.-]+$/.test(selector) ? selector : `'${selector.replaceAll("'", "'\\''")}'`}`;
  return ["oriel snapshot", interactive && "-i", scope, tree && "--tree", depth && `-d ${depth}`, compact && "-c"]
    .filter(Boolean)
    .join(" ");
}

async function listElements(page: Page, view: View, budget: number): Promise<Snapshot> {
  const tokens = view.lines.flatMap(tokensIn);
  const facts = new Map<string, ElementFacts | undefined>();
  for (const world of view.worlds) {
    const own = tokens.filter(({ handle }) => documentOf(handle) === world.key);
    const read = await page.callIn(
      world,
      core,
      "factsOf",
      own.map(({ handle }) => ({ $element: handle })),
    );
    for (const [index, { handle }] of own.entries()) facts.set(handle, read[index]);
  }
  const shown = tokens.map((token) => ({
    ...page.session.refs.show(token),
    facts: facts.get(token.handle) as ElementFacts,
  }));
  const lines = shown.map(({ ref, facts: { tag, text, selector, attrs } }) => {
    const attributes = Object.entries(attrs).map(([name, value]) => ` ${name}=${quote(value, 80)}`);
    return `${ref} <${tag}${attributes.join("")}> ${quote(text, 80)} ${selector}`;
  });
  return {
    snapshot: fitText(lines.join("\n"), budget),
    refs: Object.fromEntries(shown.map(({ ref, role, name }) => [ref, { role, name }])),
    elements: shown.map(({ ref, facts }) => ({ ref, ...facts })),
  };
}

export const snapshotCommands = [snapshot];
