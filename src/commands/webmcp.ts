import { z } from "zod";
import { callsOf } from "../browser/webmcp/calls.ts";
import { summarize, takeNews, toolLine, untrustedText } from "../browser/webmcp/catalog.ts";
import { readParams } from "../browser/webmcp/input.ts";
import * as tools from "../browser/webmcp/invoke.ts";
import { fillInSchemas } from "../browser/webmcp/schemas.ts";
import { findTools } from "../browser/webmcp/tools.ts";
import { budgetOf, fitText } from "../dispatch/budget.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { count } from "../protocol/wording.ts";

const frame = flag(z.string().min(1).optional(), "The frame, as the list names it: main, f1…", { hint: "ID" });
const id = positional(z.string().min(1), "The call, as invoke named it");

const list = defineCommand({
  name: "webmcp list",
  summary: "List the tools that the page offers through WebMCP, with their parameters",
  examples: ["webmcp list", "webmcp list add_to_cart --frame f1"],
  input: z.object({ tool: positional(z.string().min(1).optional(), "Only this tool"), frame }),
  effect: "reads",
  foldsItself: true,
  async run({ tool, frame }, { page }) {
    const { tab } = page;
    const found = findTools(tab, tool, frame);
    if (tool !== undefined && found.length === 0) throw tools.toolNotFound(tab, tool, frame);
    if (tool === undefined && frame === undefined) takeNews(tab);
    await fillInSchemas(page, found);
    return {
      untrusted: true,
      url: tab.url,
      tools: found.map((each) => ({
        ...summarize(each),
        frameId: each.frameId,
        kind: each.backendNodeId === undefined ? "script" : "form",
        inputSchema: each.inputSchema ?? null,
        annotations: each.annotations ?? {},
      })),
    };
  },
  text({ tools, url }, _, globals) {
    if (tools.length === 0) return "no WebMCP tools";
    const lines = tools.map((tool) => `${toolLine(tool)}\n  ${tool.kind} ${JSON.stringify(tool.inputSchema ?? {})}`);
    return untrustedText(count(tools.length, "WebMCP tool"), fitText(lines.join("\n"), budgetOf(globals)), url);
  },
});

const invoke = defineCommand({
  name: "webmcp invoke",
  summary: "Call one of the page's tools, and print its answer and what changed",
  details: "A form without `toolautosubmit` is filled in and left for a click on its submit button.",
  examples: [
    `webmcp invoke search --params '{"query": "kettle"}'`,
    "webmcp invoke import --params @order.json --frame f1 --detach",
  ],
  input: z.object({
    tool: positional(z.string().min(1), "The tool's name"),
    params: flag(
      z.union([z.record(z.string(), z.unknown()), z.string()]).default({}),
      "Its parameters: a JSON object, or @ and a file's path",
      { hint: "JSON|@FILE" },
    ),
    frame,
    detach: toggle("Reply with the call's id, and do not wait for its answer"),
  }),
  effect: "acts",
  timeout: "load",
  foldsItself: true,
  async run({ tool, params, frame, detach = false }, { page, caller }) {
    const input = await readParams(params, caller.cwd);
    return tools.invoke(page, tools.chooseTool(page.tab, tool, frame), input, detach);
  },
  text: (reply, _, globals) => tools.callText(reply, budgetOf(globals)),
});

const result = defineCommand({
  name: "webmcp result",
  summary: "Wait for the answer of a call that is still running",
  examples: ["webmcp result w1"],
  input: z.object({ id }),
  effect: "reads",
  scope: "session",
  timeout: "load",
  foldsItself: true,
  async run({ id }, { session, deadline }) {
    const call = callsOf(session).get(id);
    await tools.answerOf(call, deadline);
    return tools.replyOf(call);
  },
  text: (reply, _, globals) => tools.callText(reply, budgetOf(globals)),
});

const cancel = defineCommand({
  name: "webmcp cancel",
  summary: "Cancel a call that is still running",
  examples: ["webmcp cancel w1"],
  input: z.object({ id }),
  effect: "acts",
  scope: "session",
  async run({ id }, { session }) {
    const call = callsOf(session).get(id);
    await call.cancel();
    if (call.status === "canceled") return tools.summaryOf(call);
    throw new OrielError("no_effect", `${id} had already ended. \`oriel webmcp result ${id}\` says how.`);
  },
  text: ({ invocationId, tool }) => `cancelled ${invocationId} ${tool}; what it had already done stays done`,
});

export const webmcpCommands = [list, invoke, result, cancel];
