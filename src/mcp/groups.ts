import type { Command } from "../dispatch/command.ts";

export const GROUPS = ["core", "verify", "state", "network", "webmcp", "all"] as const;
export type Group = (typeof GROUPS)[number];

/** The default tools, each with the inputs that its schema lists. A tool takes its other inputs too. */
export const CORE_TOOLS: Record<string, string[]> = {
  open: ["url"],
  snapshot: ["interactive", "selector", "from"],
  click: ["target"],
  fill: ["target", "text"],
  select: ["target", "values"],
  check: ["target"],
  press: ["key"],
  wait: ["target", "state", "text", "url"],
  eval: ["js"],
  screenshot: ["target", "path", "full"],
  expect: ["target", "text", "value", "count", "hidden", "url", "noErrors"],
  console: [],
  verify: ["url", "expectText", "baseline", "minMatch", "widths", "shot"],
  handoff: ["message"],
};

/** The group that makes a command a tool of its own, from its first word or its heading in the help. */
export function groupOf({ name }: Command, family: string): Group {
  const [firstWord] = name.split(" ");
  if (firstWord === "network" || firstWord === "webmcp") return firstWord;
  if (family === "Verify") return "verify";
  return family === "State and network" ? "state" : "all";
}
