import { relative } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { fieldsOf } from "../dispatch/fields.ts";
import { nameArguments } from "../dispatch/values.ts";
import { pathnameOf } from "../protocol/glob.ts";
import type { Params } from "../protocol/messages.ts";
import { clip, oneLine } from "../protocol/wording.ts";
import { methodName } from "../workflow/methods.ts";
import { type Entry, type PageName, Secret } from "./entry.ts";
import { identifier, Literals, stringLiteral } from "./literals.ts";

const TAKEN_NAMES = new Set(
  (
    "params step page popup encodeURIComponent arguments await break case catch class const continue debugger default " +
    "delete do else enum eval export extends false finally for function if implements import in instanceof interface " +
    "let new null package private protected public return static super switch this throw true try typeof undefined " +
    "var void while with yield"
  ).split(" "),
);

/** A recording as the text of a workflow. Paths under `cwd` are written relative to it. */
export function writeWorkflow(name: string, entries: Entry[], cwd: string): { source: string; secrets: string[] } {
  const firstUrl = entries.find(({ command, params }) => command.makesTab && /^http/.test(String(params.url)));
  const literals = new Literals(URL.parse(String(firstUrl?.params.url))?.origin);
  for (const value of entries.flatMap(({ params }) => Object.values(params))) {
    if (value instanceof Secret) literals.declare(value);
    const password = typeof value === "string" && URL.parse(value)?.password;
    if (password) literals.declare(new Secret("urlPassword", percentDecoded(password)));
  }

  const variables = new Map<PageName, string>();
  const body: string[] = [];
  for (const step of intoSteps(entries)) {
    const { page } = step[0] as Entry;
    if (!variables.has(page)) {
      const isTaken = (each: string): boolean => TAKEN_NAMES.has(each) || [...variables.values()].includes(each);
      variables.set(page, identifier(page.name.replace(/^popup/, "popped up"), "tab", isTaken));
      body.push(
        `const ${variables.get(page)} = ${page.isPopup ? "await popup" : "page"}(${stringLiteral(page.name)});`,
      );
    }
    const lines = step.flatMap((entry) => linesFor(entry, variables.get(page) as string, literals, cwd));
    const title = stringLiteral(clip(oneLine(literals.masked(titleOf(step))), 60));
    body.push(`await step(${title}, async () => {`, ...lines.map((line) => `  ${line}`), "});");
  }

  const secrets = [...literals.secrets.values()];
  const params = [
    ...(literals.baseUrl ? [`baseUrl: { default: ${stringLiteral(literals.baseUrl)} },`] : []),
    ...secrets.map((secret) => `${secret}: { required: true, secret: true },`),
  ];
  const hasPopup = entries.some(({ page }) => page.isPopup);
  const lines = [
    "export default {",
    `  description: ${stringLiteral(`Recorded as ${name}`)},`,
    "  params: {",
    ...params.map((line) => `    ${line}`),
    "  },",
    `  async run({ params, step, page${hasPopup ? ", popup" : ""} }) {`,
    ...body.map((line) => `    ${line}`),
    "  },",
    "};",
  ];
  return { source: `${lines.join("\n")}\n`, secrets };
}

/** A step is what happens on one page, up to and with the action that leaves it. */
function intoSteps(entries: Entry[]): Entry[][] {
  const steps: Entry[][] = [];
  for (const [index, entry] of entries.entries()) {
    const previous = entries[index - 1];
    const goesOn = previous?.page === entry.page && !previous.arrivedAt && !previous.command.makesTab;
    if (goesOn && !entry.command.makesTab) steps.at(-1)?.push(entry);
    else steps.push([entry]);
  }
  return steps;
}

function titleOf(step: Entry[]): string {
  const { command, params } = step.at(-1) as Entry;
  if (command.makesTab) return `open ${URL.parse(String(params.url))?.pathname}`;
  if (command.name === "press") return `press ${params.key}`;
  const titled = step.filter(({ title }) => title);
  const clicked = titled.findLast((entry) => entry.command.name === "click");
  const main = clicked ?? titled.at(-1);
  return clicked?.title ?? (main ? `${main.command.name} ${main.title}` : command.name);
}

function linesFor(entry: Entry, variable: string, literals: Literals, cwd: string): string[] {
  const call = (method: string, ...args: unknown[]): string =>
    `await ${variable}.${methodName(method)}(${args.map((arg) => literals.write(arg)).join(", ")});`;
  const { command, frames = [], remark, arrivedAt, urlBefore = "", isOmitted } = entry;
  const lines = remark ? [`// ${oneLine(literals.masked(remark))}`] : [];
  if (isOmitted) return lines;
  lines.push(...frames.map((target) => call("frame", target)), call(command.name, ...argumentsOf(entry, cwd)));
  if (frames.length > 0) lines.push(call("frame", "main"));
  const pattern = arrivedAt && addressPattern(arrivedAt);
  const from = command.makesTab ? String(entry.params.url) : urlBefore;
  if (pattern && pattern !== addressPattern(from)) lines.push(call("wait", { pathname: pattern }));
  return lines;
}

/** An address without what differs from run to run: its origin, its query, and parts that look like ids. */
export function addressPattern(address: string): string | undefined {
  if (!/^(?:https?|file):/.test(address)) return undefined;
  // The digits of an escape, as in caf%C3%A9, are no sign of an id.
  const isId = (part: string): boolean => /^\d+$|\d.*\d.*\d|^(?=.*\d)[\w-]{16,}$/.test(percentDecoded(part));
  return pathnameOf(address).replace(/[^/]+/g, (part) => (isId(part) ? ":id" : part));
}

/** Positional arguments, where the command would read them back as the same input, and then the flags. */
function argumentsOf({ command, params }: Entry, cwd: string): unknown[] {
  const fields = fieldsOf(command.input);
  const flags: Params = { ...params };
  const local = (path: unknown): unknown => (String(path).startsWith(`${cwd}/`) ? relative(cwd, String(path)) : path);
  for (const { key } of fields.filter(({ key, path }) => path && key in flags))
    flags[key] = Array.isArray(flags[key]) ? flags[key].map(local) : local(flags[key]);

  const keys = fields.filter(({ key, positional }) => positional && key in flags).map(({ key }) => key);
  const values = keys.flatMap((key) => flags[key]);
  const plain = (value: unknown): string =>
    value instanceof Secret ? value.value : typeof value === "string" ? value : JSON.stringify(value);
  let readBack: Params;
  try {
    readBack = nameArguments(command, values.map(plain), flags);
  } catch {
    return [flags];
  }
  if (keys.some((key) => plain(readBack[key]) !== plain(flags[key]))) return [flags];
  for (const key of keys) delete flags[key];
  return Object.keys(flags).length > 0 ? [...values, flags] : values;
}
