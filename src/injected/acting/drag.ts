import { parentOf } from "../core/dom.ts";

let watched: { source: Element; before: string; wasDropped: boolean } | undefined;

/** Where the source lies, whatever is scrolled, how many lines a diagram has, and all the page's text in its order. */
function arrangement(source: Element): string {
  let { x, y } = source.getBoundingClientRect();
  for (let ancestor = parentOf(source); ancestor; ancestor = parentOf(ancestor)) {
    x += ancestor.scrollLeft;
    y += ancestor.scrollTop;
  }
  const lines = document.querySelectorAll("path, line, polyline").length;
  const { value } = source as HTMLInputElement;
  return [source.isConnected, Math.round(x), Math.round(y), value, lines, document.body.innerText].join();
}

function noteDrop(): void {
  if (watched) watched.wasDropped = true;
}

export function watchDrag(source: Element): void {
  watched = { source, before: arrangement(source), wasDropped: false };
  addEventListener("drop", noteDrop, { capture: true });
}

export function didDragAnything(): boolean {
  if (!watched) return false;
  const { source, before, wasDropped } = watched;
  watched = undefined;
  // What happens on a canvas cannot be seen from here.
  return wasDropped || source instanceof HTMLCanvasElement || arrangement(source) !== before;
}
