import { Action, type Report, reportText } from "../browser/actions/action.ts";
import { currentView } from "../browser/views.ts";
import type { TabContext } from "../dispatch/command.ts";
import { within } from "../protocol/deadline.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { windows } from "./holding.ts";
import type { PersonRequest } from "./messages.ts";
import { show, windowFor } from "./show.ts";
import type { Ending, TabWindow } from "./window.ts";
import { addressText } from "./wording.ts";

/** An agent reads a command's output only when it ends, so one with an address to pass on must end soon. */
const UNOPENED_MS = 15_000;
/** A page that is hung is still handed over. */
const LOOK_MS = 2000;

const CANCELLED: Record<Exclude<Ending, "done">, string> = {
  "window closed": "the person closed the window without finishing",
  interrupted: "the window was lost before the person finished",
  hidden: "the tab was hidden before the person finished",
  "tab closed": "the tab closed before the person finished",
};

/** Shows the tab with a request, waits for the person, hides it, and says what they changed. */
export async function handOver(
  request: PersonRequest,
  printUrl: boolean | undefined,
  context: TabContext,
): Promise<Report & { answer: string }> {
  const { page } = context;
  refuseSecondRequest(windows.get(page.tab));
  await within(LOOK_MS, currentView(page).catch(ignore));
  const action = new Action(page);
  let window: TabWindow | undefined;
  const report = await action.run(async () => {
    action.markSent();
    window = await waitForPerson(request, printUrl, context);
  });
  const { ending = "interrupted", answer = "" } = window ?? {};
  // A sign-in popup closes itself when it has done its work.
  const isPopupDone = ending === "tab closed" && request.kind === "handoff" && page.tab.opener?.isClosed === false;
  if (ending === "done" || isPopupDone) return { answer, ...report };
  throw new OrielError(
    "window_closed",
    reportText(`${CANCELLED[ending]}. Ask them why before trying again.`, report),
    report,
  );
}

async function waitForPerson(
  request: PersonRequest,
  printUrl: boolean | undefined,
  { page: { tab, deadline }, caller, notes }: TabContext,
): Promise<TabWindow> {
  deadline.explain(
    () => new OrielError("timeout", `nobody answered within ${deadline.ms} ms, so ${tab.id} is hidden again.`),
  );
  const options = { env: caller.env, notes, printUrl };
  const window = windowFor(tab, options);
  refuseSecondRequest(window);
  const hide = (): void => void window.end("hidden");
  deadline.signal.addEventListener("abort", hide);
  window.ask(request);

  const { url, where } = await show(window, options);
  if (url && where === "address") {
    caller.tell?.(`waiting for a person to open ${addressText(url)}`);
    const isOpened = (): boolean => window.link !== undefined || window.ending !== undefined || window.isAddressOut;
    // A caller that cannot be told the address meanwhile, such as an MCP client, gets it at once.
    if (caller.tell) await deadline.race(within(UNOPENED_MS, window.changed.until(isOpened)));
    if (!isOpened()) {
      deadline.signal.removeEventListener("abort", hide);
      window.isAddressOut = true;
      window.ask(undefined);
      throw new OrielError(
        "no_viewer",
        `no window could be opened here. Give the person this address, then run \`oriel ${request.kind}\` again to wait for them: ${addressText(url)}`,
        { url },
      );
    }
  }
  await deadline.race(window.changed.until(() => window.ending !== undefined));
  await window.end("hidden");
  return window;
}

function refuseSecondRequest(window: TabWindow | undefined): void {
  if (window?.request)
    throw new OrielError("held_by_person", `another command is waiting for the person who holds ${window.tab.id}.`);
}
