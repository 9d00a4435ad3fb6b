import { z } from "zod";
import { pathsAtWidths, protectBaselines, readBaseline } from "../browser/baselines.ts";
import { type Compared, compareWithFile, compareWithTab, missOf } from "../browser/comparing.ts";
import { toPng } from "../browser/image-files.ts";
import { withOtherTab } from "../browser/other-tab.ts";
import type { Page } from "../browser/page.ts";
import { withWidths } from "../browser/widths.ts";
import { defineCommand, type TabContext } from "../dispatch/command.ts";
import { flag, targetFlag, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import type { Score } from "../vision/compare.ts";
import { scoreText } from "../vision/summary.ts";

export const baselineFlag = flag(z.string().min(1).optional(), "The PNG to compare with", {
  path: "read",
  hint: "PNG",
  short: "b",
});
export const minMatchFlag = flag(z.number().min(0).max(100).optional(), "Fail below this match", { hint: "PERCENT" });
export const widthsFlag = flag(
  z.array(z.number().int().min(1).max(10_000)).min(1).max(50).optional(),
  "Repeat at each of these widths. With several, each file's name ends in its width: home-375.png",
  { commas: true, hint: "375,1280" },
);

const input = z.object({
  baseline: baselineFlag,
  other: flag(z.string().min(1).optional(), "The tab to compare with", { hint: "TAB" }),
  output: flag(
    z
      .string()
      .regex(/\.png$/i, "must end in .png")
      .optional(),
    "Save a heat map",
    {
      path: "write",
      hint: "PNG",
      short: "o",
      aliases: ["heatmap"],
    },
  ),
  full: toggle("The whole page, not only the viewport", { short: "f" }),
  selector: targetFlag("Only this element"),
  ignore: flag(z.array(z.string().min(1)).optional(), "Leave out every match of this target. May be repeated", {
    target: true,
    hint: "TARGET",
  }),
  widths: widthsFlag,
  minMatch: minMatchFlag,
  report: flag(
    z
      .string()
      .regex(/\.html?$/i, "must end in .html")
      .optional(),
    "Save a page with a slider, the heat map and the causes",
    {
      path: "write",
      hint: "HTML",
    },
  ),
});
type Input = z.output<typeof input>;

/** `path` is the heat map's. */
type Scored = Score & { width?: number; path?: string };

/** With --widths, the fields at the top are those of the worst width. */
type Diff = Scored & { widths?: Scored[]; report?: string };

const diffScreenshot = defineCommand({
  name: "diff screenshot",
  aliases: ["diff"],
  summary: "Score the page against a PNG or another tab, and name the causes",
  details:
    "Against a tab, each cause is an element and a property, with its value here and there. Against a file, it is the element under the region.",
  examples: [
    "diff screenshot --other design",
    "diff screenshot --baseline home.png --min-match 99.5 --output heat.png",
    "diff --other t2 --full --ignore .ad --widths 375,1280 --report diff.html",
  ],
  input,
  effect: "reads",
  timeout: "load",
  assign([word]) {
    if (word === undefined) return {};
    throw new OrielError(
      "usage",
      `diff does not take ${quote(word, 80)}. Use \`diff --baseline PNG\`, \`diff --other TAB\`, \`diff snapshot\` or \`diff url A B\`.`,
    );
  },
  async run(options, context): Promise<Diff> {
    const { widths, output, report, minMatch } = options;
    const { page, notes } = context;
    const heatMaps = output ? pathsAtWidths(output, widths) : [];
    const { results, expectedName } = await compareAll(options, context, [...heatMaps, ...(report ? [report] : [])]);
    notes.push(...new Set(results.flatMap(({ remarks }) => remarks)));

    const scores: Scored[] = results.map(({ score }, index) => ({
      ...score,
      width: widths?.[index],
      path: heatMaps[index],
    }));
    for (const [index, path] of heatMaps.entries()) await Bun.write(path, results[index]?.heatMap as Uint8Array);
    if (report) await saveReport(report, page, expectedName, results, widths);
    const worst = scores.reduce((least, each) => (each.matchPercent < least.matchPercent ? each : least));
    const diff = { ...worst, widths: widths && scores, report };
    const miss = scores.map((score) => missOf(score, minMatch)).find(Boolean);
    if (miss) throw new OrielError("check_failed", `${miss}.\n${diffText(diff)}`, diff);
    return diff;
  },
  text: diffText,
});

function diffText(diff: Diff): string {
  const parts = (diff.widths ?? [diff]).flatMap((score) => [
    `${score.width ? `${score.width} px: ` : ""}${scoreText(score)}`,
    score.path && `heat map: ${score.path}`,
  ]);
  return [...parts, diff.report && `report: ${diff.report}`].filter(Boolean).join("\n");
}

async function compareAll(
  { baseline, other, widths, output, report, ...framing }: Input,
  { page, globals }: TabContext,
  outputs: string[],
): Promise<{ results: Compared[]; expectedName: string }> {
  const options = { ...framing, heatMap: outputs.length > 0 };
  if (baseline !== undefined && other === undefined) {
    const baselines = pathsAtWidths(baseline, widths).map(readBaseline);
    if (!globals.force) protectBaselines(baselines, outputs);
    const steps = baselines.map((each) => () => compareWithFile(page, each, options));
    return { expectedName: baseline, results: await atWidths([page], widths, steps) };
  }
  if (other === undefined || baseline !== undefined)
    throw new OrielError(
      "usage",
      "give either --baseline PNG or --other TAB. `oriel screenshot FILE.png` makes a baseline.",
    );
  return withOtherTab(page, other, async (otherPage) => {
    const steps = (widths ?? [0]).map(() => () => compareWithTab(page, otherPage, options));
    return { expectedName: nameOf(otherPage), results: await atWidths([page, otherPage], widths, steps) };
  });
}

/** Runs each step with all the pages at its width. */
async function atWidths(
  [page, ...rest]: Page[],
  widths: number[] | undefined,
  steps: (() => Promise<Compared>)[],
): Promise<Compared[]> {
  if (page && widths) {
    return withWidths(page, (setWidth) =>
      atWidths(
        rest,
        widths,
        steps.map((step, index) => () => setWidth(widths[index] as number).then(step)),
      ),
    );
  }
  const results: Compared[] = [];
  for (const step of steps) results.push(await step());
  return results;
}

/** Without the query, which may hold a token: a report gets passed around. */
function nameOf({ tab }: Page): string {
  return `${tab.label ?? tab.id} ${tab.url
    .replace(/\/\/[^/]*@/, "//")
    .split(/[?#]/)[0]
    ?.slice(0, 300)}`;
}

async function saveReport(
  path: string,
  page: Page,
  expectedName: string,
  results: Compared[],
  widths?: number[],
): Promise<void> {
  const { writeReport } = await import("../vision/report.ts");
  const parts = [];
  for (const [index, { score, actual, expected, heatMap }] of results.entries()) {
    parts.push({
      score,
      width: widths?.[index],
      actual: await toPng(actual, page.deadline),
      expected: await toPng(expected, page.deadline),
      heatMap: heatMap as Uint8Array,
    });
  }
  await Bun.write(
    path,
    writeReport(nameOf(page), expectedName, parts, (text) => page.session.secrets.mask(text)),
  );
}

export const diffScreenshotCommands = [diffScreenshot];
