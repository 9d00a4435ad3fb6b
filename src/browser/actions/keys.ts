import type { ElementSummary } from "../../view/refs.ts";
import { findFocus } from "../focus.ts";
import type { Page } from "../page.ts";
import { Action, type Report } from "./action.ts";

export interface KeyReport extends Report {
  /** What had the focus, if anything did. */
  element?: ElementSummary;
}

/** An action whose input goes to whatever has the focus. */
export async function actOnFocus(page: Page, perform: (action: Action) => Promise<void>): Promise<KeyReport> {
  const action = new Action(page);
  const report = await action.run(async () => {
    const { frame, element } = await findFocus(page);
    action.element = element;
    await action.prepare(frame);
    await perform(action);
  });
  return { element: action.elementSummary, ...report };
}
