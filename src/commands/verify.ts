import { z } from "zod";
import { shortAddress, toAddress } from "../browser/address.ts";
import { type Baseline, pathsAtWidths, protectBaselines, readBaseline } from "../browser/baselines.ts";
import { withPicture } from "../browser/capture.ts";
import { compareWithFile, missOf } from "../browser/comparing.ts";
import { evaluate } from "../browser/evaluate.ts";
import { saveImage, toPng } from "../browser/image-files.ts";
import { open } from "../browser/navigation.ts";
import { Page } from "../browser/page.ts";
import { withSpareTab } from "../browser/spare-tab.ts";
import { waitForText } from "../browser/waiting.ts";
import { overflowOf, withWidths } from "../browser/widths.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import type { Overflow } from "../injected/checks/overflow.ts";
import { Deadline } from "../protocol/deadline.ts";
import { hasCode, OrielError } from "../protocol/errors.ts";
import { clip, count, oneLine, quote } from "../protocol/wording.ts";
import type { Score } from "../vision/compare.ts";
import { scoreText } from "../vision/summary.ts";
import { baselineFlag, minMatchFlag, widthsFlag } from "./diff-screenshot.ts";
import { widthText } from "./resize.ts";
import { imagePath } from "./screenshot.ts";

/** How long an expected text may take to appear once the page has settled, unless --timeout is given. */
const TEXT_WAIT_MS = 3000;
const REPLY_MS = 500;
const MOST_ERRORS = 20;

const input = z.object({
  url: positional(z.string().min(1), "An address or a file", { hint: "URL|FILE" }),
  eval: flag(z.string().optional(), "A script to run before the picture is taken", { text: true, hint: "JS" }),
  shot: flag(imagePath, "Save a picture", { path: "write", hint: "PNG" }),
  full: toggle("Picture the whole page, not only the viewport"),
  baseline: baselineFlag,
  minMatch: minMatchFlag,
  expectText: flag(z.string().trim().min(1).optional(), "Text that the page must show", { text: true, hint: "TEXT" }),
  widths: widthsFlag,
});
type Input = z.output<typeof input>;

/** What was seen at one width. */
interface Look extends Partial<Score>, Partial<Overflow> {
  width?: number;
  path?: string;
}

interface Verdict extends Look {
  pass: boolean;
  url: string;
  status: number | null;
  title: string;
  result?: unknown;
  /** Uncaught errors. */
  errors: string[];
  /** Failed requests, dialogs and the like, which do not fail the pass. */
  events: { type: string; text: string }[];
  /** Why it did not pass. */
  misses: string[];
  widths?: Look[];
}

interface Plan extends Input {
  shots: string[];
  baselines: Baseline[];
  notes: string[];
}

const verify = defineCommand({
  name: "verify",
  summary: "Load a page afresh in a spare tab, and check it in one pass",
  details:
    "It fails on a missed check, overflow at one of --widths, an error status of the page itself or an uncaught error. Other failed requests are listed. The session's tabs are not touched.",
  examples: [
    "verify localhost:3000 --expect-text 'Your cart' --shot cart.png",
    "verify ./index.html --baseline home.png --min-match 99.5",
    "verify localhost:3000 --eval 'document.images.length' --widths 375,1280",
  ],
  input,
  effect: "acts",
  scope: "session",
  timeout: "load",
  async run(options, { session, deadline, caller, globals, given, notes }): Promise<Verdict> {
    const { shot, baseline, widths } = options;
    if (options.minMatch !== undefined && baseline === undefined)
      throw new OrielError("usage", "--min-match needs --baseline PNG to compare with.");
    const url = toAddress(options.url, caller.cwd);
    const shots = shot ? pathsAtWidths(shot, widths) : [];
    const baselines = baseline ? pathsAtWidths(baseline, widths).map(readBaseline) : [];
    if (!globals.force) protectBaselines(baselines, shots);

    const verdict = await withSpareTab(session, async (tab) => {
      const page = new Page(tab, deadline, { ...globals, quiet: true, patient: given.timeout !== undefined });
      const errors = new Set<string>();
      const onError = (message: string): void =>
        void (errors.size < MOST_ERRORS && errors.add(clip(oneLine(message.split("\n").slice(0, 2).join(" ")), 400)));
      tab.errorWatchers.add(onError);
      try {
        return await check(page, { ...options, url, shots, baselines, notes }, errors);
      } catch (error) {
        const { open: dialog } = tab.dialogs;
        if (!dialog) throw error;
        throw new OrielError(
          "dialog_open",
          `the page stopped at a ${dialog.type} dialog ${quote(dialog.message, 200)}, which verify cannot answer. Use \`oriel open\`, then \`oriel dialog accept\`.`,
        );
      } finally {
        tab.errorWatchers.delete(onError);
      }
    });
    if (!verdict.pass) throw new OrielError("check_failed", verdictText(verdict), verdict);
    return verdict;
  },
  text: verdictText,
});

