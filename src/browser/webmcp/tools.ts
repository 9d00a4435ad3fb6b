import type { Protocol } from "puppeteer-core";
import { OrielError } from "../../protocol/errors.ts";
import { type CDPSession, whenDetached } from "../cdp.ts";
import { type Feature, stateFor } from "../feature.ts";
import type { Frame } from "../frames.ts";
import type { Tab } from "../tab.ts";
import { callsOf } from "./calls.ts";

/** A tool that a document has registered. Chrome 156 and older give it no `toolId`. */
export interface PageTool extends Protocol.WebMCP.Tool {
  cdp: CDPSession;
}

export interface FramedTool extends PageTool {
  frame: Frame;
}

/** The WebMCP tools of one tab, in all its frames. */
class TabTools {
  /** Counts changes, so that a reply can tell at no cost that there is nothing to announce. */
  revision = 0;
  isSupported = true;
  private readonly tools = new Map<string, PageTool>();
  private readonly frameNames = new WeakMap<Frame, string>();
  private namedFrames = 0;

  constructor(private readonly tab: Tab) {}

  list(): FramedTool[] {
    const all = [...this.tools.values()].flatMap((tool) => {
      const frame = this.tab.frames.get(tool.frameId);
      return frame ? { ...tool, frame } : [];
    });
    return all.sort((a, b) => Number(a.frame.parent !== undefined) - Number(b.frame.parent !== undefined));
  }

  /** "main", or f1, f2… for as long as the frame lasts. Chrome's own id costs twenty tokens. */
  nameOf(frame: Frame): string {
    if (!frame.parent) return "main";
    if (!this.frameNames.has(frame)) this.frameNames.set(frame, `f${++this.namedFrames}`);
    return this.frameNames.get(frame) as string;
  }

  watch(cdp: CDPSession): Promise<unknown> {
    const calls = callsOf(this.tab.session);
    const documentGone = (frameId?: string): void => {
      const isGone = (tool: PageTool): boolean =>
        (tool.cdp === cdp && (frameId === undefined || tool.frameId === frameId)) || !this.tab.frames.get(tool.frameId);
      for (const [key, tool] of this.tools) if (isGone(tool)) this.remove(key);
      calls.abandon(this.tab, isGone);
    };
    cdp.on("WebMCP.toolsAdded", ({ tools }) => {
      for (const tool of tools) this.tools.set(keyOf(tool), { ...tool, stackTrace: undefined, cdp });
      this.revision++;
    });
    cdp.on("WebMCP.toolsRemoved", ({ tools }) => {
      for (const key of tools.map(keyOf)) if (this.tools.get(key)?.cdp === cdp) this.remove(key);
    });
    cdp.on("WebMCP.toolResponded", (response) => calls.respond(response));
    cdp.on("Page.frameNavigated", ({ frame }) => documentGone(frame.id));
    cdp.on("Page.frameDetached", ({ frameId }) => documentGone(frameId));
    whenDetached(cdp, () => documentGone());
    return cdp.send("WebMCP.enable").catch(() => {
      if (cdp === this.tab.cdp) this.isSupported = false;
    });
  }

  private remove(key: string): void {
    this.tools.delete(key);
    this.revision++;
  }
}

function keyOf({ frameId, name }: { frameId: string; name: string }): string {
  return `${frameId} ${name}`;
}

export const toolsOf = stateFor((tab: Tab) => new TabTools(tab));

export const webmcp: Feature = {
  targetAttached: ({ cdp, type, tab, session }) =>
    tab && (type === "page" || type === "iframe") && !session.launch.noWebmcp ? toolsOf(tab).watch(cdp) : undefined,
};

/** The tab's tools, or only those with a name or in a frame. */
export function findTools(tab: Tab, name?: string, frame?: string): FramedTool[] {
  const tools = toolsOf(tab);
  if (tab.session.launch.noWebmcp)
    throw new OrielError("webmcp_unsupported", "this session was started with --no-webmcp. Use another session.");
  if (!tools.isSupported)
    throw new OrielError("webmcp_unsupported", "this browser has no WebMCP. It needs Chrome 151 or later.");
  return tools
    .list()
    .filter((tool) => name === undefined || tool.name === name)
    .filter((tool) => frame === undefined || frame === tools.nameOf(tool.frame) || frame === tool.frameId);
}
