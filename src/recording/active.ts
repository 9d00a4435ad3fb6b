import type { Feature } from "../browser/feature.ts";
import type { Stage } from "../dispatch/pipeline.ts";
import type { Recording } from "./recording.ts";

/** The recorder's own code is loaded only by `record start`, which puts these here. */
interface Active {
  recording: Recording;
  onCommand: Stage;
  onTarget: NonNullable<Feature["targetAttached"]>;
}

/** By session name, so that a recording outlasts its browser. */
export const recordings = new Map<string, Active>();

export const recordActions: Stage = (call, next) => {
  const active = recordings.get(call.sessionName ?? "");
  return active ? active.onCommand(call, next) : next();
};

export const recordPeople: Feature = {
  targetAttached: (target) => recordings.get(target.session.name)?.onTarget(target),
};
