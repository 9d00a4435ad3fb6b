import { emulation } from "../browser/emulation.ts";
import type { Feature } from "../browser/feature.ts";
import { heldSessions } from "./holds.ts";

/** Everything that hooks into sessions and their targets, in the order it is applied. */
export const features: Feature[] = [heldSessions, emulation];
