import { readFileSync, statSync } from "node:fs";
import { type ErrorCode, OrielError } from "../protocol/errors.ts";

/** The text of a file that a person may have saved, without its byte order mark. */
export function readText(path: string, mostMiB: number): string {
  const stats = statSync(path);
  // A pipe or a device may never end, and would hold up every session.
  if (!stats.isFile())
    throw new OrielError("file_error", `${path} is a folder, a pipe or a device. Name a plain file.`);
  if (stats.size > mostMiB * 2 ** 20) throw new OrielError("too_large", `${path} is past the limit of ${mostMiB} MiB.`);
  return new TextDecoder().decode(readFileSync(path));
}

/** The parser's own message is left out, as it quotes the text, which may be a secret. */
export function parseJson(text: string, source: string, code: ErrorCode): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const cause = text.includes("\0")
      ? "is not UTF-8 text. Save it as UTF-8."
      : "is not valid JSON: it may be cut short, or have a comment or a stray comma. Nothing was changed.";
    throw new OrielError(code, `${source} ${cause}`);
  }
}
