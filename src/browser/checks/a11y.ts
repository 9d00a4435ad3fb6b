import a11ySource from "page-script:a11y";
import { didYouMean } from "../../dispatch/suggest.ts";
import type { Violation as Found } from "../../injected/a11y.ts";
import { OrielError } from "../../protocol/errors.ts";
import { quote } from "../../protocol/wording.ts";
import { inEachDocumentOf } from "../documents.ts";
import { PageElement } from "../element.ts";
import type { Page } from "../page.ts";
import { withAnimationsAtRest } from "../pinning.ts";
import { pageScript } from "../scripts.ts";

const a11yScript = pageScript<typeof import("../../injected/a11y.ts")>("a11y", a11ySource);

const IMPACTS = ["critical", "serious", "moderate", "minor"];
const FRAME_AUDIT_MS = 15_000;

export interface Violation extends Omit<Found, "nodes"> {
  nodes: { ref: string; selector: string; label: string; summary: string; frame?: string }[];
}

export interface Report {
  violations: Violation[];
  undecided: string[];
}

/** Audits the current frame or one element, with the frames inside. The worst comes first. */
export async function auditPage(page: Page, scope?: PageElement, tags?: string[]): Promise<Report> {
  if (tags) await refuseUnknown(page, tags);
  page.deadline.explain(
    () =>
      new OrielError(
        "timeout",
        `the audit took over ${page.deadline.ms} ms. Name a part with -s, or allow longer with --timeout.`,
      ),
  );
  // Text that is still fading in has too little contrast.
  const audits = await withAnimationsAtRest(page, () =>
    inEachDocumentOf(
      page,
      scope,
      async (world, within) => ({
        world,
        ...(await page.callIn(world, a11yScript, "audit", world.frame.parent !== undefined, tags, within)),
      }),
      FRAME_AUDIT_MS,
    ),
  );
  const byRule = new Map<string, Violation>();
  for (const { world, violations } of audits) {
    const frame = world.frame === page.frame ? undefined : world.frame.url;
    for (const { nodes, ...rule } of violations) {
      const own = nodes.map(({ token, ...node }) => ({
        ref: new PageElement(world, token).summary().ref,
        ...node,
        frame,
      }));
      byRule.set(rule.id, { ...rule, nodes: [...(byRule.get(rule.id)?.nodes ?? []), ...own] });
    }
  }
  return {
    violations: [...byRule.values()].sort((a, b) => IMPACTS.indexOf(a.impact) - IMPACTS.indexOf(b.impact)),
    undecided: [...new Set(audits.flatMap(({ undecided }) => undecided))],
  };
}

/** axe would run no rule for a misspelt tag, and find nothing wrong. */
async function refuseUnknown(page: Page, tags: string[]): Promise<void> {
  const known = await page.read(() => page.call(a11yScript, "knownTags"));
  const unknown = tags.find((tag) => !known.includes(tag));
  if (unknown !== undefined)
    throw new OrielError(
      "usage",
      `there is no tag ${quote(unknown, 80)}.${didYouMean(unknown, known)} The tags: ${known.sort().join(", ")}.`,
    );
}
