import { OrielError } from "../../protocol/errors.ts";
import type { Environment } from "../../protocol/messages.ts";
import { type Lease, toEndpoint } from "../remote.ts";
import { askBrowserless } from "./browserless.ts";
import { askSelenium } from "./selenium.ts";

/** One request for a browser. The grid may keep it in its queue for `waitMs`. */
export type Ask = (address: URL, waitMs: number) => Promise<Lease | "busy">;

const GRIDS = {
  browserless: { ask: askBrowserless, port: "3000" },
  selenium: { ask: askSelenium, port: "4444" },
};

const DEFAULT_WAIT_MS = 300_000;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 5000;

/** Asks until the grid has room, more and more slowly. */
export async function leaseFrom(name: keyof typeof GRIDS, url: string | undefined, env: Environment): Promise<Lease> {
  const { ask, port } = GRIDS[name];
  const address = toEndpoint(url ?? port);
  const waitMs = Number(env.ORIEL_PROVIDER_WAIT) || DEFAULT_WAIT_MS;
  const endsAt = performance.now() + waitMs;
  for (let pause = FIRST_PAUSE_MS; performance.now() < endsAt; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const answer = await ask(address, endsAt - performance.now());
    if (answer !== "busy") return answer;
    // Uneven, so that workers that were refused together do not come back together.
    await Bun.sleep(Math.min(pause * (0.5 + Math.random()), Math.max(0, endsAt - performance.now())));
  }
  throw new OrielError(
    "provider_failed",
    `${name} at ${address.host} was still busy after ${waitMs} ms. Use fewer --workers, or raise ORIEL_PROVIDER_WAIT.`,
  );
}
