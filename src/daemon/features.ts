import { clipboardAccess } from "../browser/actions/clipboard.ts";
import { bridging } from "../browser/bridge.ts";
import { clock } from "../browser/checks/clock.ts";
import { consoleLog } from "../browser/checks/console-log.ts";
import { downloads } from "../browser/downloads.ts";
import { emulation } from "../browser/emulation.ts";
import type { Feature } from "../browser/feature.ts";
import { fileChoosers } from "../browser/file-choosers.ts";
import { freezing } from "../browser/freezing.ts";
import { conditions } from "../browser/network/conditions.ts";
import { fence } from "../browser/network/fence.ts";
import { fileRequests } from "../browser/network/file-requests.ts";
import { interception } from "../browser/network/interception.ts";
import { requestLog } from "../browser/network/log.ts";
import { proxy } from "../browser/network/proxy.ts";
import { windowGuard } from "../browser/network/window-guard.ts";
import { providers } from "../browser/providers/feature.ts";
import { keeping } from "../browser/state/feature.ts";
import { webmcp } from "../browser/webmcp/tools.ts";
import { recordPeople } from "../recording/active.ts";
import { shownTabs } from "../window/hooks.ts";
import { personalTabs } from "../window/personal.ts";
import { wallSigns } from "../window/walls.ts";
import { heldSessions } from "./holds.ts";

/** Everything that hooks into sessions and their targets, in the order it is applied. */
export const features: Feature[] = [
  interception,
  fence,
  fileRequests,
  windowGuard,
  proxy,
  conditions,
  requestLog,
  providers,
  heldSessions,
  recordPeople,
  emulation,
  consoleLog,
  clock,
  downloads,
  fileChoosers,
  clipboardAccess,
  webmcp,
  shownTabs,
  personalTabs,
  wallSigns,
  freezing,
  bridging,
  // Last, as it loads state on flags that no other feature has refused.
  keeping,
];
