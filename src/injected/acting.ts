// What the less common actions need in the page. It is loaded on first use.

export { armClipboard, takeClipboard } from "./acting/clipboard.ts";
export { didDragAnything, watchDrag } from "./acting/drag.ts";
export * from "./acting/forms.ts";
export * from "./acting/options.ts";
export { scrollOnce } from "./acting/scroll.ts";
