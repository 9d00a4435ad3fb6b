import { z } from "zod";
import { shortAddress, toAddress } from "../browser/address.ts";
import { open } from "../browser/navigation.ts";
import { Page } from "../browser/page.ts";
import { lastSnapshotOf, readShape, type Shape } from "../browser/snapshots.ts";
import { withSpareTab } from "../browser/spare-tab.ts";
import { defineCommand, type SessionContext } from "../dispatch/command.ts";
import { flag, positional, targetFlag, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { count, quote } from "../protocol/wording.ts";
import { parseJson, readText } from "../store/text.ts";
import { diffLines, linesOfPrinted, type TextDiff, withoutRefs } from "../view/text-diff.ts";

const LARGEST_BASELINE_MIB = 32;

const shapeFlags = {
  interactive: toggle("Only the controls, under their headings", { short: "i" }),
  selector: targetFlag("Only this element", { short: "s", aliases: ["scope"] }),
  tree: toggle("An indented tree of roles"),
  depth: flag(z.number().int().min(1).optional(), "The levels of the tree", { short: "d", hint: "DEPTH" }),
  compact: toggle("Drop empty containers from the tree", { short: "c" }),
};

function diffText({ diff, additions, removals, changed }: TextDiff): string {
  return changed ? `${count(additions, "line")} added, ${removals} removed\n${diff}` : "no difference";
}

/** A file that `snapshot` was printed to, as text or with --json. */
function readBaseline(path: string): string[] {
  const text = readText(path, LARGEST_BASELINE_MIB);
  const refuse = (cause: string): never => {
    throw new OrielError("usage", `${path} ${cause}. Save one with \`oriel snapshot --all > FILE\`.`);
  };
  if (text.includes("\0") || text.includes("\ufffd\ufffd")) refuse("is not UTF-8 text");
  if (!text.trim()) refuse("is empty");
  const reply = z.object({ data: z.object({ snapshot: z.string() }) });
  const printed = /^\s*\{\s*"success"/.test(text)
    ? reply.safeParse(parseJson(text, path, "usage")).data?.data.snapshot
    : text;
  return linesOfPrinted(printed ?? refuse("holds no snapshot")) ?? refuse("is a folded snapshot, with parts left out");
}

function isShapeFlag(key: string): key is keyof Shape {
  return key in shapeFlags;
}

const diffSnapshot = defineCommand({
  name: "diff snapshot",
  summary: "Print how the page's text and controls differ from its last snapshot, or a saved one",
  details: "Refs and the focus are no difference. With `--baseline`, give the flags that the file was made with.",
  examples: ["diff snapshot", "diff snapshot --baseline before.txt -s main"],
  input: z.object({
    baseline: flag(z.string().min(1).optional(), "The output of `snapshot --all`", {
      path: "read",
      hint: "FILE",
      short: "b",
    }),
    ...shapeFlags,
  }),
  effect: "reads",
  async run({ baseline, ...given }, { page }) {
    const { shape, lines } = baseline ? { shape: given, lines: readBaseline(baseline) } : lastSnapshotOf(page.tab);
    if (!shape || !lines)
      throw new OrielError(
        "usage",
        `${page.tab.id} has had no \`oriel snapshot\` to compare with. Take one first, or give --baseline FILE.`,
      );
    if (
      Object.keys(given)
        .filter(isShapeFlag)
        .some((key) => given[key] !== undefined && given[key] !== shape[key])
    )
      throw new OrielError(
        "usage",
        "the last snapshot was taken with other flags. Leave them out, and its own are used.",
      );
    const now = (await readShape(page, shape)).shown.lines.filter((line) => line.trim());
    const before = lines.map(withoutRefs).filter(Boolean);
    return diffLines(before, now.map(withoutRefs), (at) => page.session.refs.publishView(now[at] as string));
  },
  text: diffText,
});

/** A page's title and view, from a spare tab. */
function readAddress(
  { session, deadline, globals, notes }: SessionContext,
  url: string,
  shape: Shape,
): Promise<string[]> {
  return withSpareTab(session, async (tab) => {
    const page = new Page(tab, deadline, { ...globals, quiet: true });
    const { status, title } = await open(page, url, 0);
    if (status && status >= 400) notes.push(`${shortAddress(url)} answered ${status}`);
    const { lines } = (await readShape(page, shape)).shown;
    return [...(shape.selector ? [] : [`title ${quote(title)}`]), ...lines.map(withoutRefs).filter(Boolean)];
  });
}

const diffUrl = defineCommand({
  name: "diff url",
  summary: "Print how the text and controls of two pages differ",
  details: "Both load in tabs of their own, with the session's logins. The session's tabs are left alone.",
  examples: ["diff url localhost:3000 localhost:3001", "diff url ./old.html ./new.html -s main"],
  input: z.object({
    a: positional(z.string().min(1), 'The first address; its lines are "-"'),
    b: positional(z.string().min(1), 'The second address; its lines are "+"'),
    ...shapeFlags,
  }),
  scope: "session",
  effect: "reads",
  timeout: "load",
  async run({ a, b, ...shape }, context) {
    const [first, second] = [toAddress(a, context.caller.cwd), toAddress(b, context.caller.cwd)];
    context.sourceUrl = second;
    return diffLines(...(await Promise.all([readAddress(context, first, shape), readAddress(context, second, shape)])));
  },
  text: diffText,
});

export const textDiffCommands = [diffSnapshot, diffUrl];
