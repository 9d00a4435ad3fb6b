import { fitText } from "../../dispatch/budget.ts";
import { didYouMean } from "../../dispatch/suggest.ts";
import type { Deadline } from "../../protocol/deadline.ts";
import { hasCode, OrielError } from "../../protocol/errors.ts";
import type { Params } from "../../protocol/messages.ts";
import { clip, quote } from "../../protocol/wording.ts";
import { act, type Report } from "../actions/action.ts";
import type { Page } from "../page.ts";
import type { Tab } from "../tab.ts";
import { type CallStatus, callsOf, type ToolCall } from "./calls.ts";
import { summarize, untrustedText } from "./catalog.ts";
import { misfit } from "./input.ts";
import { fillInSchemas } from "./schemas.ts";
import { type FramedTool, findTools } from "./tools.ts";

const FAILURE_LENGTH = 2000;

export interface CallReply extends Partial<Report> {
  untrusted: true;
  invocationId: string;
  tool: string;
  origin: string;
  frame: string;
  status: CallStatus;
  output?: unknown;
  /** A form that has been filled in, and that the call does not submit. */
  awaitsSubmit?: boolean;
}

export function toolNotFound(tab: Tab, name: string, frame?: string): OrielError {
  const suggestion = didYouMean(
    name,
    findTools(tab).flatMap((tool) => (tool.name === name ? [] : tool.name)),
  );
  const place = frame === undefined ? "the page" : `frame ${quote(frame, 80)}`;
  return new OrielError(
    "webmcp_tool_not_found",
    `${place} has no tool ${quote(name, 130)}.${suggestion} \`oriel webmcp list\` shows the page's tools.`,
  );
}

export function chooseTool(tab: Tab, name: string, frame?: string): FramedTool {
  const tools = findTools(tab, name, frame);
  if (!tools[0]) throw toolNotFound(tab, name, frame);
  if (tools.length === 1) return tools[0];
  const choices = tools.map(summarize).map((tool) => `--frame ${tool.frame} (${tool.origin})`);
  throw new OrielError(
    "webmcp_ambiguous_tool",
    `${tools.length} frames have a tool ${name}, so none was called. Choose one: ${choices.join(", ")}.`,
  );
}

/** Calls a tool as an action, so that the reply says what it changed, whatever the page's hints claim. */
export async function invoke(page: Page, tool: FramedTool, params: Params, isDetached: boolean): Promise<CallReply> {
  await fillInSchemas(page, [tool]);
  const problems = misfit(tool.inputSchema, params);
  if (problems) {
    const headline = `${tool.name} was not called; \`oriel webmcp list ${tool.name}\` has its schema, which says`;
    throw new OrielError(
      "webmcp_invalid_input",
      untrustedText(headline, clip(problems, FAILURE_LENGTH), tool.frame.url),
    );
  }
  const calls = callsOf(page.session);
  const call = calls.add(tool, summarize(tool));
  const perform = async (): Promise<void> => {
    await calls.start(call, params);
    // To wait for a submit would hold the tab against the command that makes it.
    if (!isDetached && !awaitsSubmit(call)) await answerOf(call, page.deadline);
  };
  try {
    const report = await act(page, (action) => action.send(perform), tool.frame);
    return replyOf(call, report);
  } catch (error) {
    if (hasCode(error, "cancelled")) void call.cancel();
    throw error;
  }
}

export async function answerOf(call: ToolCall, deadline: Deadline): Promise<void> {
  const { id, tool } = call;
  const cause = awaitsSubmit(call) ? "is waiting for its form to be submitted" : "is still running";
  deadline.explain(
    () =>
      new OrielError(
        "timeout",
        `${tool.name} ${cause} after ${deadline.ms} ms. \`oriel webmcp result ${id}\` waits on, and \`oriel webmcp cancel ${id}\` stops it.`,
        summaryOf(call),
      ),
  );
  await deadline.race(call.ended);
  deadline.explain(undefined);
}

function awaitsSubmit({ status, tool }: ToolCall): boolean {
  return status === "pending" && tool.backendNodeId !== undefined && !tool.annotations?.autosubmit;
}

export function summaryOf(call: ToolCall): CallReply {
  const { id, status, output, tool, origin, frame } = call;
  const waiting = awaitsSubmit(call) && { awaitsSubmit: true };
  return { untrusted: true, invocationId: id, tool: tool.name, origin, frame, status, output, ...waiting };
}

/** Throws for a call that has ended without an answer. */
export function replyOf(call: ToolCall, report?: Report): CallReply {
  const reply = { ...summaryOf(call), ...report };
  const { tool, status, origin } = reply;
  if (status === "pending" || status === "completed") return reply;
  const fromPage = [clip(call.failure ?? "", FAILURE_LENGTH), ...reportLines(reply)].filter(Boolean).join("\n");
  const headline = {
    failed: `${tool} failed`,
    canceled: `${tool} was cancelled, and may have done part of its work`,
    context_changed: `the document went away before ${tool} answered, so it may or may not have done its work. Look before repeating it`,
  }[status];
  throw new OrielError(
    status === "context_changed" ? "webmcp_context_changed" : "webmcp_tool_failed",
    fromPage ? untrustedText(headline, fromPage, origin) : `${headline}.`,
    reply,
  );
}

/** Cuts the answer to the budget itself, so that the end marker stays. */
export function callText(reply: CallReply, budget: number): string {
  const { invocationId: id, tool, status, output, origin } = reply;
  const next = `\`oriel webmcp result ${id}\` waits for its answer`;
  let headline = `${id} ${tool} ${status}`;
  if (reply.awaitsSubmit) headline = `${id} ${tool} filled in its form, which is not submitted. After that, ${next}`;
  else if (status === "pending") headline = `${id} ${tool} is running; ${next}`;
  const answer = typeof output === "string" ? output : JSON.stringify(output);
  const fromPage = [...(output === undefined ? [] : [fitText(answer, budget)]), ...reportLines(reply)];
  return fromPage.length > 0 ? untrustedText(headline, fromPage.join("\n"), origin) : headline;
}

function reportLines({ events = [], changes = [] }: CallReply): string[] {
  return [...events.map(({ text }) => text), ...changes];
}
