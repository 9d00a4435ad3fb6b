import { KnownDevices } from "puppeteer-core/internal/common/Device.js";
import { didYouMean } from "../dispatch/suggest.ts";
import { OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import { DEFAULT_VIEWPORT, type Emulated } from "./emulation.ts";

const DESKTOP = "Desktop";
const TURNED = " landscape";

/** A device's settings. Case, spaces and dashes in its name do not matter. */
export function settingsOfDevice(written: string): Emulated {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_()-]/g, "");
  if (plain(written) === plain(DESKTOP)) return { viewport: DEFAULT_VIEWPORT, device: undefined };
  const found = Object.entries(KnownDevices).find(([name]) => plain(name) === plain(written));
  if (!found) {
    const names = [DESKTOP, ...Object.keys(KnownDevices).filter((name) => !name.endsWith(TURNED))];
    throw new OrielError(
      "usage",
      `there is no device ${quote(written, 80)}.${didYouMean(written, names)} Each of these may end in "${TURNED.trim()}": ${names.slice(1).join(", ")}. ${DESKTOP} is the default.`,
    );
  }
  const [name, { userAgent, viewport }] = found;
  const { width, height, deviceScaleFactor: scale = 1, isMobile: mobile = false, hasTouch: touch = false } = viewport;
  return { viewport: { width, height, scale, mobile }, device: { name, userAgent, touch } };
}
