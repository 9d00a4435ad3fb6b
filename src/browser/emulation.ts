import { pickFlags, type SessionFlags, sessionFlags } from "../dispatch/globals.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { type Feature, stateFor, type Target } from "./feature.ts";
import { type Interceptor, intercept } from "./network/interception.ts";
import { isDocument } from "./network/targets.ts";
import type { Session } from "./session.ts";
import type { Tab } from "./tab.ts";
import { sendUserAgent } from "./user-agent.ts";

export interface Viewport {
  width: number;
  height: number;
  scale: number;
  /** Lays pages out as a phone does, by their viewport meta tag. */
  mobile: boolean;
  /** Draws the page this many times as large. A screencast ignores `scale`, and is sharp only so. */
  magnification?: number;
}

/** What a session pretends to be, beyond what its flags say. It is plain JSON. */
export interface Emulated {
  viewport: Viewport;
  device?: { name: string; userAgent: string; touch: boolean };
  reducedMotion?: boolean;
}

/** A page under a dialog, or a hung one, takes a setting late and must not hold up the others. */
const ANSWER_MS = 1000;

export const DEFAULT_VIEWPORT: Viewport = { width: 1280, height: 720, scale: 1, mobile: false };
const LANDSCAPE = { type: "landscapePrimary", angle: 90 } as const;
const PORTRAIT = { type: "portraitPrimary", angle: 0 } as const;
const TOUCH_POINTS = 5;
const EMULATING_FLAGS = sessionFlags.pick({ userAgent: true, colorScheme: true });

export const emulatedBy = stateFor((_: Session): Emulated => ({ viewport: DEFAULT_VIEWPORT }));

const loansOf = stateFor((_: Tab) => new Set<Partial<Viewport>>());

/** The tab's viewport now: the session's, under any loans. */
export function viewportOf(tab: Tab): Viewport {
  return Object.assign({}, emulatedBy(tab.session).viewport, ...loansOf(tab));
}

export interface ViewportLoan {
  /** Changes the given sides. Call it as often as needed. */
  resize(size: Partial<Viewport>): Promise<unknown>;
  /** Gives the tab the viewport that it would have had. It never fails or hangs. */
  restore(): Promise<unknown>;
}

/** Lets one tab have another viewport for a while. Of several loans, the last one made wins. */
export function lendViewport(tab: Tab): ViewportLoan {
  const lent: Partial<Viewport> = {};
  loansOf(tab).add(lent);
  return {
    resize(size) {
      Object.assign(lent, size);
      return sendViewport(tab);
    },
    restore() {
      loansOf(tab).delete(lent);
      return within(ANSWER_MS, sendViewport(tab).catch(ignore));
    },
  };
}

/** Changes the session's settings, in every tab, frame and worker that it has and will have. */
export async function emulate(session: Session, changes: Partial<Emulated>, flags: SessionFlags = {}): Promise<void> {
  Object.assign(emulatedBy(session), changes);
  session.flags = { ...session.flags, ...flags };
  for (const tab of session.tabs.list()) tab.lastView = undefined;
  await within(
    ANSWER_MS,
    Promise.allSettled([...[...session.targets].map(sendSettings), coverServiceWorkers(session)]),
  );
}

function sendViewport(tab: Tab): Promise<unknown> {
  const { width, height, scale, mobile, magnification = 1 } = viewportOf(tab);
  const screenOrientation = width > height ? LANDSCAPE : PORTRAIT;
  const screen = mobile ? { screenOrientation } : { screenWidth: width, screenHeight: height };
  const metrics = { width, height, deviceScaleFactor: scale, mobile, ...screen };
  if (magnification === 1) return tab.cdp.send("Emulation.setDeviceMetricsOverride", metrics);
  const drawn = { width: Math.round(width * magnification), height: Math.round(height * magnification) };
  return Promise.all([
    tab.cdp.send("Emulation.setDeviceMetricsOverride", { ...metrics, scale: magnification, dontSetVisibleSize: true }),
    tab.cdp.send("Emulation.setVisibleSize", drawn),
  ]);
}

export function userAgentOf(session: Session): string | undefined {
  return session.flags.userAgent ?? emulatedBy(session).device?.userAgent;
}

/** Chrome fetches a service worker's script with its own User-Agent, whatever the worker has been told. */
const serviceWorkerScripts: Interceptor = {
  patterns: ({ type, session }) => (type === "service_worker" && userAgentOf(session) ? ["*"] : []),
  onRequest: (_, { session }) => ({ headers: { "User-Agent": userAgentOf(session) ?? "" } }),
};

function coverServiceWorkers(session: Session): Promise<unknown> {
  return intercept(session, serviceWorkerScripts);
}

/** What each target was last told, as JSON. A setting that was never changed is never sent. */
const toldTo = stateFor((_: Target) => ({ agent: "{}", media: "{}", touch: "{}" }));

function sendSettings(target: Target): Promise<unknown> {
  const { cdp, type, tab, session } = target;
  const { device, reducedMotion } = emulatedBy(session);
  const { colorScheme } = session.flags;
  const userAgent = userAgentOf(session);
  const touch = device?.touch === true;
  const isNews = (setting: keyof ReturnType<typeof toldTo>, value: object): boolean => {
    const was = toldTo(target)[setting];
    toldTo(target)[setting] = JSON.stringify(value);
    return toldTo(target)[setting] !== was;
  };
  const features = [
    { name: "prefers-color-scheme", value: colorScheme ?? "" },
    { name: "prefers-reduced-motion", value: reducedMotion ? "reduce" : "" },
  ];
  return Promise.all([
    tab && type === "page" && sendViewport(tab),
    isNews("agent", { userAgent }) && sendUserAgent(target, userAgent),
    isDocument(target) &&
      isNews("media", { colorScheme, reducedMotion }) &&
      cdp.send("Emulation.setEmulatedMedia", { features }),
    isDocument(target) &&
      isNews("touch", { touch: touch || undefined }) &&
      (touch ? sendTouch(target, true) : endTouch(target)),
  ]);
}

function sendTouch({ cdp }: Target, enabled: boolean): Promise<unknown> {
  return cdp.send("Emulation.setTouchEmulationEnabled", { enabled, maxTouchPoints: TOUCH_POINTS });
}

// Chrome applies its launch settings again, and with them our mouse, as a capture beyond the viewport begins and ends.

/** Without that, the page would be left with no pointer at all. */
async function endTouch(target: Target): Promise<void> {
  await sendTouch(target, false);
  const clip = { x: 0, y: 0, width: 1, height: 1, scale: 1 };
  if (target.type === "page") await target.cdp.send("Page.captureScreenshot", { clip, captureBeyondViewport: true });
}

/** Keeps a touch device one in and after a capture beyond the viewport, which has just been asked for. */
export function keepingTouch<Result>(tab: Tab, capturing: Promise<Result>): Promise<Result> {
  if (!emulatedBy(tab.session).device?.touch) return capturing;
  const renew = (): void => {
    for (const target of tab.session.targets)
      if (target.tab === tab && isDocument(target))
        for (const enabled of [false, true]) sendTouch(target, enabled).catch(ignore);
  };
  renew();
  return capturing.finally(renew);
}

export const emulation: Feature = {
  saved: {
    key: "emulation-1",
    save: emulatedBy,
    restore: (session, value) => void Object.assign(emulatedBy(session), value),
  },
  sessionStarted: coverServiceWorkers,
  targetAttached: sendSettings,
  flagsChanged: (session, changed) =>
    "userAgent" in changed || "colorScheme" in changed
      ? emulate(session, {}, pickFlags(EMULATING_FLAGS, changed))
      : undefined,
};
