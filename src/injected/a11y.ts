// Runs axe-core in our isolated world, where the page cannot see it and its CSP does not apply.

import axe from "axe-core";
import { oneLine, quote } from "../protocol/wording.ts";
import { selectorOf } from "./checks/selector.ts";
import { queryAll, shortSelector } from "./core/dom.ts";
import { state } from "./core/state.ts";
import { contentOf } from "./view/content.ts";
import { describe } from "./view/tokens.ts";

export interface Violation {
  id: string;
  impact: string;
  help: string;
  helpUrl: string;
  nodes: { selector: string; label: string; summary: string; token: string }[];
}

export interface Audit {
  violations: Violation[];
  /** Rules that axe could not decide for some element, such as the contrast of text on a picture. */
  undecided: string[];
}

/** axe runs one audit at a time, and one that outlived its command may still be running. */
let lastRun: Promise<unknown> = Promise.resolve();

export function audit(isInFrame: boolean, tags?: string[], scope?: Element): Promise<Audit> {
  const run = lastRun.then(() => auditNow(isInFrame, tags, scope));
  lastRun = run.catch(() => undefined);
  return run;
}

export function knownTags(): string[] {
  return [...new Set(axe.getRules().flatMap(({ tags }) => tags))].filter(
    (tag) => !/^TT|^EN-|^RGAA-|^section508\.|^wcag\d{3,}$/.test(tag),
  );
}

async function auditNow(isInFrame: boolean, tags?: string[], scope?: Element): Promise<Audit> {
  // Given the body, axe leaves out the rules for a whole page. A frame's landmarks are those of the page around it.
  const context = scope ?? (isInFrame ? document.body : document);
  if (!context || (isInFrame && innerWidth * innerHeight === 0)) return { violations: [], undecided: [] };
  // Only this world sees the property.
  const closed = queryAll("*").filter((element) => state.closedRoots.has(element));
  for (const host of closed)
    Object.defineProperty(host, "shadowRoot", { value: state.closedRoots.get(host), configurable: true });
  try {
    const { violations, incomplete } = await axe.run(context, {
      iframes: false,
      preload: false,
      selectors: false,
      elementRef: true,
      resultTypes: ["violations"],
      runOnly: tags,
      rules: { "frame-tested": { enabled: false }, ...(isInFrame && { region: { enabled: false } }) },
    });
    return { violations: violations.map(toViolation), undecided: incomplete.map(({ id }) => id) };
  } finally {
    for (const host of closed) Reflect.deleteProperty(host, "shadowRoot");
  }
}

/** Enough to find it in the source. */
function labelOf(element: Element): string {
  const { text } = contentOf(element);
  return shortSelector(element) + (text && ` ${quote(text, 40)}`);
}

function toViolation({ id, impact, help, helpUrl, nodes }: axe.Result): Violation {
  return {
    id,
    impact: impact ?? "minor",
    help,
    helpUrl: helpUrl.replace(/\?.*/, ""),
    nodes: nodes.flatMap(({ element, any, all, none }) => {
      const summary = oneLine([...all, ...none, ...any.slice(0, 1)].map(({ message }) => message).join("; "));
      return element
        ? [{ selector: selectorOf(element), label: labelOf(element), summary, token: describe(element) }]
        : [];
    }),
  };
}
