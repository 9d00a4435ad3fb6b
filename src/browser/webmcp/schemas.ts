import source from "page-script:webmcp";
import { type Page, unlessGone } from "../page.ts";
import { pageScript } from "../scripts.ts";
import type { FramedTool } from "./tools.ts";

const script = pageScript<typeof import("../../injected/webmcp.ts")>("webmcp", source);

/** Chrome 156 announces a tool without its schema if that has Latin-1 letters, such as é. The document still has it. */
export async function fillInSchemas(page: Page, tools: FramedTool[]): Promise<void> {
  const bare = tools.filter(({ inputSchema }) => inputSchema === undefined);
  for (const [frame, own] of Map.groupBy(bare, (tool) => tool.frame)) {
    const schemas = new Map(await page.callIn(frame, script, "schemas").catch(unlessGone));
    for (const tool of own) tool.inputSchema = schemas.get(tool.name);
  }
}
