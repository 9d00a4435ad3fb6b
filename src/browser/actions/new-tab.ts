import { OrielError } from "../../protocol/errors.ts";
import { firstScreen, REPORT_BUDGET } from "../../view/report.ts";
import type { TargetInput } from "../find.ts";
import { untilParsed } from "../navigation.ts";
import { Page } from "../page.ts";
import { readView } from "../views.ts";
import { actOn, type ElementReport } from "./action.ts";
import { click } from "./pointer.ts";
import { acting } from "./script.ts";

/** Opens a link with the middle button, switches to the tab that makes, and shows its first screen. */
export async function clickInNewTab(page: Page, target: TargetInput): Promise<ElementReport> {
  const { tabs, refs } = page.session;
  const report = await actOn(page, target, async (element, action) => {
    if (!(await page.call(acting, "hrefOf", element)))
      throw new OrielError("wrong_element", `${element} is not a link, so it cannot open in a new tab.`);
    await click(action, element, { button: "middle" });
  });
  const popup = report.events.find(({ type }) => type === "popup");
  const tab = tabs.find(String(popup?.tabId));
  if (!popup || !tab)
    throw new OrielError(
      "no_effect",
      "the link was clicked, and no tab opened. `oriel get attr TARGET href` has its address.",
      report,
    );
  tabs.activate(tab);
  popup.text = `switched to the new tab ${tab.id} ${popup.url ?? ""}`.trimEnd();
  const opened = new Page(tab, page.deadline, page.options);
  if (page.options.quiet || !(await untilParsed(opened))) return report;
  return { ...report, changes: firstScreen(await readView(opened, { screen: true }), refs, REPORT_BUDGET) };
}
