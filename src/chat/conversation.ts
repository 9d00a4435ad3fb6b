import { type ModelMessage, streamText, type ToolResultPart, tool } from "ai";
import { z } from "zod";
import { fitText } from "../dispatch/budget.ts";
import { type FencedClient, replyText } from "../policy/client.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { failedOutcome, type Outcome } from "../protocol/messages.ts";
import { count, quote } from "../protocol/wording.ts";
import { bounded, HISTORY_LENGTH } from "./history.ts";
import { type Endpoint, modelFailure } from "./model.ts";
import type { Terminal } from "./terminal.ts";

const SILENCE_MS = 300_000;
const MOST_CALLS_A_STEP = 10;
/** Reasons for which a model stops of its own accord. With any other, the answer was cut. */
const WHOLE_ANSWER = ["stop", "tool-calls"];

const commandInput = z.object({ command: z.string().describe("One command, quoted as in a shell: click @e4") });
// It has no `execute`: commands run in order, and only once the whole answer has come.
const tools = { oriel: tool({ description: "Run one Oriel command. There is no shell.", inputSchema: commandInput }) };

export interface Turn {
  text: string;
  commands: { command: string; success: boolean }[];
}

interface Step {
  text: string;
  calls: { toolCallId: string; toolName: string; input: unknown }[];
  messages: ModelMessage[];
}

export interface Parties {
  endpoint: Endpoint;
  client: FencedClient;
  terminal: Terminal;
  instructions: string;
  maxSteps: number;
}

export class Conversation {
  private history: ModelMessage[] = [];

  constructor(private readonly parties: Parties) {}

  /** Lets the model work on a message until it answers in words. */
  async send(message: string, signal: AbortSignal): Promise<Turn> {
    const { terminal, maxSteps } = this.parties;
    if (message.length > HISTORY_LENGTH / 2)
      throw new OrielError("too_large", `a message may have ${count(HISTORY_LENGTH / 2, "character")} at most.`);
    const turn: Turn = { text: "", commands: [] };
    this.history.push({ role: "user", content: message });
    for (let step = 0; step < maxSteps; step++) {
      this.history = bounded(this.history);
      const { text, calls, messages } = await this.ask(signal);
      this.history.push(...messages);
      if (calls.length === 0) {
        terminal.answer(text);
        return { ...turn, text };
      }
      this.history.push({ role: "tool", content: await this.runAll(calls, turn, signal) });
      signal.throwIfAborted();
    }
    throw new OrielError(
      "step_limit",
      `the model had not finished after ${count(maxSteps, "step")}. Allow more with --max-steps.`,
      turn,
    );
  }

  private async ask(signal: AbortSignal): Promise<Step> {
    const { endpoint, instructions, terminal } = this.parties;
    const silence = new AbortController();
    const watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
    try {
      const result = streamText({
        model: endpoint.model,
        maxOutputTokens: endpoint.maxOutputTokens,
        instructions,
        messages: this.history,
        tools,
        abortSignal: AbortSignal.any([signal, silence.signal]),
        onError: ignore,
      });
      for await (const part of result.stream) {
        watchdog.refresh();
        if (part.type === "text-delta") terminal.stream(part.text);
        if (part.type === "error") throw part.error;
        if (part.type === "abort") throw new Error(`nothing came for ${SILENCE_MS / 1000} s`);
      }
      const { text, toolCalls, finishReason, rawFinishReason, response } = await result.finalStep;
      if (!WHOLE_ANSWER.includes(finishReason)) throw new Error(rawFinishReason ?? "the stream ended early");
      return { text, calls: toolCalls, messages: response.messages.filter(({ role }) => role === "assistant") };
    } catch (error) {
      throw signal.aborted ? signal.reason : modelFailure(error, endpoint);
    } finally {
      clearTimeout(watchdog);
    }
  }

  /** Every call gets a result, or the history could not be sent again. Those after a failure are not run. */
  private async runAll(calls: Step["calls"], turn: Turn, signal: AbortSignal): Promise<ToolResultPart[]> {
    const results: ToolResultPart[] = [];
    const budget = HISTORY_LENGTH / 2 / Math.min(calls.length, MOST_CALLS_A_STEP);
    let skipped: string | undefined;
    for (const [index, { toolCallId, toolName, input }] of calls.entries()) {
      if (index === MOST_CALLS_A_STEP) skipped ??= `a step runs ${MOST_CALLS_A_STEP} commands at most`;
      const line = toolName === "oriel" ? commandInput.safeParse(input).data?.command : undefined;
      const outcome = skipped ? refusal(`not run, as ${skipped}.`) : await this.run(line, signal);
      if (!skipped && line !== undefined) turn.commands.push({ command: line, success: !outcome.error });
      if (outcome.error) skipped ??= "an earlier command failed";
      const value = fitText(replyText(outcome), budget);
      const output = { type: outcome.error ? "error-text" : "text", value } as const;
      results.push({ type: "tool-result", toolCallId, toolName, output });
    }
    return results;
  }

  private async run(line: string | undefined, signal: AbortSignal): Promise<Outcome> {
    const { client, terminal } = this.parties;
    if (line === undefined) return refusal('call the tool oriel with {"command": "…"}.');
    terminal.command(line);
    let outcome = await client.run({ line }, signal, "ask");
    if (outcome.error?.code === "needs_approval") {
      const question = `The model wants to ${outcome.error.message}: ${quote(line, 500)}`;
      outcome = (await terminal.confirm(question, signal).catch(ignore))
        ? await client.run({ line }, signal, "given")
        : failedOutcome(new OrielError("forbidden", "the user did not allow this. Do not try it another way."));
    }
    terminal.reply(replyText(outcome), outcome.error !== undefined);
    return outcome;
  }
}

function refusal(message: string): Outcome {
  return failedOutcome(new OrielError("usage", message));
}
