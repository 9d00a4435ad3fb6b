import type { Host } from "../dispatch/command.ts";
import type { Stage } from "../dispatch/pipeline.ts";
import { enterSession, enterTab, nameSession, withDeadline } from "./context.ts";

/** What happens between validating a command and running it, outermost first. */
export function stagesFor(host: Host): Stage[] {
  return [nameSession(host), enterSession(host), enterTab, withDeadline];
}
