import { type CDPSession, CDPSessionEvent } from "puppeteer-core/internal/api/CDPSession.js";

/** A channel to one target. */
export type { CDPSession };

export function whenDetached(cdp: CDPSession, callback: () => void): void {
  cdp.once(CDPSessionEvent.Disconnected, callback);
}
