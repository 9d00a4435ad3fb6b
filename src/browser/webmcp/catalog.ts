import type { Stage } from "../../dispatch/pipeline.ts";
import { inBoundaries, newBoundary } from "../../protocol/boundaries.ts";
import { clip, count, oneLine, quote } from "../../protocol/wording.ts";
import { stateFor } from "../feature.ts";
import type { Frame } from "../frames.ts";
import type { Tab } from "../tab.ts";
import { type FramedTool, toolsOf } from "./tools.ts";

const MOST_TOOLS = 16;
const DESCRIPTION_BYTES = 160;
/** With the markers and the headline, an announcement stays within 4 KiB, as text and as JSON. */
const TOOLS_BYTES = 3400;

export interface ToolSummary {
  name: string;
  description: string;
  origin: string;
  frame: string;
}

export interface Announcement {
  untrusted: true;
  tools: ToolSummary[];
  toolCount: number;
  /** A tool was left out, or a description cut. */
  truncated: boolean;
}

export function summarize({ name, description, frame }: FramedTool): ToolSummary {
  return { name, description, origin: originOf(frame), frame: toolsOf(frame.tab).nameOf(frame) };
}

function originOf(frame: Frame): string {
  return frame.url.startsWith("about:") && frame.parent ? originOf(frame.parent) : newBoundary(frame.url).origin;
}

export function toolLine({ name, description, origin, frame }: ToolSummary): string {
  return `${oneLine(name)} (${frame}, ${origin}) ${quote(description)}`;
}

/** Sets what a page wrote apart from Oriel's words, under a headline that says so. */
export function untrustedText(headline: string, fromPage: string, url: string): string {
  return `${headline} (untrusted)\n${inBoundaries(fromPage, newBoundary(url))}`;
}

export function announcementOf(all: ToolSummary[]): Announcement {
  const tools: ToolSummary[] = [];
  let bytes = 0;
  let isCut = false;
  for (const tool of all.slice(0, MOST_TOOLS)) {
    const whole = oneLine(tool.description).toWellFormed();
    const short = { ...tool, description: cutToBytes(whole) };
    bytes += Math.max(Buffer.byteLength(JSON.stringify(short)), Buffer.byteLength(toolLine(short))) + 1;
    if (bytes > TOOLS_BYTES) break;
    isCut ||= short.description !== whole;
    tools.push(short);
  }
  return { untrusted: true, tools, toolCount: all.length, truncated: isCut || tools.length < all.length };
}

function cutToBytes(text: string): string {
  let length = DESCRIPTION_BYTES;
  while (Buffer.byteLength(clip(text, length)) > DESCRIPTION_BYTES) length--;
  return clip(text, length);
}

export function announcementText({ tools, toolCount, truncated }: Announcement, url: string): string {
  if (toolCount === 0) return "the page no longer has WebMCP tools";
  const has = `the page has ${count(toolCount, "WebMCP tool")}${truncated ? ", truncated here" : ""}`;
  return untrustedText(`${has}; \`oriel webmcp list\` gives the parameters`, tools.map(toolLine).join("\n"), url);
}

const told = stateFor((_: Tab) => ({ revision: 0, catalog: "[]" }));

/** The tab's tools, if they differ from what a reply last told. */
export function takeNews(tab: Tab): Announcement | undefined {
  const tools = toolsOf(tab);
  const last = told(tab);
  if (last.revision === tools.revision) return undefined;
  const all = tools.list();
  const catalog = JSON.stringify(all.map((tool) => JSON.stringify([summarize(tool), tool.inputSchema])).sort());
  const isNew = catalog !== last.catalog;
  Object.assign(last, { revision: tools.revision, catalog });
  return isNew ? announcementOf(all.map(summarize)) : undefined;
}

/** Adds a page's tools to the reply, on discovery and on change. */
export const announceTools: Stage = async (call, next) => {
  const data = await next();
  const { session, globals, notes } = call;
  const tab = call.tab ?? session?.tabs.list().find((each) => session.tabs.isActive(each));
  const news = tab && takeNews(tab);
  if (!news) return data;
  if (!globals.json) notes.push(announcementText(news, tab.url));
  return { ...data, webmcp: news };
};
