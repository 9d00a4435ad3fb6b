import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { HarRecording } from "../browser/network/har.ts";
import { logOf } from "../browser/network/log.ts";
import { maskerFor } from "../browser/network/masking.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { count } from "../protocol/wording.ts";
import { writePrivately } from "../store/files.ts";

const start = defineCommand({
  name: "network har start",
  summary: "Start recording the session's requests for a HAR file",
  examples: ["network har start"],
  input: z.object({}),
  effect: "acts",
  scope: "session",
  run(_, { session }) {
    const log = logOf(session);
    if (log.recording) {
      throw new OrielError(
        "conflict",
        `a recording is already running, with ${count(log.recording.size, "request")}. \`oriel network har stop PATH\` saves it.`,
      );
    }
    log.recording = new HarRecording();
    return { recording: true };
  },
  text: () => "recording requests (oriel network har stop PATH saves them)",
});

const stop = defineCommand({
  name: "network har stop",
  summary: "Save the recorded requests as HAR 1.2, with text bodies",
  details: "Credentials are masked unless `--reveal` is given. If the file cannot be written, the recording goes on.",
  examples: ["network har stop checkout.har"],
  input: z.object({ path: positional(z.string().min(1), "The file to write", { path: "write" }) }),
  effect: "acts",
  scope: "session",
  timeout: "load",
  async run({ path }, { session, globals }) {
    const log = logOf(session);
    const { recording } = log;
    if (!recording) throw new OrielError("not_found", "nothing is being recorded. `oriel network har start` begins.");
    const { har, entries, missingBodies } = await recording.toHar(maskerFor(session, globals.reveal, recording));
    await mkdir(dirname(path), { recursive: true });
    await writePrivately(path, JSON.stringify(har, null, 1));
    log.recording = undefined;
    recording.release();
    return { path, entries, missingBodies, leftOut: recording.leftOut };
  },
  text: ({ path, entries, missingBodies, leftOut }) =>
    [
      `saved ${count(entries, "request")} to ${path}`,
      missingBodies > 0 && `${count(missingBodies, "text body", "text bodies")} could not be had`,
      leftOut > 0 && `${count(leftOut, "later request")} did not fit the recording's limits`,
    ]
      .filter(Boolean)
      .join("; "),
});

export const harCommands = [start, stop];
