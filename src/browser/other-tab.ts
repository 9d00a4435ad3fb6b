import { OrielError } from "../protocol/errors.ts";
import { Page } from "./page.ts";
import type { Tab } from "./tab.ts";

/** The tab whose queue each tab's command is waiting in. */
const waitingFor = new WeakMap<Tab, Tab>();

/** Runs `use` on a second tab of the session, in that tab's turn and under this command's deadline. */
export async function withOtherTab<Result>(
  page: Page,
  idOrLabel: string,
  use: (other: Page) => Promise<Result>,
): Promise<Result> {
  const tab = await page.session.tabFor(idOrLabel);
  if (tab === page.tab)
    throw new OrielError(
      "usage",
      `--other names ${tab.id}, which is the tab being compared. Choose that one with --tab.`,
    );
  // Two commands that each want the other's tab would wait for ever. The one that waits is idle, so this one goes on.
  const turn = waitingFor.get(tab) === page.tab ? undefined : tab.queue.enter();
  waitingFor.set(page.tab, tab);
  try {
    if (turn) await page.deadline.race(turn);
    waitingFor.delete(page.tab);
    return await use(new Page(tab, page.deadline, page.options));
  } finally {
    waitingFor.delete(page.tab);
    void turn?.then((leave) => leave());
  }
}
