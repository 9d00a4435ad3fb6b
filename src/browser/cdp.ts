import { type CDPSession, CDPSessionEvent } from "puppeteer-core/internal/api/CDPSession.js";
import { messageOf } from "../protocol/errors.ts";

/** A channel to one target. */
export type { CDPSession };

export function whenDetached(cdp: CDPSession, callback: () => void): void {
  cdp.once(CDPSessionEvent.Disconnected, callback);
}

const SWAP_PAUSE_MS = 10;
const MOST_SWAP_PAUSES = 500;

/** A page tells of its new document before the browser has swapped it in, and a call in that gap is refused whole. */
export async function outsideSwap<Value>(call: () => Promise<Value>): Promise<Value> {
  for (let pauses = 0; ; pauses++) {
    try {
      return await call();
    } catch (error) {
      if (pauses === MOST_SWAP_PAUSES || !messageOf(error).includes("Not attached to an active page")) throw error;
      await Bun.sleep(SWAP_PAUSE_MS);
    }
  }
}
