import type { Protocol } from "puppeteer-core";
import { ignore } from "../protocol/errors.ts";
import type { Target } from "./feature.ts";
import { isDocument } from "./network/targets.ts";

/** Each system as a User-Agent names it, as `navigator.platform` does, and as client hints do. */
const SYSTEMS: [pattern: RegExp, platform: string, hinted: string][] = [
  [/iPhone/, "iPhone", "iOS"],
  [/iPad/, "iPad", "iOS"],
  [/Android/, "Linux armv81", "Android"],
  [/Windows/, "Win32", "Windows"],
  [/Macintosh/, "MacIntel", "macOS"],
  [/Linux/, "Linux x86_64", "Linux"],
];

/** The User-Agent with a platform and client hints that agree with it. An empty one ends the override. */
function userAgentOverride(userAgent = ""): Protocol.Emulation.SetUserAgentOverrideRequest {
  const [, platform, hinted = ""] = SYSTEMS.find(([pattern]) => pattern.test(userAgent)) ?? [];
  const [, fullVersion, version] = /Chrome\/((\d+)[\d.]*)/.exec(userAgent) ?? [];
  // Other browsers send no hints.
  if (!version) return { userAgent, platform };
  const userAgentMetadata = {
    brands: [{ brand: "Chromium", version }],
    fullVersionList: [{ brand: "Chromium", version: fullVersion ?? version }],
    platform: hinted,
    platformVersion: "",
    architecture: "",
    model: "",
    mobile: userAgent.includes("Mobile"),
  };
  return { userAgent, platform, userAgentMetadata };
}

export function sendUserAgent(target: Target, userAgent?: string): Promise<unknown> {
  const { cdp, type } = target;
  const override = userAgentOverride(userAgent);
  if (isDocument(target)) return cdp.send("Emulation.setUserAgentOverride", override);
  // A dedicated worker's `navigator` follows its page. Chrome has no way to tell that of the other kinds.
  const expression = userAgent
    ? `void Object.defineProperty(navigator, "userAgent", { value: ${JSON.stringify(userAgent)}, configurable: true })`
    : "delete navigator.userAgent";
  return Promise.all([
    cdp.send("Network.setUserAgentOverride", override),
    (type === "shared_worker" || type === "service_worker") &&
      cdp.send("Runtime.evaluate", { expression, silent: true }),
  ]).catch(ignore);
}
