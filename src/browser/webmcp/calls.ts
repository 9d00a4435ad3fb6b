import type { Protocol } from "puppeteer-core";
import { ignore, OrielError } from "../../protocol/errors.ts";
import type { Params } from "../../protocol/messages.ts";
import { quote } from "../../protocol/wording.ts";
import { stateFor } from "../feature.ts";
import type { Session } from "../session.ts";
import type { Tab } from "../tab.ts";
import type { FramedTool, PageTool } from "./tools.ts";

const MOST_CALLS = 100;
/** A form that submits by navigating is answered from the next document, once that is parsed. */
const FORM_ANSWER_MS = 2000;

export type CallStatus = "pending" | "completed" | "failed" | "canceled" | "context_changed";

/** One call of a page's tool. */
export class ToolCall {
  status: CallStatus = "pending";
  output?: unknown;
  /** What the page threw. */
  failure?: string;
  chromeId?: string;
  private readonly ending = Promise.withResolvers<void>();

  constructor(
    readonly id: string,
    readonly tool: FramedTool,
    /** Where the tool was when it was called. */
    readonly origin: string,
    readonly frame: string,
  ) {}

  get ended(): Promise<void> {
    return this.ending.promise;
  }

  end(status: CallStatus, result: Pick<ToolCall, "output" | "failure"> = {}): void {
    if (this.status !== "pending") return;
    Object.assign(this, { status, ...result });
    this.ending.resolve();
  }

  async cancel(): Promise<void> {
    if (this.status !== "pending" || !this.chromeId) return;
    await this.tool.cdp.send("WebMCP.cancelInvocation", { invocationId: this.chromeId }).catch(ignore);
    this.end("canceled");
  }
}

/** A session's latest calls. */
class Calls {
  private readonly byId = new Map<string, ToolCall>();
  /** Answers that came in with the reply that names their call, and so before it was read. */
  private readonly early = new Map<string, Protocol.WebMCP.ToolRespondedEvent>();
  private started = 0;
  private starting = 0;

  add(tool: FramedTool, { origin, frame }: { origin: string; frame: string }): ToolCall {
    if (this.byId.size >= MOST_CALLS) {
      const oldest = [...this.byId.values()].find(({ status }) => status !== "pending");
      if (!oldest)
        throw new OrielError(
          "too_large",
          `${MOST_CALLS} calls are still running. End one with \`oriel webmcp cancel\`.`,
        );
      this.byId.delete(oldest.id);
    }
    const call = new ToolCall(`w${++this.started}`, tool, origin, frame);
    this.byId.set(call.id, call);
    return call;
  }

  async start(call: ToolCall, input: Params): Promise<void> {
    const { cdp, frameId, toolId, name } = call.tool;
    this.starting++;
    try {
      const which = toolId ? { toolId } : { toolName: name };
      call.chromeId = (await cdp.send("WebMCP.invokeTool", { frameId, ...which, input })).invocationId;
      const response = this.early.get(call.chromeId);
      if (response) this.respond(response);
    } catch (error) {
      call.end("failed", { failure: String(error) });
    } finally {
      if (--this.starting === 0) this.early.clear();
    }
  }

  get(id: string): ToolCall {
    const call = this.byId.get(id);
    if (call) return call;
    throw new OrielError(
      "webmcp_invocation_not_found",
      `this session has no call ${quote(id, 80)}. It keeps the last ${MOST_CALLS} that \`oriel webmcp invoke\` started.`,
    );
  }

  respond(response: Protocol.WebMCP.ToolRespondedEvent): void {
    const { invocationId, status, output, errorText, exception } = response;
    const call = [...this.byId.values()].find(({ chromeId }) => chromeId === invocationId);
    const thrown = exception && (exception.description ?? String(exception.value)).split("\n    at ")[0];
    if (!call && this.starting > 0) this.early.set(invocationId, response);
    const answer = fromJson(output) ?? null;
    // Many pages answer in MCP's own form, where a failure is a result.
    if ((answer as { isError?: unknown } | null)?.isError === true)
      call?.end("failed", { output: answer, failure: JSON.stringify(answer) });
    else if (status === "Completed") call?.end("completed", { output: answer });
    else call?.end(status === "Canceled" ? "canceled" : "failed", { failure: thrown || errorText });
  }

  /** Ends the calls whose documents have gone. */
  abandon(tab: Tab, isGone: (tool: PageTool) => boolean): void {
    for (const call of this.byId.values()) {
      if (call.status !== "pending" || call.tool.frame.tab !== tab || !isGone(call.tool)) continue;
      if (call.tool.backendNodeId === undefined) call.end("context_changed");
      else setTimeout(() => call.end("context_changed"), FORM_ANSWER_MS);
    }
  }
}

/** Chrome parses an answer that is JSON, but leaves it as text if it has Latin-1 letters such as é. */
function fromJson(output: unknown): unknown {
  try {
    return typeof output === "string" && /^[[{]/.test(output) ? JSON.parse(output) : output;
  } catch {
    return output;
  }
}

export const callsOf = stateFor((_: Session) => new Calls());