async function check(page: Page, plan: Plan, errors: Set<string>): Promise<Verdict> {
  const { url, status, title, events } = await open(page, plan.url, 0);
  page.tab.blocked.throwIfAborted();
  if (url === "about:blank" && plan.url !== url)
    throw new OrielError("navigation_failed", `${shortAddress(plan.url)} is a download, not a page.`);
  const misses = status !== null && status >= 400 ? [`the page's status is ${status}`] : [];
  if (plan.expectText !== undefined) misses.push(...(await missOfText(page, plan.expectText)));
  let result: unknown;
  try {
    result = plan.eval === undefined ? undefined : ((await evaluate(page, plan.eval)) ?? null);
  } catch (error) {
    if (!hasCode(error, "eval_error")) throw error;
    misses.push(`--eval threw ${clip(oneLine(error.message), 300)}`);
  }

  const { widths } = plan;
  const looks: Look[] = [];
  if (!widths) looks.push(await look(page, plan, 0, misses));
  else
    await withWidths(page, async (setWidth) => {
      for (const [index, width] of widths.entries()) {
        await setWidth(width);
        const overflow = await overflowOf(page);
        if (overflow.overflow > 0) misses.push(`at ${width} px, the page is ${overflow.overflow} px too wide`);
        looks.push({ width, ...overflow, ...(await look(page, plan, index, misses)) });
      }
    });
  if (errors.size > 0) misses.push(count(errors.size, "uncaught error"));
  if (plan.minMatch === undefined && looks.some(({ matchPercent = 100 }) => matchPercent < 100))
    plan.notes.push("the picture differs from the baseline, which fails the pass only with --min-match");
  const worst = looks.reduce((least, each) =>
    (each.matchPercent ?? 100) < (least.matchPercent ?? 100) ? each : least,
  );
  return {
    ...{ pass: misses.length === 0, url, status, title, result, ...worst, errors: [...errors], misses },
    events: [...events, ...page.tab.takeEvents()].filter(({ type }) => type !== "error"),
    widths: widths && looks,
  };
}

async function missOfText({ tab, deadline, options }: Page, text: string): Promise<string[]> {
  const left = Math.max(1, Math.round(deadline.remaining - REPLY_MS));
  const own = new Deadline(options.patient ? left : Math.min(left, TEXT_WAIT_MS), deadline.signal);
  try {
    await waitForText(new Page(tab, own, options), text, true);
    return [];
  } catch (error) {
    if (!hasCode(error, "timeout")) throw error;
    return [error.message.replace(/\.$/, "")];
  } finally {
    own.dispose();
  }
}

/** Pictures and compares the page at one width, adding to `misses`. */
async function look(page: Page, plan: Plan, index: number, misses: string[]): Promise<Look> {
  const [path, baseline, { full }] = [plan.shots[index], plan.baselines[index], plan];
  const at = plan.widths ? `at ${plan.widths[index]} px, ` : "";
  if (!path && !baseline) return {};
  const { actual, remarks, score } = baseline
    ? await compareWithFile(page, baseline, { full })
    : await withPicture(page, { full }, async ({ strips, gaps }) => ({
        actual: strips,
        remarks: gaps,
        score: undefined,
      }));
  plan.notes.push(...remarks.map((remark) => at + remark));
  if (path) await saveImage(path, await toPng(actual, page.deadline), page.session.flags.screenshotQuality);
  const miss = score && missOf(score, plan.minMatch);
  if (miss) misses.push(at + miss);
  return { path, ...score };
}

function verdictText(verdict: Verdict): string {
  const { pass, misses, title, url, status, result, errors, events } = verdict;
  const looks = (verdict.widths ?? [verdict]).flatMap((each) => [
    ...(each.culprits ? widthText({ ...(each as Overflow), width: each.width ?? 0 }) : []),
    each.regions && `${each.width ? `${each.width} px: ` : ""}${scoreText(each as Score)}`,
    !each.culprits && each.path,
  ]);
  const headline = [pass && "pass", title && quote(title, 120), shortAddress(url), status].filter(Boolean).join(" ");
  return [
    !pass && `${misses.join("; ")}.`,
    headline,
    result !== undefined && `result: ${JSON.stringify(result)}`,
    ...errors.map((message) => `page error: ${message}`),
    ...events.map(({ text }) => text),
    ...looks,
  ]
    .filter(Boolean)
    .join("\n");
}

export const verifyCommands = [verify];
