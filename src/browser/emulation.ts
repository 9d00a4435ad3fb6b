import type { Feature } from "./feature.ts";

const DEFAULT_VIEWPORT = { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false };

export const emulation: Feature = {
  targetAttached({ cdp, type }) {
    return type === "page" ? cdp.send("Emulation.setDeviceMetricsOverride", DEFAULT_VIEWPORT) : undefined;
  },
};
