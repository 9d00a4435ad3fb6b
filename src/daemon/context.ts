import { holdAwake } from "../browser/freezing.ts";
import { Page } from "../browser/page.ts";
import { keeperOf } from "../browser/state/keeper.ts";
import type { Tab } from "../browser/tab.ts";
import { DEFAULT_TIMEOUTS, type Host } from "../dispatch/command.ts";
import type { Call, Stage } from "../dispatch/pipeline.ts";
import { Deadline } from "../protocol/deadline.ts";
import { OrielError } from "../protocol/errors.ts";
import { defaultSessionName } from "./project.ts";

// The stages that build a command's context: its session, its tab and its deadline.

export function nameSession(host: Host): Stage {
  return (call, next) => {
    if (call.command.scope === "local" && call.command.effect === "acts") {
      throw new OrielError(
        "usage",
        `${call.command.name} runs only from the command line: \`oriel ${call.command.name}\`.`,
      );
    }
    call.host = host;
    call.sessionName = call.globals.session ?? defaultSessionName(call.caller.cwd);
    return next();
  };
}

export function enterSession(host: Host): Stage {
  return async (call, next) => {
    const { command, sessionName, globals, notes } = call;
    if (sessionName === undefined || (command.scope !== "session" && command.scope !== "tab")) return next();
    const session = await host.sessions.use(sessionName, globals, {
      caller: call.caller,
      given: call.given,
      leavesPage: command.name === "open",
    });
    call.session = session;
    const letSleep = holdAwake(session);
    try {
      return await next();
    } finally {
      letSleep();
      await keeperOf(session).beforeReply();
      notes.push(...session.takeNotes());
    }
  };
}

export const enterTab: Stage = async (call, next) => {
  const { command, session, globals, notes } = call;
  if (!session || command.scope !== "tab") return next();
  // A workflow names its pages, and would otherwise pay for a second renderer on every run.
  if (command.makesTab && globals.tab && session.flags.ephemeral) session.tabs.labelUnused(globals.tab);
  const tab = await session.tabFor(globals.tab, { create: command.makesTab });
  call.tab = tab;
  if (command.queue === "skip") return next();
  const leaveQueue = await tab.queue.enter();
  if (command.queue === "turn") leaveQueue();
  try {
    return await next();
  } finally {
    notes.push(...tab.takeEvents().map(({ text }) => text));
    leaveQueue();
  }
};

export const withDeadline: Stage = async (call, next) => {
  const deadline = new Deadline(timeoutOf(call), call.caller.signal);
  call.deadline = deadline;
  try {
    deadline.signal.throwIfAborted();
    if (call.tab) call.page = pageFor(call, call.tab, deadline);
    return await deadline.race(next());
  } finally {
    deadline.dispose();
  }
};

function pageFor({ command, globals, given }: Call, tab: Tab, deadline: Deadline): Page {
  if (!command.worksWhenBlocked) tab.blocked.throwIfAborted();
  return new Page(tab, deadline, { ...globals, patient: given.timeout !== undefined });
}

function timeoutOf({ command: { timeout = "action" }, given, globals }: Call): number {
  if (timeout === "none") return DEFAULT_TIMEOUTS.none;
  return (timeout === "person" ? given.timeout : globals.timeout) ?? DEFAULT_TIMEOUTS[timeout];
}
