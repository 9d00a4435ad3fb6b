import { split } from "shlex";

/** One command of a tour. Every command must succeed. */
export interface Step {
  name: string;
  argv: string[];
  /** What agent-browser needs for the same work. Empty if it has no such command. */
  peer: string[][];
  /** Text that the reply must hold. */
  shows?: string;
}

interface Options {
  shows?: string;
  /** An expression that is true in the page at the end of the tour. */
  judge?: string;
  /** The peer's line, where it differs. */
  peer?: string | false;
  /** The peer must look at the page again, to learn what Oriel's reply tells. */
  sees?: boolean;
  /** Its time may depend on the page's size. */
  grows?: boolean;
}

const ACTS = { sees: true };
const GROWS = { grows: true };
const OURS = { peer: false } as const;

const LINES: Record<string, Options> = {
  "open URL?first": { ...ACTS, ...GROWS, shows: "Add one" },
  "tab new URL?second": {},
  "tab list": { shows: "second" },
  "tab close": {},
  "open URL": ACTS,
  back: { ...ACTS, shows: "?first" },
  forward: ACTS,
  reload: ACTS,
  snapshot: { ...GROWS, shows: "Add one" },
  "snapshot -i": { ...GROWS, shows: "Add one" },
  "snapshot --all": { ...GROWS, peer: "snapshot", shows: "Add one" },
  "click #add": { ...ACTS, ...GROWS, judge: "count.textContent >= 1" },
  "diff snapshot": GROWS,
  "find text 'Add one' click": { ...ACTS, ...GROWS, judge: "count.textContent >= 2" },
  "find Sink": { ...OURS, ...GROWS, shows: "Sink" },
  "dblclick #count": { ...ACTS, judge: "did.dblclick" },
  "hover #tip": { ...ACTS, judge: "did.hover" },
  "focus #tip": { ...ACTS, judge: "did.focus" },
  "fill #query lamp": { ...ACTS, ...GROWS, judge: 'query.value === "lamp"' },
  "type #note ab": ACTS,
  "press c": { ...ACTS, judge: 'note.value.startsWith("abc")' },
  "keydown Shift": ACTS,
  "keyup Shift": ACTS,
  "keyboard type de": ACTS,
  "keyboard inserttext fg": { ...ACTS, judge: 'note.value === "abcdefg"' },
  "check #box": ACTS,
  "uncheck #box": { ...ACTS, judge: "did.changes === 2" },
  "select #order Price": { ...ACTS, judge: 'order.value === "Price"' },
  "upload #file FOLDER/upload.txt": { ...ACTS, judge: "file.files.length === 1" },
  "download #save FOLDER/notes.txt": {},
  "drag #source #sink": { ...ACTS, judge: "did.drop" },
  "mouse move 600 400": ACTS,
  "mouse down": ACTS,
  "mouse up": ACTS,
  "mouse wheel 200": ACTS,
  "scroll down 600": { ...ACTS, ...GROWS },
  "scrollintoview #add": { ...ACTS, ...GROWS },
  "clipboard write hello": OURS,
  "clipboard read": { ...OURS, shows: "hello" },
  "get title": { shows: "Wide" },
  "get url": { shows: "127.0.0.1" },
  "get text #sink": { ...GROWS, shows: "Sink" },
  "get html #sink": { shows: "Sink" },
  "get value #query": { shows: "lamp" },
  "get attr #save href": { shows: "notes.txt" },
  "get count #add": { shows: "1" },
  "get box #add": {},
  "get styles #add": {},
  "is visible #add": { shows: "true" },
  "wait #add": {},
  "wait --text Sink": GROWS,
  "expect #query --value lamp": OURS,
  read: GROWS,
  "read URL": { shows: "Sink" },
  "screenshot FOLDER/shot.png": GROWS,
  "diff screenshot --baseline FOLDER/shot.png": GROWS,
  "screenshot FOLDER/part.png --annotate": GROWS,
  "screenshot FOLDER/full.png --full": {},
  "pdf FOLDER/page.pdf": {},
  "verify URL": OURS,
  "resize 375,1280": { ...OURS, ...GROWS },
  a11y: {},
  motion: { ...OURS, ...GROWS },
  "seek 0": OURS,
  "seek --resume": OURS,
  console: {},
  errors: {},
  challenge: OURS,
  "dialog status": {},
  "webmcp list": {},
  "set viewport 1280 720": {},
  "set media light": {},
  "set geo 48 11": {},
  "set offline off": {},
  "cookies set flavour oat": {},
  "cookies get": { shows: "oat" },
  "storage local set size large": {},
  "storage local get size": { shows: "large" },
  "state save FOLDER/state.json": {},
  "cookies clear": {},
  "state load FOLDER/state.json": {},
  "network route **/ads --abort": {},
  "network unroute": {},
  "network requests": {},
  "network har start": {},
  "network har stop FOLDER/page.har": {},
  "session list": OURS,
  "clock pause": OURS,
  "clock step 100": OURS,
  "clock resume": OURS,
};

/** The commands in order, and last an `eval` that asks the page whether each action did its work. */
export function tourOf(url: string, folder: string, isLarge = false): Step[] {
  const lines = Object.entries(LINES).filter(([, { grows }]) => grows || !isLarge);
  const words = (line: string): string[] =>
    split(line).map((word) => word.replace("URL", url).replace("FOLDER", folder));
  const steps = lines.map(([line, { peer = line, sees, shows }]) => ({
    name: line.replace(/\?\w+|FOLDER\//, ""),
    argv: words(line),
    peer: peer === false ? [] : [words(peer), ...(sees ? [["snapshot", "-i"]] : [])],
    shows,
  }));
  const judges = lines.flatMap(([line, { judge }]) => (judge ? `(${judge}) ? "" : ${JSON.stringify(line)}` : []));
  const argv = ["eval", `[${judges}].join("") || "all done"`];
  const judging = { name: "eval", argv, peer: [argv], shows: "all done" };
  // A state that is loaded may reload the page.
  const at = steps.findIndex(({ name }) => name.startsWith("get "));
  return steps.toSpliced(at, 0, judging);
}
