// A copy or paste command is the one way to the clipboard that needs no permission and no secure page.
// These listeners take such a command over, so that the page gets nothing of it.

let stop: AbortController | undefined;
let pasted: string | undefined;

/** With `text`, the next copy puts it on the clipboard. Without, the next paste is only read. */
export function armClipboard(text?: string): void {
  stop = new AbortController();
  pasted = undefined;
  const options = { capture: true, signal: stop.signal };
  const takeOver = (event: ClipboardEvent): void => {
    if (text !== undefined) event.clipboardData?.setData("text/plain", text);
    pasted = text ?? event.clipboardData?.getData("text/plain");
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("keydown", (event) => event.stopImmediatePropagation(), options);
  addEventListener("beforecopy", (event) => event.preventDefault(), options);
  addEventListener(text === undefined ? "paste" : "copy", takeOver, options);
}

/** The text that was read or written, or nothing if the command never came. */
export function takeClipboard(): string | undefined {
  stop?.abort();
  return pasted;
}
