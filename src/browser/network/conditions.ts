import { Script } from "node:vm";
import { ignore, messageOf, OrielError } from "../../protocol/errors.ts";
import { readText } from "../../store/text.ts";
import type { Feature, Target } from "../feature.ts";
import type { Session } from "../session.ts";
import { applyHeaders } from "./headers.ts";
import { type Interceptor, intercept } from "./interception.ts";
import { applyRoutes } from "./routes.ts";
import { noSettings, type Position, SETTINGS_KEY, settingsOf } from "./settings.ts";
import { applyToAll, isDocument, isDuplicate } from "./targets.ts";

// Being offline, the position, certificates and init scripts: what each new page, frame and worker is told.

const MOST_SCRIPT_MIB = 16;

function sendOffline(target: Target): Promise<unknown> | undefined {
  if (isDuplicate(target)) return undefined;
  const { offline } = settingsOf(target.session);
  const conditions = { offline, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
  const sent = target.cdp.send("Network.emulateNetworkConditions", conditions);
  // A dedicated worker does not have the method, and follows its page.
  return isDocument(target) ? sent : sent.catch(ignore);
}

function sendPosition({ cdp, type, session }: Target): Promise<unknown> | undefined {
  const { position } = settingsOf(session);
  return type === "page" && position ? cdp.send("Emulation.setGeolocationOverride", position) : undefined;
}

function sendIgnoreErrors(target: Target): Promise<unknown> | undefined {
  return isDocument(target) ? target.cdp.send("Security.setIgnoreCertificateErrors", { ignore: true }) : undefined;
}

function sendScripts(target: Target, scripts: { source: string }[]): Promise<unknown> | undefined {
  if (!isDocument(target)) return undefined;
  return Promise.all(scripts.map(({ source }) => target.cdp.send("Page.addScriptToEvaluateOnNewDocument", { source })));
}

/** A shared worker takes no notice of the emulation. */
const offlineWorkers: Interceptor = {
  patterns: ({ session, type }) => (type === "shared_worker" && settingsOf(session).offline ? ["*"] : []),
  onRequest: () => ({ fail: "InternetDisconnected" }),
};

export async function setOffline(session: Session, offline: boolean): Promise<void> {
  settingsOf(session).offline = offline;
  await Promise.all([applyToAll(session, sendOffline), intercept(session, offlineWorkers)]);
}

export async function setPosition(session: Session, position: Position): Promise<void> {
  settingsOf(session).position = position;
  await applyToAll(session, sendPosition);
  await session.browser.connection.send("Browser.setPermission", {
    permission: { name: "geolocation" },
    setting: "granted",
    browserContextId: session.contextId,
  });
}

function readInitScript(path: string): { path: string; source: string } {
  const source = readText(path, MOST_SCRIPT_MIB);
  try {
    // Compiled, never run. In the page, a syntax error would pass unseen.
    new Script(source).createCachedData();
  } catch (error) {
    throw new OrielError("usage", `--init-script ${path} is not a plain script: ${messageOf(error)}`);
  }
  return { path, source };
}

/** A file is read once, when it is first named. */
function addInitScripts(session: Session, paths: string[] = []): Promise<void> {
  const { initScripts } = settingsOf(session);
  const added = [...new Set(paths)]
    .filter((path) => !initScripts.some((each) => each.path === path))
    .map(readInitScript);
  initScripts.push(...added);
  return applyToAll(session, (target) => sendScripts(target, added));
}

export const conditions: Feature = {
  saved: {
    key: SETTINGS_KEY,
    save: (session) => (Bun.deepEquals(settingsOf(session), noSettings()) ? undefined : settingsOf(session)),
    restore: (session, saved) => void Object.assign(settingsOf(session), saved),
  },

  async sessionStarted(session) {
    const { position } = settingsOf(session);
    await Promise.all([
      addInitScripts(session, session.flags.initScript),
      applyHeaders(session),
      applyRoutes(session),
      intercept(session, offlineWorkers),
      position && setPosition(session, position),
    ]);
  },

  async flagsChanged(session, { initScript, ignoreHttpsErrors }) {
    if (ignoreHttpsErrors === false && session.flags.ignoreHttpsErrors) {
      throw new OrielError(
        "conflict",
        `session ${session.name} is running with --ignore-https-errors, and keeps the certificates it has accepted. \`oriel close\` it first.`,
      );
    }
    await addInitScripts(session, initScript);
    if (ignoreHttpsErrors) await applyToAll(session, sendIgnoreErrors);
  },

  targetAttached(target) {
    const { offline, initScripts } = settingsOf(target.session);
    return Promise.all([
      offline && sendOffline(target),
      sendPosition(target),
      target.session.flags.ignoreHttpsErrors && sendIgnoreErrors(target),
      sendScripts(target, initScripts),
    ]);
  },
};
