/** An editor that takes keys through a hidden input, which holds only a scrap of the text, and paints its lines apart. */
export interface CodeEditor {
  root: Element;
  /** The part with the lines and the gutter. */
  paint: Element | null;
  /** The lines that it has painted. */
  text(): string;
}

/** Monaco, CodeMirror 5 and Ace. */
const KINDS = [
  { input: ".inputarea, .native-edit-context", root: ".monaco-editor", paint: ".view-lines", line: ".view-line" },
  {
    input: ".CodeMirror > div > textarea",
    root: ".CodeMirror",
    paint: ".CodeMirror-scroll",
    line: ".CodeMirror-code .CodeMirror-line",
  },
  { input: ".ace_text-input", root: ".ace_editor", paint: ".ace_scroller", line: ".ace_text-layer .ace_line" },
];
const INPUTS = KINDS.map(({ input }) => input).join();

export function codeEditorOf(input: Element): CodeEditor | undefined {
  const kind = input.matches(INPUTS) ? KINDS.find((each) => input.matches(each.input)) : undefined;
  const root = kind && input.closest(kind.root);
  if (!root) return undefined;
  const paint = root.querySelector(kind.paint);
  // Lines are reused, and so are in no order in the DOM.
  const text = (): string =>
    [...(paint?.querySelectorAll(kind.line) ?? [])]
      .map((line) => ({ top: line.getBoundingClientRect().top, content: line.textContent }))
      .sort((a, b) => a.top - b.top)
      .map(({ content }) => content)
      .join("\n");
  return { root, paint, text };
}

/** Terminals take keys through a field that is never seen, and that holds nothing. */
export function isKeySink(field: Element): boolean {
  const { width, height } = field.getBoundingClientRect();
  return width <= 2 || height <= 2 || getComputedStyle(field).opacity === "0";
}
