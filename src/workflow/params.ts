import { didYouMean } from "../dispatch/suggest.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { quote } from "../protocol/wording.ts";
import type { Parameter } from "./api.ts";
import type { Workflow } from "./load.ts";
import type { Vault } from "./vault.ts";

/** A column may be headed "Base URL" for `baseUrl`. */
const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

function declaredName({ params }: Workflow, written: string): string | undefined {
  return Object.hasOwn(params, written) ? written : Object.keys(params).find((name) => plain(name) === plain(written));
}

export function parsePairs(pairs: string[]): Params {
  const entries = pairs.map((pair) => {
    const split = pair.indexOf("=");
    if (split < 1) throw new OrielError("usage", "--param takes NAME=VALUE.");
    return [pair.slice(0, split), pair.slice(split + 1)];
  });
  return Object.fromEntries(entries);
}

/** Each name must belong to at least one of the workflows. */
export function refuseUnknown(names: Iterable<string>, workflows: Workflow[]): void {
  for (const name of names) {
    if (workflows.some((workflow) => declaredName(workflow, name))) continue;
    const known = [...new Set(workflows.flatMap(({ params }) => Object.keys(params)))];
    throw new OrielError(
      "usage",
      `unknown parameter ${quote(name, 80)}.${didYouMean(name, known)} Declared: ${known.join(", ") || "none"}.`,
    );
  }
}

/** A workflow's parameters, typed, with secrets fetched. Later `sources` win. `label` names the run in errors. */
export async function resolveParams(
  workflow: Workflow,
  sources: Params[],
  vault: Vault,
  label: string,
): Promise<Params> {
  const given = new Map<string | undefined, unknown>();
  for (const [written, value] of sources.flatMap((source) => Object.entries(source))) {
    if (value != null) given.set(declaredName(workflow, written), value);
  }
  const params: Params = {};
  for (const [name, parameter] of Object.entries(workflow.params)) {
    let value = given.get(name) ?? parameter.default;
    if (parameter.secret && value !== undefined) value = await vault.resolve(String(value), name);
    else if (parameter.secret && parameter.required) value = await vault.prompt(name);
    // An unset shell variable gives an empty value.
    if ((value ?? "") === "" && parameter.required) {
      const example = parameter.secret ? "env://VARIABLE" : "VALUE";
      throw new OrielError("usage", `${label} needs the parameter ${name}. Give --param ${name}=${example}.`);
    }
    params[name] = typed(value, parameter, `${label}: ${name}`);
  }
  return params;
}

function typed(value: unknown, { default: example, secret }: Parameter, label: string): unknown {
  const kind = secret ? "string" : typeof example;
  if (kind !== "number" && kind !== "boolean") return value;
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  if (kind === "number" && text.trim() && Number.isFinite(Number(text))) return Number(text);
  if (kind === "boolean" && /^(true|false)$/i.test(text.trim())) return /true/i.test(text);
  throw new OrielError(
    "usage",
    `${label} takes ${kind === "number" ? "a number" : "true or false"}, not ${quote(text, 80)}.`,
  );
}
