import { resolve } from "node:path";
import { z } from "zod";
import { currentBounds } from "../../policy/files.ts";
import { OrielError } from "../../protocol/errors.ts";
import type { Params } from "../../protocol/messages.ts";
import { parseJson } from "../../store/text.ts";

const MOST_BYTES = 2 ** 20;
const DEEPEST_CHECK = 8;
/** The page wrote the schema, so patterns and references, which could keep the daemon busy for ever, are left to it. */
const CHECKED_KEYWORDS = ["type", "enum", "const", "required", "minimum", "maximum", "minLength", "maxLength"];

/** A tool's parameters, from an object, its JSON, or `@` and a file's path. */
export async function readParams(given: string | Params, cwd: string): Promise<Params> {
  if (typeof given !== "string") return given;
  const text = given.startsWith("@") ? await readFile(given.slice(1), cwd) : given;
  const params = parseJson(text, "--params", "webmcp_invalid_input");
  if (isObject(params)) return params;
  throw new OrielError("webmcp_invalid_input", `--params takes a JSON object, such as '{"query": "kettle"}'.`);
}

async function readFile(written: string, cwd: string): Promise<string> {
  const path = resolve(cwd, written);
  currentBounds.getStore()?.checkPath(path);
  const bytes = await Bun.file(path)
    .slice(0, MOST_BYTES + 1)
    .bytes();
  if (bytes.length > MOST_BYTES) throw new OrielError("too_large", `${path} is larger than 1 MiB.`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new OrielError("webmcp_invalid_input", `${path} is not UTF-8. Save it in that encoding.`);
  }
}

/** Why the parameters do not fit the schema, if they do not. Chrome passes a script's tool whatever it is given. */
export function misfit(schema: unknown, params: Params): string | undefined {
  let checker: z.ZodType;
  try {
    checker = z.fromJSONSchema(plainPart(schema, DEEPEST_CHECK));
  } catch {
    return undefined;
  }
  const issues = checker.safeParse(params).error?.issues.slice(0, 5);
  return issues?.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message)).join("\n");
}

function plainPart(schema: unknown, depth: number): Params {
  if (!isObject(schema) || depth === 0) return {};
  const { properties, items, prefixItems, additionalProperties, patternProperties } = schema;
  const plain = Object.fromEntries(Object.entries(schema).filter(([keyword]) => CHECKED_KEYWORDS.includes(keyword)));
  if (isObject(properties)) {
    const entries = Object.entries(properties).map(([name, each]) => [name, plainPart(each, depth - 1)]);
    plain.properties = Object.fromEntries(entries);
  }
  if (items && !prefixItems) plain.items = plainPart(items, depth - 1);
  if (additionalProperties === false && !patternProperties) plain.additionalProperties = false;
  return plain;
}

function isObject(value: unknown): value is Params {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
