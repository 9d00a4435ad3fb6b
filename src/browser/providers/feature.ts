import { OrielError } from "../../protocol/errors.ts";
import type { Feature } from "../feature.ts";

const OTHER_BROWSER_FLAGS = ["cdp", "profile", "extension"] as const;

/** Leases each session's browser from the grid that `--provider` names. */
export const providers: Feature = {
  leaseBrowser(launch, _, env) {
    const { provider, providerUrl } = launch;
    if (!provider) return undefined;
    const other = OTHER_BROWSER_FLAGS.find((key) => launch[key] !== undefined);
    if (other)
      throw new OrielError("usage", `--provider takes no --${other}. The grid's address goes in --provider-url.`);
    return import("./grids.ts").then(({ leaseFrom }) => leaseFrom(provider, providerUrl, env));
  },
};
