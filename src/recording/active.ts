import type { Feature } from "../browser/feature.ts";
import type { Stage } from "../dispatch/pipeline.ts";
import type { Recording } from "./recording.ts";

/** The recorder's own code, which is loaded by `record start`. */
type Recorder = typeof import("./recorder.ts");

/** By session name, so that a recording outlasts its browser. */
export const recordings = new Map<string, { recording: Recording; recorder: Recorder }>();

export const recordActions: Stage = (call, next) => {
  const active = recordings.get(call.sessionName ?? "");
  return active ? active.recorder.recordCommand(active.recording, call, next) : next();
};

export const recordPeople: Feature = {
  targetAttached(target) {
    const active = recordings.get(target.session.name);
    return active?.recorder.watchPerson(active.recording, target);
  },
};
