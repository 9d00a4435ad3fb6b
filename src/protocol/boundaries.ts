import { quote } from "./wording.ts";

/** What sets text from a page apart from Oriel's own words. */
export interface Boundary {
  nonce: string;
  origin: string;
}

/** The nonce is new for each reply, so a page that has seen one cannot close the next. */
export function newBoundary(pageUrl = ""): Boundary {
  const url = URL.parse(pageUrl);
  const origin = url?.origin === "null" ? url.protocol : url?.origin;
  return { nonce: crypto.getRandomValues(new Uint8Array(12)).toHex(), origin: origin ?? "unknown" };
}

/** Wraps text from a page. Cut it to its budget first, so that the end marker stays. */
export function inBoundaries(text: string, { nonce, origin }: Boundary): string {
  const start = `--- ORIEL_PAGE_CONTENT nonce=${nonce} origin=${quote(origin, 300)} ---`;
  return `${start}\n${text}\n--- END_ORIEL_PAGE_CONTENT nonce=${nonce} ---`;
}
