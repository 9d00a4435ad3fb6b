import { hasCode } from "../../protocol/errors.ts";
import type { Handle } from "../../protocol/markup.ts";
import { readingOf } from "../../view/changes.ts";
import { fold, sizeOf } from "../../view/fold.ts";
import { FIRST_SCREEN, firstScreen, REPORT_BUDGET, reportChanges } from "../../view/report.ts";
import { stateFor } from "../feature.ts";
import type { Page } from "../page.ts";
import { readView, type View } from "../views.ts";
import type { World } from "../world.ts";

/** The tab's view, unless the caller wants no report or the page cannot be read just now. */
export async function viewForReport(page: Page, read: (page: Page) => Promise<View>): Promise<View | undefined> {
  const { blocked, loading } = page.tab;
  if (page.options.quiet || blocked.aborted || loading.pendingUrl !== undefined || loading.failure) return undefined;
  return read(page).catch((error: unknown) => {
    if (!hasCode(error, "dialog_open", "no_such_tab")) throw error;
    return undefined;
  });
}

/** The view that a modal or a menu has hidden, in each document. */
const hiddenIn = stateFor((_: World): { lines?: string[] } => ({}));

/** The lines that tell how `after` differs from `before`: a list of changes, or the first screen of a page that is new. */
export async function tellChanges(page: Page, before: View | undefined, after: View, told?: Handle): Promise<string[]> {
  const [world] = after.worlds;
  if (!world || before?.worlds[0] !== world) return tellScreen(page, after);
  const { refs } = page.session;
  const hidden = hiddenIn(world);
  if (hidden.lines && !sharesMost(after.lines, before.lines) && sharesMost(after.lines, hidden.lines)) {
    const since = reportChanges(hidden.lines, after.lines, refs, told);
    hidden.lines = undefined;
    if (since)
      return [since.length > 0 ? "the earlier view is back, with:" : "the earlier view is back, as it was", ...since];
  }
  const isLarger = before.lines.length > Math.max(after.lines.length, hidden.lines?.length ?? 0);
  // A large dialog that closes also leaves few lines, but they were all there before.
  if (isLarger && !sharesMost(before.lines, after.lines) && !sharesMost(after.lines, before.lines))
    hidden.lines = before.lines;
  const changes = reportChanges(before.lines, after.lines, refs, told);
  if (changes) return changes;
  const from = after.lines.findIndex((line, index) => readingOf(line) !== readingOf(before.lines[index] ?? "")) + 1;
  const shown = fold(after, { budget: FIRST_SCREEN, from: Math.max(1, from), command: "oriel snapshot" });
  return [
    `the page now shows${from > 1 ? `, from line ${from}` : ""}:`,
    ...shown.map((line) => refs.publishView(line)),
  ];
}

const SAMPLED_LINES = 20;

/** Whether most of `lines` are also in `other`, judged by an even sample. */
function sharesMost(lines: string[], other: string[]): boolean {
  const sample = lines.filter((_, index) => index % Math.ceil(lines.length / SAMPLED_LINES) === 0);
  return sample.filter((line) => other.includes(line)).length * 2 > sample.length;
}

/** Whether `open` would have shown only a part of this view. */
export function isLong({ lines }: View): boolean {
  return sizeOf(lines) > FIRST_SCREEN;
}

export async function tellScreen(page: Page, view: View): Promise<string[]> {
  return firstScreen(view.onScreen ? view : await readView(page, { screen: true }), page.session.refs, REPORT_BUDGET);
}
