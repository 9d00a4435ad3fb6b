import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fitText } from "../dispatch/budget.ts";
import type { Registry } from "../dispatch/registry.ts";
import { type ErrorCode, hasCode, ignore, messageOf, OrielError } from "../protocol/errors.ts";
import { makePrivateFolder } from "../protocol/folders.ts";
import type { Outcome, Params } from "../protocol/messages.ts";
import { outputFolder } from "../protocol/paths.ts";
import { MASK } from "../protocol/wording.ts";
import type { Driver } from "./driver.ts";
import type { Fault } from "./scope.ts";
import { siteOf } from "./site.ts";
import type { Vault } from "./vault.ts";

export interface Failure extends Evidence {
  code: ErrorCode;
  message: string;
  step?: string;
  file?: string;
  line?: number;
  /** The text of that line. */
  source?: string;
  expected?: unknown;
  actual?: unknown;
}

interface Evidence {
  url?: string;
  screenshot?: string;
  snapshot?: string;
  console?: string;
}

const EVIDENCE_TIMEOUT_MS = 5000;
const EVIDENCE_BUDGET = 3000;

export async function describeFault({ thrown, step, traces }: Fault, vault: Vault): Promise<Failure> {
  const isOurs = thrown instanceof OrielError;
  // node:assert and its like put these on the error itself.
  const { expected, actual } = ((isOurs ? thrown.data : thrown) ?? {}) as Params;
  const site = traces.map(siteOf).find((each) => each !== undefined);
  const text = site && (await Bun.file(site.file).text().catch(ignore));
  return {
    code: isOurs ? thrown.code : "workflow_failed",
    // Not the paths, which may hold a short secret, such as a PIN, by chance.
    ...vault.mask({ message: messageOf(thrown), step, source: site && text?.split("\n")[site.line - 1]?.trim() }),
    ...site,
    expected: vault.maskOwn(expected),
    actual: vault.maskOwn(actual),
  };
}

/** What the page showed and logged when the run failed. A part that cannot be had is left out. */
export async function gatherEvidence(
  { thrown }: Fault,
  { driver, registry, vault, tab }: { driver: Driver; registry: Registry; vault: Vault; tab: string | undefined },
): Promise<Evidence> {
  if (hasCode(thrown, "browser_closed", "daemon_unreachable", "cancelled")) return {};
  const ask = (name: string, params: Params = {}): Promise<(Outcome & { data: Params }) | undefined> =>
    Promise.try(() =>
      driver.send(registry.match([name]).command, { tab, timeout: EVIDENCE_TIMEOUT_MS, ...params }),
    ).catch(ignore);
  const secretsOnShow = async (): Promise<string[] | undefined> => {
    if (vault.values.size === 0) return [];
    const shown = (await ask("snapshot", { all: true, reveal: true }))?.text;
    if (shown === undefined) return undefined;
    const whole = [...vault.values].filter((value) => shown.includes(value));
    return whole.length > 0 || vault.mask(shown) === shown ? whole : undefined;
  };

  const [address, snapshot, messages] = await Promise.all([
    ask("get", { what: "url" }),
    ask("snapshot", { maxOutput: EVIDENCE_BUDGET }),
    ask("console", { all: true }),
  ]);
  // A picture cannot be masked afterwards. Only secrets that the page already shows are sent to it.
  let shown = await secretsOnShow();
  if (shown?.length && driver.ownsSession) {
    await ask("eval", { js: `(${blankOut})(${JSON.stringify(shown)}, ${JSON.stringify(MASK)})` });
    shown = await secretsOnShow();
  }
  const path = (): string => join(mkdtempSync(`${makePrivateFolder(outputFolder())}/failure-`), "page.png");
  const shot = snapshot && shown?.length === 0 ? await ask("screenshot", { path: path() }) : undefined;
  return {
    url: vault.mask(address?.data.url as string | undefined),
    screenshot: shot?.data.path as string | undefined,
    snapshot: vault.mask(snapshot?.text),
    console: messages && fitText(vault.mask(messages.text), EVIDENCE_BUDGET),
  };
}

/** Runs in the page. */
function blankOut(secrets: string[], mask: string): void {
  const hide = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, mask), text);
  const nodes = document.createTreeWalker(document);
  for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
    if (node instanceof Text) node.data = hide(node.data);
    const field = node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement ? node : undefined;
    if (field && hide(field.value) !== field.value) field.value = hide(field.value);
  }
}
