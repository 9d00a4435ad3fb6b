import { findFocus } from "../browser/focus.ts";
import type { Tab } from "../browser/tab.ts";
import { ignore } from "../protocol/errors.ts";
import type { PersonInput } from "./messages.ts";
import { person, withPage } from "./person-script.ts";

/** Past this many unanswered events the page is busy, and movement is dropped so that it does not pile up. */
const MOST_UNANSWERED = 30;
const NUMPAD = 3;

/** Sends a person's input to a tab, in the order it came. */
export class Input {
  private turn: Promise<unknown> = Promise.resolve();
  private unanswered = 0;

  constructor(private readonly tab: Tab) {}

  send(input: PersonInput, pixelRatio: number): void {
    const isMovement = input.type === "mouseMoved" || input.type === "mouseWheel";
    if (isMovement && this.unanswered > MOST_UNANSWERED) return;
    this.unanswered++;
    this.tab.lastView = undefined;
    this.turn = this.turn.then(() => {
      const sent = this.dispatch(input, pixelRatio)
        .catch(ignore)
        .finally(() => this.unanswered--);
      // Chrome keeps the order of single events. A paste takes several calls.
      return input.type === "paste" ? sent : undefined;
    });
  }

  private dispatch(input: PersonInput, pixelRatio: number): Promise<unknown> {
    const { cdp, keyboard } = this.tab;
    if ("x" in input) {
      // The tab is drawn magnified, and takes positions in those pixels.
      const position = { x: input.x * pixelRatio, y: input.y * pixelRatio };
      const force = "buttons" in input && input.buttons !== 0 ? 0.5 : 0;
      return cdp.send("Input.dispatchMouseEvent", { ...input, ...position, force });
    }
    if ("key" in input) return cdp.send("Input.dispatchKeyEvent", { ...input, isKeypad: input.location === NUMPAD });
    const { type, text } = input;
    if (type === "insert") return keyboard.insert(text);
    if (type === "compose")
      return cdp.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    return withPage(this.tab, async (page) => {
      const { frame } = await findFocus(page);
      if (!(await page.callIn(frame, person, "paste", text))) await keyboard.insert(text);
    });
  }
}
