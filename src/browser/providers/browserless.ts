import { OrielError } from "../../protocol/errors.ts";
import { dial } from "../remote.ts";
import type { Ask } from "./grids.ts";

const BUSY = [429, 503];

/** Connecting is the lease, and disconnecting the release. A queued request is simply not answered yet. */
export const askBrowserless: Ask = async (address, waitMs) => {
  const url = address.href.replace(/^http/, "ws");
  const { transport, status, isLate } = await dial({ url }, waitMs);
  if (transport) return { url, transport };
  if (isLate || BUSY.includes(status ?? 0)) return "busy";
  const cause =
    status === 401 || status === 403
      ? "refused the token. Give it as ?token=… in --provider-url"
      : `${status ? `answered ${status}` : "cannot be reached"}. Check that it runs, and its address in --provider-url`;
  throw new OrielError("provider_failed", `Browserless at ${address.host} ${cause}.`);
};
