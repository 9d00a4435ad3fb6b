import type { Tab } from "../browser/tab.ts";
import { inBoundaries, newBoundary } from "../protocol/boundaries.ts";
import { hasCode, OrielError } from "../protocol/errors.ts";
import { failedOutcome, type Outcome, type Params } from "../protocol/messages.ts";
import { budgetOf, fitText, mapStrings } from "./budget.ts";
import type { Caller, Command, Invocation, LocalContext, TabContext } from "./command.ts";
import type { Registry } from "./registry.ts";
import { validate } from "./validate.ts";

/** A command on its way through the stages, each of which adds to its context. */
export interface Call extends LocalContext, Partial<Omit<TabContext, keyof LocalContext>> {
  command: Command;
  input: Params;
  tab?: Tab;
}

export type Stage = (call: Call, next: () => Promise<object>) => Promise<object>;

/** The one path of every command: validate, the stages, run, then render, mask and budget. It never throws. */
export class Pipeline {
  constructor(
    private readonly registry: Registry,
    private readonly stages: Stage[],
  ) {}

  async execute(invocation: Invocation, caller: Caller): Promise<Outcome> {
    let call: Call | undefined;
    try {
      call = {
        ...validate(invocation, caller),
        command: invocation.command,
        caller,
        registry: this.registry,
      };
      const scope = call.command.scopeFor?.(call.input);
      if (scope) call.command = { ...call.command, scope };
      const data = await this.runFrom(0, call);
      return bounded(call, finish(call, { data, text: call.command.text(data, call.input, call.globals) }));
    } catch (thrown) {
      const error = OrielError.from(thrown);
      if (hasCode(error, "internal", "browser_error")) console.error(invocation.command.name, thrown);
      return call ? bounded(call, finish(call, failedOutcome(error))) : failedOutcome(error);
    }
  }

  private async runFrom(index: number, call: Call): Promise<object> {
    const stage = this.stages[index];
    return stage ? stage(call, () => this.runFrom(index + 1, call)) : call.command.run(call.input, call);
  }
}

function finish({ command, globals, notes, session }: Call, raw: Outcome): Outcome {
  const secrets = globals.reveal || session?.secrets.isEmpty ? undefined : session?.secrets;
  const mask = <Value>(value: Value): Value => (secrets ? mapStrings(value, (text) => secrets.mask(text)) : value);
  let { data, text, error } = command.unmasked && !raw.error ? raw : mask(raw);

  if (error || !command.foldsItself) {
    const budget = budgetOf(globals);
    text = fitText(text, budget);
    if (globals.maxOutput) data = mapStrings(data, (value) => fitText(value, budget));
  }
  return { data, text: text.toWellFormed(), error, notes: notes.length > 0 ? mask(notes) : undefined };
}

/** Any part of a reply from a session may quote a page, errors and notes too, so all of it is set apart. */
function bounded({ globals, session, tab, sourceUrl }: Call, outcome: Outcome): Outcome {
  if (!globals.contentBoundaries || !(session || sourceUrl)) return outcome;
  const boundary = newBoundary(sourceUrl ?? tab?.url);
  const { data, text, error, notes } = outcome;
  return {
    data: { ...data, _boundary: boundary },
    text: text && inBoundaries(text, boundary),
    error,
    notes: notes && [inBoundaries(notes.join("\n"), boundary)],
  };
}
