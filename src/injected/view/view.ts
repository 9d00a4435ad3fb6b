import type { Lines } from "../../protocol/markup.ts";
import { closest } from "../core/dom.ts";
import { hasSuspects } from "../core/shadow-probe.ts";
import { state } from "../core/state.ts";
import { hintAtWall } from "../core/wall-hint.ts";
import { LineWriter } from "./line-writer.ts";
import { Output } from "./output.ts";
import { type TreeOptions, TreeWriter } from "./tree-writer.ts";
import { walk } from "./walk.ts";

export interface ViewOptions {
  /** Say which lines are in the viewport. */
  screen?: boolean;
  tree?: TreeOptions;
}

export interface DocumentView extends Lines {
  title: string;
  /** Some elements may hold closed shadow roots, which the daemon should look for. */
  hasSuspects: boolean;
}

let hasChanged = true;
const observer = new MutationObserver(markChanged);

/** One mutation is enough to know, so the page pays for no more until the next view. */
function markChanged(): void {
  hasChanged = true;
  observer.disconnect();
}

function watchForChanges(): void {
  hasChanged = false;
  observer.takeRecords();
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of ["input", "scroll", "resize", "transitionend", "animationend", "pointermove", "keydown"]) {
    addEventListener(type, markChanged, { capture: true, passive: true });
  }
}

/** Whether the last whole view can stand as the state before an action. */
export function isViewCurrent(): boolean {
  // Mutations inside a shadow root do not reach the document's observer.
  return !hasChanged && observer.takeRecords().length === 0 && state.shadowRoots.length === 0;
}

export function view(options: ViewOptions, scope?: Element): DocumentView {
  const output = new Output(options.screen === true);
  const writer = options.tree ? new TreeWriter(output, options.tree) : new LineWriter(output);
  const root = scope ?? topModal() ?? document.body ?? document.documentElement;
  const shadowRoots = root ? walk(root, writer).shadowRoots : [];
  if (!scope) state.shadowRoots = shadowRoots;
  writer.endLine();
  hintAtWall();
  if (!scope && !options.tree) watchForChanges();
  return { lines: output.lines, onScreen: output.onScreen, title: document.title, hasSuspects: hasSuspects() };
}

/** While a modal dialog is open, the rest of the page is inert. */
function topModal(): Element | undefined {
  const modals = document.querySelectorAll("dialog:modal");
  if (modals.length < 2) return modals[0];
  return (
    closest(document.activeElement ?? undefined, (element) => element.matches("dialog:modal")) ??
    modals[modals.length - 1]
  );
}
