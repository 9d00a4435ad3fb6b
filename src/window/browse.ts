import type { Session } from "../browser/session.ts";
import type { Tab } from "../browser/tab.ts";
import type { SessionContext } from "../dispatch/command.ts";
import { within } from "../protocol/deadline.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { applyAdblock } from "./adblock.ts";
import { go } from "./bar.ts";
import { windows } from "./holding.ts";
import { personalOf } from "./personal.ts";
import { type Shown, showAndTell } from "./show.ts";

/** The page loads on in its window. Only a failure as quick as this is also told to the terminal. */
const FAILURE_MS = 2000;
/** A page that takes the browser down as it loads must not do so for ever. */
const BETWEEN_RETURNS_MS = 30_000;

const lastReturnOf = new Map<string, number>();

/** A new tab, or the blank one that a session starts with. An agent's active tab stays the active one. */
export async function freshTab(session: Session): Promise<Tab> {
  const active = session.tabs.active(true);
  const isUnused = active?.url === "about:blank" && active.loading.moves === 0 && !windows.has(active);
  const tab = active && isUnused ? active : await session.newTab();
  if (!active) session.tabs.activate(tab);
  return tab;
}

/** Opens a window for a person, and brings back those that a crash took. With no address, only those, or a launcher. */
export async function browse(url: string | undefined, context: SessionContext): Promise<Shown[]> {
  const { session, notes } = context;
  const { windowed, adblock, opened } = personalOf(session);
  const isFirst = opened.size === 0;
  const shown: Shown[] = [];
  session.project = undefined;
  personalOf(session).onLost = () => void returnAfterCrash(context);
  for (const tab of session.tabs.list()) {
    if (windowed.has(tab.id) && !windows.has(tab)) shown.push(await openWindow(tab, undefined, context));
  }
  if (url !== undefined || shown.length === 0) shown.push(await openWindow(await freshTab(session), url, context));
  if (isFirst && adblock !== false && !(await applyAdblock(session)))
    notes.push("no ads are blocked until `oriel adblock update` has fetched the lists");
  return shown;
}

async function openWindow(tab: Tab, url: string | undefined, context: SessionContext): Promise<Shown> {
  const { session, caller, notes } = context;
  const { opened, windowed } = personalOf(session);
  opened.add(tab.id);
  windowed.add(tab.id);
  await applyAdblock(session);
  const failure = url === undefined ? undefined : go(tab, url).catch(ignore);
  const openBeside = async (other: Tab | string): Promise<Shown> =>
    typeof other === "string"
      ? openWindow(await session.newTab(), other, context)
      : openWindow(other, undefined, context);
  const shown = await showAndTell(tab, { env: caller.env, notes, openBeside });

  const window = windows.get(tab);
  void window?.changed
    .until(() => window.ending !== undefined)
    .then(() => window.ending === "interrupted" || windowed.delete(tab.id));
  const code = failure && (await within(FAILURE_MS, failure));
  // An untrusted certificate is a question in the window.
  if (code && !code.includes("ERR_CERT_"))
    throw new OrielError("navigation_failed", `${url} could not be loaded (${code}). Its window is open.`, shown);
  return shown;
}

/** The session starts again from its saved state, and its windows with it. */
async function returnAfterCrash({ session, host, registry, caller }: SessionContext): Promise<void> {
  const isDue = Date.now() - (lastReturnOf.get(session.name) ?? 0) > BETWEEN_RETURNS_MS;
  if (personalOf(session).windowed.size === 0 || !isDue) return;
  lastReturnOf.set(session.name, Date.now());
  const { command } = registry.match(["browse"]);
  const invocation = { command, input: { show: true }, globals: { session: session.name } };
  await host.execute(invocation, { cwd: caller.cwd, env: caller.env });
}
