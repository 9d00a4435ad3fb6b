import { split } from "shlex";
import { z } from "zod";
import { parseArgv } from "../dispatch/argv.ts";
import { type DaemonContext, defineCommand, type Invocation } from "../dispatch/command.ts";
import { positional, toggle } from "../dispatch/fields.ts";
import { readStdin } from "../dispatch/stdin.ts";
import { validate } from "../dispatch/validate.ts";
import { type ErrorCode, messageOf, OrielError } from "../protocol/errors.ts";
import { dataWithNotes } from "../protocol/messages.ts";

const MOST_STEPS = 10_000;

const steps = z.array(z.union([z.string(), z.array(z.coerce.string())])).max(MOST_STEPS);

interface StepResult {
  /** Only the name: the arguments may hold a password. */
  command: string;
  success: boolean;
  data: object | null;
  error: string | null;
  code?: ErrorCode;
  text: string;
}

function readSteps(json: string): z.output<typeof steps> {
  try {
    return steps.parse(JSON.parse(json.trim()));
  } catch {
    throw new OrielError(
      "usage",
      `standard input is not a JSON array of up to ${MOST_STEPS} commands, such as [["open", "example.com"], ["snapshot"]].`,
    );
  }
}

/** Every step is read before any runs, so that a misspelt one leaves nothing half done. */
function parseStep(step: string | string[], index: number, { registry, given, caller }: DaemonContext): Invocation {
  try {
    const words = typeof step === "string" ? split(step) : step;
    if (words.length === 0) throw new OrielError("usage", "it is empty.");
    const { command, input, globals } = parseArgv(words[0] === "oriel" ? words.slice(1) : words, registry);
    if (command.name === "batch") throw new OrielError("usage", "a batch cannot hold another.");
    const invocation = { command, input, globals: { ...given, ...globals } };
    validate(invocation, caller);
    return invocation;
  } catch (error) {
    throw new OrielError(
      error instanceof OrielError ? error.code : "usage",
      `step ${index + 1}: ${messageOf(error)}\nNothing was run.`,
    );
  }
}

function transcript({ results }: { results: StepResult[] }): string {
  return results.map(({ text }, index) => `${index + 1}. ${text}`).join("\n");
}

const batch = defineCommand({
  name: "batch",
  summary: "Run several commands in one call",
  details:
    "Each step is split into words as a shell would, but nothing is expanded, and `;` and `&&` are text. Global flags hold for every step, and the timeout counts for each.",
  examples: ["batch 'fill @e1 Ada' 'check @e2' 'click @e3'", "batch --bail 'open localhost:3000' 'get title'"],
  input: z.object({
    commands: positional(
      steps.optional(),
      "The steps. With none, a JSON array of argv arrays is read from standard input",
      { hint: "CMD" },
    ),
    bail: toggle("Stop at the first step that fails"),
  }),
  effect: "acts",
  scope: "daemon",
  timeout: "none",
  foldsItself: true,
  async run({ commands, bail }, context) {
    const { host, caller, notes, deadline } = context;
    const invocations = (commands ?? readSteps(readStdin(caller, "a JSON array of commands"))).map((step, index) =>
      parseStep(step, index, context),
    );
    const results: StepResult[] = [];
    for (const invocation of invocations) {
      deadline.signal.throwIfAborted();
      const outcome = await host.execute(invocation, { ...caller, stdin: undefined });
      const { error, text } = outcome;
      notes.push(...(outcome.notes ?? []));
      results.push({
        command: invocation.command.name,
        success: !error,
        data: dataWithNotes(outcome),
        error: error?.message ?? null,
        code: error?.code,
        text,
      });
      if (error && bail) break;
    }
    const failed = results.flatMap(({ success }, index) => (success ? [] : index + 1));
    if (failed.length === 0) return { results };
    const skipped = results.length < invocations.length ? ", and the rest were not run" : "";
    throw new OrielError(
      "step_failed",
      `step ${failed.slice(0, 20).join(", ")} of ${invocations.length} failed${skipped}.\n${transcript({ results })}`,
      { results },
    );
  },
  text: transcript,
});

export const batchCommands = [batch];
