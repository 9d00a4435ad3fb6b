import { FRAME_MARK, type Lines, writeToken } from "../../protocol/markup.ts";
import { clip, oneLine } from "../../protocol/wording.ts";
import { isInViewport } from "../core/dom.ts";
import { handleOf } from "../core/state.ts";

/** Collects finished lines, and where each is on the page. */
export class Output implements Lines {
  readonly lines: string[] = [];
  onScreen = "";

  constructor(private readonly tracksScreen: boolean) {}

  add(line: string, owner: Element): void {
    this.lines.push(line);
    if (this.tracksScreen) this.onScreen += isInViewport(owner) ? "1" : "0";
  }

  addFrame(frame: Element, indent = ""): void {
    const handle = handleOf(frame);
    const name = clip(
      oneLine(frame.getAttribute("title") ?? frame.getAttribute("aria-label") ?? frame.getAttribute("name") ?? ""),
      50,
    );
    this.add(
      `${FRAME_MARK}${handle} ${indent}${writeToken({ handle, row: "", role: "iframe", name, state: "", wraps: false })}`,
      frame,
    );
  }
}
