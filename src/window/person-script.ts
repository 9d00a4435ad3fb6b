import personSource from "page-script:person";
import { Page } from "../browser/page.ts";
import { pageScript } from "../browser/scripts.ts";
import type { Tab } from "../browser/tab.ts";
import { DEFAULT_TIMEOUTS } from "../dispatch/command.ts";
import { Deadline } from "../protocol/deadline.ts";

export const person = pageScript<typeof import("../injected/person.ts")>("person", personSource);

/** Works on a tab for the person, outside any command, and so under a deadline of its own. */
export async function withPage<Result>(
  tab: Tab,
  work: (page: Page) => Promise<Result>,
  ms: number = DEFAULT_TIMEOUTS.action,
): Promise<Result> {
  const deadline = new Deadline(ms);
  try {
    return await deadline.race(work(new Page(tab, deadline)));
  } finally {
    deadline.dispose();
  }
}
