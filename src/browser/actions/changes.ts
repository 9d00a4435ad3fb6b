import { hasCode } from "../../protocol/errors.ts";
import type { Handle } from "../../protocol/markup.ts";
import { sizeOf } from "../../view/fold.ts";
import { FIRST_SCREEN, firstScreen, REPORT_BUDGET, reportChanges } from "../../view/report.ts";
import type { Page } from "../page.ts";
import { readView, type View } from "../views.ts";

/** The tab's view, unless the caller wants no report or the page cannot be read just now. */
export async function viewForReport(page: Page, screen: boolean): Promise<View | undefined> {
  const { blocked, loading } = page.tab;
  if (page.options.quiet || blocked.aborted || loading.pendingUrl !== undefined || loading.failure) return undefined;
  return readView(page, { screen }).catch((error: unknown) => {
    if (!hasCode(error, "dialog_open", "no_such_tab")) throw error;
    return undefined;
  });
}

/** The lines that tell how `after` differs from `before`: a list of changes, or the first screen of a page that is new. */
export async function tellChanges(page: Page, before: View | undefined, after: View, told?: Handle): Promise<string[]> {
  const isSameDocument = before !== undefined && before.worlds[0] === after.worlds[0];
  const changes = isSameDocument ? reportChanges(before.lines, after.lines, page.session.refs, told) : undefined;
  return changes ?? tellScreen(page, after);
}

/** Whether `open` would have shown only a part of this view. */
export function isLong({ lines }: View): boolean {
  return sizeOf(lines) > FIRST_SCREEN;
}

export async function tellScreen(page: Page, view: View): Promise<string[]> {
  return firstScreen(view.onScreen ? view : await readView(page, { screen: true }), page.session.refs, REPORT_BUDGET);
}

export async function changesSince(page: Page, before: View): Promise<string[]> {
  const after = await viewForReport(page, false);
  return after ? tellChanges(page, before, after) : [];
}
