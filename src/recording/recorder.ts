import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SessionContext } from "../dispatch/command.ts";
import { within } from "../protocol/deadline.ts";
import { OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import { WORKFLOW_NAME, workflowsFolder } from "../workflow/location.ts";
import { recordings } from "./active.ts";
import { recordCommand } from "./commands.ts";
import { watchPerson } from "./person.ts";
import { Recording } from "./recording.ts";
import { writeWorkflow } from "./source.ts";

/** A tab under a dialog does not answer, and gets the calls when it can. */
const HOOK_WAIT_MS = 2000;

export async function startRecording(name: string, { session, caller, registry }: SessionContext): Promise<void> {
  if (!WORKFLOW_NAME.test(name))
    throw new OrielError("usage", `${quote(name, 80)} cannot name a workflow. Use letters, digits, - and _.`);
  const current = recordings.get(session.name)?.recording;
  if (current) throw new OrielError("conflict", `${current.name} is being recorded. \`oriel record stop\` saves it.`);
  const recording = new Recording(name, caller.cwd, registry, session.tabs.list());
  recordings.set(session.name, {
    recording,
    onCommand: (call, next) => recordCommand(recording, call, next),
    onTarget: (target) => watchPerson(recording, target),
  });
  await within(HOOK_WAIT_MS, Promise.all([...session.targets].map((target) => watchPerson(recording, target))));
}

export interface Saved {
  name: string;
  /** Null if nothing was recorded. */
  path: string | null;
  actions: number;
  secrets: string[];
  warnings: string[];
}

/** If the file cannot be written, the recording goes on. */
export async function stopRecording(sessionName: string, file: string | undefined, force: boolean): Promise<Saved> {
  const recording = recordings.get(sessionName)?.recording;
  if (!recording) throw new OrielError("usage", "nothing is being recorded. `oriel record start NAME` begins.");
  const { name, entries, cwd } = recording;
  const path = file ?? join(workflowsFolder(cwd), `${name}.ts`);
  if (entries.length > 0 && existsSync(path) && !force)
    throw new OrielError("conflict", `${path} exists. Name another file, or add --force. The recording goes on.`);
  recording.conclude();
  const { source, secrets } = writeWorkflow(name, entries, cwd);
  if (entries.length > 0) await Bun.write(path, source);
  recordings.delete(sessionName);
  await within(HOOK_WAIT_MS, Promise.allSettled(recording.cleanUps.map((cleanUp) => Promise.try(cleanUp))));
  const warnings = [...new Set(entries.flatMap(({ remark }) => remark ?? []))];
  return { name, path: entries.length > 0 ? path : null, actions: entries.length, secrets, warnings };
}
