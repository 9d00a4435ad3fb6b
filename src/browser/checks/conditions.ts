import expectSource from "page-script:expect";
import { hasCode, OrielError } from "../../protocol/errors.ts";
import { matchesGlob } from "../../protocol/glob.ts";
import { MASK, oneLine, quote } from "../../protocol/wording.ts";
import { documentOf } from "../../view/refs.ts";
import { parseTarget } from "../../view/target.ts";
import type { PageElement } from "../element.ts";
import { evaluate } from "../evaluate.ts";
import { countMatches, findOnce } from "../find.ts";
import { DocumentGone, type Page } from "../page.ts";
import { core, pageScript } from "../scripts.ts";
import { catchUp, journalsOf } from "./console-log.ts";

const expectScript = pageScript<typeof import("../../injected/expect.ts")>("expect", expectSource);

export interface Wanted {
  target?: string;
  text?: string;
  value?: string;
  count?: number;
  visible?: boolean;
  hidden?: boolean;
  checked?: boolean;
  enabled?: boolean;
  style?: string[];
  url?: string;
  title?: string;
  fn?: string;
  noErrors?: boolean;
  exact?: boolean;
}

/** One look at one condition. */
export interface Verdict {
  /** What was looked at: "text", "url", a CSS property. */
  check: string;
  pass: boolean;
  expected: unknown;
  actual: unknown;
  /** What stood in the way of reading it. */
  problem?: string;
}

/** `evaluate` gives values that JSON lacks by their names. */
const FALSY_NAMES: unknown[] = ["NaN", "-0", "0n"];

/** Looks once at every condition. */
export async function judge(page: Page, wanted: Wanted): Promise<Verdict[]> {
  const { target, count, url, title, fn, noErrors, text, exact } = wanted;
  const verdicts: Verdict[] = [];
  if (target !== undefined && isInAnotherTab(page, target)) await findOnce(page, target);
  if (target !== undefined && count !== undefined)
    verdicts.push(equals("count", count, await countMatches(page, target)));
  if (target !== undefined) verdicts.push(...(await judgeTarget(page, target, wanted)));
  else if (text !== undefined) verdicts.push(...(await judgeTarget(page, "xpath=/html/body", wanted)));
  if (url !== undefined) {
    const actual = page.frame.url;
    const pass = !page.frame.failed && (exact ? actual === url : matchesGlob(url, actual));
    verdicts.push({
      check: "url",
      pass,
      expected: url,
      actual,
      problem: page.frame.failed ? `${actual} did not load.` : undefined,
    });
  }
  if (title !== undefined) verdicts.push(reads("title", title, await page.call(core, "title"), exact));
  if (fn !== undefined) verdicts.push(await judgeScript(page, fn));
  if (noErrors) verdicts.push(await judgeErrors(page));
  return verdicts;
}

/** Such a ref is not gone, so it must fail as it does in an action, and not count as hidden. */
function isInAnotherTab({ session, tab }: Page, target: string): boolean {
  const parsed = parseTarget(target);
  if (!("ref" in parsed)) return false;
  try {
    const world = session.worlds.get(documentOf(session.refs.lookUp(parsed.ref).token.handle));
    return world !== undefined && world.frame.tab !== tab;
  } catch {
    return false;
  }
}

function equals(check: string, expected: unknown, actual: unknown): Verdict {
  return { check, pass: expected === actual, expected, actual };
}

/** "$1" is not in "$18", nor "5 items" in "25 items". An empty text is only in an empty one. */
function holdsText(whole: string, part: string): boolean {
  if (part === "") return whole === "";
  const before = /^\d/.test(part) ? "(?<!\\d[.,]?)" : "";
  const after = /\d$/.test(part) ? "(?![.,]?\\d)" : "";
  return new RegExp(before + RegExp.escape(part) + after).test(whole);
}

function reads(check: string, expected: string, read: string, exact = false): Verdict {
  const [actual, part] = [oneLine(read).normalize(), oneLine(expected).normalize()];
  return { check, pass: exact ? actual === part : holdsText(actual, part), expected, actual };
}

