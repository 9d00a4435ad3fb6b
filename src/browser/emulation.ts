import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { type Feature, stateFor } from "./feature.ts";
import type { Session } from "./session.ts";
import type { Tab } from "./tab.ts";

export interface Viewport {
  width: number;
  height: number;
  scale: number;
  /** Lays pages out as a phone does, by their viewport meta tag. */
  mobile: boolean;
  /** Draws the page this many times as large. A screencast ignores `scale`, and is sharp only so. */
  magnification?: number;
}

/** What a session pretends to be. It is plain JSON. */
export interface Emulated {
  viewport: Viewport;
}

/** A page under a dialog, or a hung one, takes a setting late and must not hold up the others. */
const ANSWER_MS = 1000;

export const emulatedBy = stateFor(
  (_: Session): Emulated => ({ viewport: { width: 1280, height: 720, scale: 1, mobile: false } }),
);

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

function sendViewport(tab: Tab): Promise<unknown> {
  const { width, height, scale, mobile, magnification = 1 } = viewportOf(tab);
  const metrics = { width, height, deviceScaleFactor: scale, mobile };
  if (magnification === 1) return tab.cdp.send("Emulation.setDeviceMetricsOverride", metrics);
  const drawn = { width: Math.round(width * magnification), height: Math.round(height * magnification) };
  return Promise.all([
    tab.cdp.send("Emulation.setDeviceMetricsOverride", { ...metrics, scale: magnification, dontSetVisibleSize: true }),
    tab.cdp.send("Emulation.setVisibleSize", drawn),
  ]);
}

export const emulation: Feature = {
  targetAttached({ tab, type }) {
    return tab && type === "page" ? sendViewport(tab) : undefined;
  },
};
