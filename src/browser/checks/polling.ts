import { Deadline } from "../../protocol/deadline.ts";
import { hasCode, type OrielError } from "../../protocol/errors.ts";
import { Page } from "../page.ts";
import { judge, type Verdict, type Wanted } from "./conditions.ts";

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 100;
/** The looks end a little before the command, so that a miss is reported as one and not as a timeout. */
const MARGIN_MS = 5;

/** Looks until every condition holds. If time runs out first, or waiting cannot help, it fails with `miss`. */
export async function pollUntilMet(
  page: Page,
  wanted: Wanted,
  miss: (verdicts: Verdict[]) => OrielError,
): Promise<Verdict[]> {
  const deadline = new Deadline(Math.max(1, Math.round(page.deadline.remaining - MARGIN_MS)), page.deadline.signal);
  const looking = new Page(page.tab, deadline, page.options);
  let last: Verdict[] | undefined;
  try {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const verdicts = await looking.read(() => judge(looking, wanted));
      if (verdicts.every(({ pass }) => pass)) return verdicts;
      if (verdicts.some(({ check, pass }) => check === "errors" && !pass)) throw miss(verdicts);
      last = verdicts;
      page.deadline.explain(() => miss(verdicts));
      await deadline.pause(pause);
    }
  } catch (error) {
    throw last && error === deadline.signal.reason && !hasCode(error, "cancelled") ? miss(last) : error;
  } finally {
    deadline.dispose();
  }
}
