import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { describeApplied } from "../browser/state/feature.ts";
import { restoreName } from "../browser/state/named.ts";
import { trailOf } from "../browser/state/trail.ts";
import { applyState, captureState } from "../browser/state/transfer.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { didYouMean } from "../dispatch/suggest.ts";
import { OrielError } from "../protocol/errors.ts";
import { count, quote } from "../protocol/wording.ts";
import { SavedSession } from "../store/saved-session.ts";
import { namedStatePath, namedStates, readStateFile, writeStateFile } from "../store/state-file.ts";

function holdsLogins(path: string): boolean {
  try {
    const { cookies, origins } = readStateFile(path);
    return cookies.length + origins.length > 0;
  } catch {
    return false;
  }
}

const save = defineCommand({
  name: "state save",
  summary: "Write the session's cookies, localStorage and IndexedDB to a file that Playwright also reads",
  details: "It covers every origin that the session has been to. The file holds real logins, so keep it out of git.",
  examples: ["state save auth.json"],
  input: z.object({ path: positional(z.string().min(1), "The file to write", { path: "write" }) }),
  effect: "acts",
  scope: "session",
  timeout: "load",
  async run({ path }, { session, deadline, globals }) {
    const { state, skipped } = await captureState(session);
    const isUnused = state.cookies.length + trailOf(session).sites.size === 0;
    if (isUnused && !globals.force && holdsLogins(path))
      throw new OrielError(
        "conflict",
        `session ${session.name} has been to no site, and saving it would empty ${path}. Name the session that logged in with --session, or add --force.`,
      );
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeStateFile(path, state, () => !deadline.signal.aborted);
    return { path, cookies: state.cookies.length, origins: state.origins.length, skipped };
  },
  text: ({ path, cookies, origins, skipped }) =>
    [
      `saved ${describeApplied({ cookies, origins, expired: 0 })} to ${path}`,
      ...skipped.map((what) => `not saved: ${what}`),
    ].join("\n"),
});

const load = defineCommand({
  name: "state load",
  summary: "Add the cookies and storage in a state file to the session",
  details: "The file is Oriel's or Playwright's. Pages that are open see the change once they reload.",
  examples: ["state load auth.json"],
  input: z.object({ path: positional(z.string().min(1), "The file to read", { path: "read" }) }),
  effect: "acts",
  scope: "session",
  timeout: "load",
  async run({ path }, { session }) {
    const applied = await applyState(session, readStateFile(path));
    if (applied.failures.length === 0) return { path, ...applied };
    const message = `loaded ${describeApplied(applied)} from ${path}, but not:\n${applied.failures.join("\n")}`;
    throw new OrielError("storage_refused", message, { path, ...applied });
  },
  text: (data) => `loaded ${describeApplied(data)} from ${data.path}`,
});

const list = defineCommand({
  name: "state list",
  summary: "List the states that --restore keeps",
  examples: ["state list"],
  input: z.object({}),
  effect: "reads",
  scope: "daemon",
  run: () => ({ states: namedStates() }),
  text: ({ states }) =>
    states
      .map(({ name, bytes, savedAt }) => `${name}: ${count(bytes, "byte")}, saved ${savedAt.slice(0, 16)}Z`)
      .join("\n") || "no saved states. `--restore=NAME` keeps one.",
});

const remove = defineCommand({
  name: "state delete",
  summary: "Delete a state that --restore keeps",
  examples: ["state delete work"],
  input: z.object({ name: positional(z.string().min(1), "Its name") }),
  effect: "acts",
  scope: "daemon",
  async run({ name }, { host }) {
    const path = namedStatePath(name);
    const sessions = [...host.sessions.list(), ...(await SavedSession.records())];
    const user = sessions.find((session) => restoreName(session) === name);
    if (user)
      throw new OrielError(
        "conflict",
        `session ${user.name} keeps ${quote(name)} saved, and would write it again. Close that session first.`,
      );
    if (!existsSync(path)) {
      const suggestion = didYouMean(
        name,
        namedStates().map((state) => state.name),
      );
      throw new OrielError(
        "not_found",
        `there is no saved state ${quote(name, 80)}.${suggestion} \`oriel state list\` lists them.`,
      );
    }
    await rm(path);
    return { name, path };
  },
  text: ({ name }) => `deleted state ${quote(name)}`,
});

export const stateCommands = [save, load, list, remove];
