import { withHeaders } from "../browser/network/headers.ts";
import { announceTools } from "../browser/webmcp/catalog.ts";
import type { Host } from "../dispatch/command.ts";
import type { Stage } from "../dispatch/pipeline.ts";
import { recordActions } from "../recording/active.ts";
import { yieldToPerson } from "../window/hooks.ts";
import { mentionWalls } from "../window/walls.ts";
import { enterSession, enterTab, nameSession, withDeadline } from "./context.ts";
import { applyPolicy, fenceSession } from "./policy.ts";

/** What happens between validating a command and running it, outermost first. */
export function stagesFor(host: Host): Stage[] {
  return [
    applyPolicy(host),
    nameSession(host),
    enterSession(host),
    fenceSession,
    enterTab,
    yieldToPerson,
    announceTools,
    withDeadline,
    recordActions,
    mentionWalls,
    withHeaders,
  ];
}
