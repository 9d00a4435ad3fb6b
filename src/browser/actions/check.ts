import { OrielError } from "../../protocol/errors.ts";
import { PageElement } from "../element.ts";
import type { TargetInput } from "../find.ts";
import type { Page } from "../page.ts";
import { type Action, actOn, type ElementReport } from "./action.ts";
import { click } from "./pointer.ts";
import { acting } from "./script.ts";

export interface CheckReport extends ElementReport {
  checked: boolean;
  /** It was in that state before, so nothing was clicked. */
  already: boolean;
}

export async function setChecked(page: Page, target: TargetInput, checked: boolean): Promise<CheckReport> {
  let already = false;
  const stateAfter = async (action: Action): Promise<boolean | "mixed" | undefined> =>
    (await action.readBack((box) => page.call(acting, "inspectCheckable", box)))?.state;

  const report = await actOn(
    page,
    target,
    async (element, action) => {
      const { token, state, isRadio } = await page.call(acting, "inspectCheckable", element);
      const box = new PageElement(element.world, token);
      action.element = box;
      already = state === checked;
      if (already) return;
      if (isRadio && !checked)
        throw new OrielError("wrong_element", `${box} is a radio. Check another of its group instead.`);
      await click(action, box);
      // From "mixed", a click goes to one state, and a second to the other.
      if (state === "mixed" && (await stateAfter(action)) === !checked) await click(action, action.element);
    },
    async (_, action) => {
      // A box that has left the page, as a ticked to-do may, shows its effect in the report.
      const state = (await stateAfter(action)) ?? checked;
      await action.refreshElement();
      if (state !== checked)
        throw new OrielError(
          "no_effect",
          `${action.element} was clicked, and is still ${checked ? "unchecked" : "checked"}.`,
        );
    },
  );
  return { ...report, checked, already };
}