async function judgeTarget(page: Page, target: string, wanted: Wanted): Promise<Verdict[]> {
  const { text, value, checked, enabled, style = [], hidden, count } = wanted;
  const styles = style.map(parseStyle);
  const asked = Object.entries({ text, value, checked, enabled }).filter(([, expected]) => expected !== undefined);
  const isBare = asked.length + styles.length === 0;
  const visible = wanted.visible ?? (hidden === undefined ? (isBare && count === undefined) || undefined : !hidden);
  if (isBare && visible === undefined) return [];
  const seen = (actual: boolean): Verdict[] => {
    if (visible === undefined) return [];
    return [visible ? equals("visible", true, actual) : equals("hidden", true, !actual)];
  };

  let element: PageElement;
  try {
    element = await findOnce(page, target);
  } catch (error) {
    // Only visible matches make a target ambiguous.
    if (isBare && hasCode(error, "ambiguous")) return seen(true);
    if (error instanceof DocumentGone || !hasCode(error, "not_found", "stale_ref")) throw error;
    const unread = [...asked, ...styles].map(([check, expected]) =>
      equals(check, check === "value" ? MASK : expected, null),
    );
    return [...seen(false), ...unread].map((verdict) => ({ ...verdict, problem: error.message }));
  }

  const isVisible = await page.call(core, "isReachable", element);
  const verdicts = seen(isVisible);
  if (text !== undefined) {
    const verdict = reads("text", text, await page.call(core, "textOf", element), wanted.exact);
    const isUnseen = !isVisible && visible !== false && text !== "";
    verdicts.push(isUnseen ? { ...verdict, pass: false, problem: `${element} is hidden.` } : verdict);
  }
  if (value !== undefined) verdicts.push(await judgeValue(page, element, value));
  if (checked !== undefined) verdicts.push(equals("checked", checked, await page.call(core, "isChecked", element)));
  if (enabled !== undefined) verdicts.push(equals("enabled", enabled, await page.call(core, "isEnabled", element)));
  for (const [check, expected] of styles)
    verdicts.push({ check, expected, ...(await page.call(expectScript, "compareStyle", element, check, expected)) });
  return verdicts;
}

function parseStyle(written: string): [property: string, value: string] {
  const [, property, value] = /^\s*([\w-]+)\s*[=:]\s*(.+?);?\s*$/s.exec(written) ?? [];
  if (property && value) return [property, value];
  throw new OrielError("usage", `--style takes PROP=VALUE, such as color=red, not ${quote(written, 80)}.`);
}

async function judgeValue(page: Page, element: PageElement, expected: string): Promise<Verdict> {
  const real = await page.call(core, "fieldValue", element, true);
  const isSecret = !page.options.reveal && (await page.call(expectScript, "holdsSecret", element));
  const shown = (value: string): string => (isSecret && value ? MASK : value);
  return { check: "value", pass: real === expected, expected: shown(expected), actual: shown(real) };
}

async function judgeScript(page: Page, js: string): Promise<Verdict> {
  try {
    const actual = (await evaluate(page, js)) ?? null;
    return { check: "fn", pass: Boolean(actual) && !FALSY_NAMES.includes(actual), expected: true, actual };
  } catch (error) {
    // What it reads may not be there yet. One that does not parse has no stack, and never will run.
    if (!hasCode(error, "eval_error") || /^SyntaxError.*$/.test(error.message)) throw error;
    return { check: "fn", pass: false, expected: true, actual: null, problem: error.message.split("\n")[0] };
  }
}

async function judgeErrors({ tab }: Page): Promise<Verdict> {
  await catchUp(tab);
  const actual = journalsOf(tab)
    .errors.entries.filter(({ document }) => document === tab.loading.documents)
    .map(({ message }) => message.text);
  return { check: "errors", pass: actual.length === 0, expected: [], actual };
}
