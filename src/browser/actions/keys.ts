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

/** Types key by key. Each waits for the last, as pages move the focus and rewrite fields between keys. */
export async function typeText(action: Action, text: string): Promise<void> {
  const { keyboard } = action.page.tab;
  for (const { segment } of new Intl.Segmenter().segment(text.replaceAll("\r\n", "\n"))) {
    await action.send(() => keyboard.typeCharacter(segment));
  }
}
