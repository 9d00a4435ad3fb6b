// The script that runs first in every document, in our isolated world. The daemon calls its exports.

import type { Handle, Point } from "../protocol/markup.ts";
import { type Aim, aim, aimThroughFrame, requireEnabled } from "./core/aim.ts";
import { focusedElement } from "./core/dom.ts";
import { arm, installGuard } from "./core/guard.ts";
import { giveAreasBoxes } from "./core/image-maps.ts";
import { installResizeFilter } from "./core/resizes.ts";
import { watchPasswordFields } from "./core/secrets.ts";
import { elementOf, handleOf, type Refusal, send, state } from "./core/state.ts";
import { describe } from "./view/tokens.ts";

export { aim, aimThroughFrame, frameOrigin, takeRemedy } from "./core/aim.ts";
export { isKeySink } from "./core/code-editors.ts";
export { contains, isInViewport } from "./core/dom.ts";
export {
  countBoxes,
  offerCopy,
  offerPaste,
  pageDisplays,
  prepareField,
  readField,
  readyToSelectAll,
  requireFocus,
  selectBox,
  selectContent,
  setValue,
} from "./core/fields.ts";
export { disarm } from "./core/guard.ts";
export * from "./core/inspect.ts";
export { isReachable } from "./core/labels.ts";
export { awaitTransitions, nextFrame, noteRunningAnimations } from "./core/motion.ts";
export { boxesMatching, countMatches, pick, placeOf } from "./core/pick.ts";
export { awaitFirstRender } from "./core/placeholder.ts";
export { muteResizes } from "./core/resizes.ts";
export { adoptClosedRoots, noticeHosts, takeSuspects } from "./core/shadow-probe.ts";
export { yieldToPage } from "./core/tasks.ts";
export { isViewCurrent, view } from "./view/view.ts";
export { describe, elementOf, handleOf };

export function aimAndArm(element: Element, force: boolean): Aim {
  if (!force) requireEnabled(element);
  const point = aim(element, force);
  if (!force) arm(element);
  return point;
}

export function aimAndArmThroughFrame(frame: Element, inner: Point, force: boolean): Aim {
  const point = aimThroughFrame(frame, inner, force);
  if (!force) arm();
  return point;
}

export function describeFocused(): string | undefined {
  const focused = focusedElement();
  return focused && focused !== document.body ? describe(focused) : undefined;
}

export function markListening(kinds: ("click" | "press" | null)[], nodes: Node[]): void {
  nodes.forEach((node, index) => {
    const kind = kinds[index];
    if (!(node instanceof Element)) return;
    if (kind) state.listening.set(node, kind);
    else state.listening.delete(node);
  });
}

type Script = Record<string, (...args: unknown[]) => unknown>;

export interface Answer {
  value?: unknown;
  refused?: Refusal;
  /** An element among the arguments has left the document. */
  gone?: Handle;
}

/** Runs an export of a page script. Arguments and the answer travel as JSON, with elements as handles. */
export async function invoke(key: number, script: Script, name: string, argsJson: string): Promise<string> {
  state.key = key;
  const answer: Answer = {};
  const args: unknown[] = JSON.parse(argsJson, (_, value) => {
    if (typeof value?.$element !== "string") return value;
    const element = elementOf(value.$element);
    if (!element?.isConnected) answer.gone = value.$element;
    return element;
  });
  try {
    if (!answer.gone) answer.value = await script[name]?.(...args.map((arg) => arg ?? undefined));
  } catch (thrown) {
    if (!(thrown instanceof Object && "refusal" in thrown)) throw thrown;
    answer.refused = thrown as Refusal;
  }
  return JSON.stringify(answer);
}

installGuard();
installResizeFilter();
giveAreasBoxes();
watchPasswordFields();
// Chrome tells of a link's download only once it has begun, which is too late for the click's reply.
navigation.addEventListener("navigate", ({ downloadRequest }) => downloadRequest !== null && send("download"));
