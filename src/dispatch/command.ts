import type { z } from "zod";
import type { Page } from "../browser/page.ts";
import type { Session } from "../browser/session.ts";
import type { Sessions } from "../browser/sessions.ts";
import type { Fence } from "../policy/fence.ts";
import type { Deadline } from "../protocol/deadline.ts";
import type { Environment, Outcome, Params } from "../protocol/messages.ts";
import type { Globals } from "./globals.ts";
import type { Registry } from "./registry.ts";

/** Who is asking. */
export interface Caller {
  cwd: string;
  /** The caller's ORIEL_* variables. */
  env: Environment;
  stdin?: string;
  signal?: AbortSignal;
  /** Prints a note at once, while the command is still running. Only the CLI and workflows can. */
  tell?(text: string): void;
  /** Set when a model is asking. */
  fence?: Fence;
}

/** A command and its parameters, not yet validated. */
export interface Invocation {
  command: Command;
  input: Params;
  globals: Params;
}

/** What the daemon offers to commands. */
export interface Host {
  sessions: Sessions;
  startedAt: number;
  /** Re-enters the pipeline. */
  execute(invocation: Invocation, caller: Caller): Promise<Outcome>;
  stop(reason: string): Promise<void>;
}

export interface LocalContext {
  caller: Caller;
  /** Flags, with the caller's variables filling the gaps. */
  globals: Globals;
  /** Only the global flags that the command itself was given. */
  given: Globals;
  registry: Registry;
  /** Lines that the reply should add, such as "started session". */
  notes: string[];
  /** Set by a command whose text comes from another address than its tab's. */
  sourceUrl?: string;
}

export interface DaemonContext extends LocalContext {
  host: Host;
  deadline: Deadline;
  sessionName: string;
}

export interface SessionContext extends DaemonContext {
  session: Session;
}

export interface TabContext extends SessionContext {
  page: Page;
}

interface Contexts {
  /** Runs in the caller's own process. */
  local: LocalContext;
  /** Runs in the daemon, and starts no browser. */
  daemon: DaemonContext;
  session: SessionContext;
  tab: TabContext;
}

export type Scope = keyof Contexts;

export const DEFAULT_TIMEOUTS = { action: 10_000, load: 30_000, person: 600_000, none: Number.POSITIVE_INFINITY };

interface Declaration<Input extends z.ZodObject, Data extends object, In extends Scope> {
  /** One or more words: "click", "diff screenshot". */
  name: string;
  aliases?: string[];
  summary: string;
  /** More for `help COMMAND` and the reference page. */
  details?: string;
  /** Command lines, without "oriel". A test parses each. */
  examples: string[];
  input: Input;
  /** "acts" if it can change the page, the session or a file. */
  effect: "reads" | "acts";
  /** What it needs. Default: "tab". */
  scope?: In;
  /** For a command that needs more than its `scope` with some inputs. */
  scopeFor?(input: z.output<Input>): Scope;
  /** Default: "action". */
  timeout?: keyof typeof DEFAULT_TIMEOUTS;
  /** In the tab's queue: "hold" it while running (the default), wait for its "turn" only, or "skip" it. */
  queue?: "hold" | "turn" | "skip";
  /** `--tab NAME` makes the tab if it is new. */
  makesTab?: boolean;
  /** Works while a dialog is open or the tab has crashed. */
  worksWhenBlocked?: boolean;
  /** Its data holds real values, with no secret masked. */
  unmasked?: boolean;
  /** Keeps to the text budget by itself, cutting on its own structure. */
  foldsItself?: boolean;
  /** Names the arguments, where their order alone does not. */
  assign?(words: string[], flags: Params): Params;
  /** The answer when no daemon is running. Such a command never starts one. */
  withoutDaemon?(): NoInfer<Data> | Promise<NoInfer<Data>>;
  run(input: z.output<Input>, context: Contexts[In]): Data | Promise<Data>;
  text(data: Data, input: z.output<Input>, globals: Globals): string;
}

export interface Command extends Declaration<z.ZodObject, object, Scope> {
  scope: Scope;
}

export function defineCommand<Input extends z.ZodObject, Data extends object, In extends Scope = "tab">(
  declaration: Declaration<Input, Data, In>,
): Command {
  return { scope: "tab", ...declaration } as Command;
}
