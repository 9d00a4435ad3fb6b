/** A line of a workflow's source. */
export interface Site {
  file: string;
  line: number;
}

/** Oriel's own frames lie under /$bunfs. */
const USER_FRAME = /^\s+at (?:.*? \()?(\/(?!\$bunfs\/).+?):(\d+)(?::\d+)?\)?$/gm;

/** The innermost line of the user's own code in an error's stack. */
export function siteOf(error: unknown): Site | undefined {
  const frames = error instanceof Error ? [...(error.stack ?? "").matchAll(USER_FRAME)] : [];
  const [, file, line] = frames.find(([, path]) => !path?.includes("/node_modules/")) ?? [];
  return file ? { file, line: Number(line) } : undefined;
}
