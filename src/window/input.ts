import { findFocus } from "../browser/focus.ts";
import type { Tab } from "../browser/tab.ts";
import { ignore } from "../protocol/errors.ts";
import type { PersonInput } from "./messages.ts";
import { person, withPage } from "./person-script.ts";

/** Past this many unanswered movements the page is behind, and those that follow are merged into one. */
const MOST_UNANSWERED = 6;
const NUMPAD = 3;

/** Sends a person's input to a tab, in the order it came. */
export class Input {
  private turn: Promise<unknown> = Promise.resolve();
  private lastPress: Promise<unknown> = Promise.resolve();
  private unanswered = 0;
  private waiting?: { input: PersonInput; pixelRatio: number };

  constructor(private readonly tab: Tab) {}

  send(input: PersonInput, pixelRatio: number): void {
    const last = this.waiting?.input;
    if (last?.type !== input.type) this.flush();
    this.waiting = { input: last ? merge(last, input) : input, pixelRatio };
    if (!isMovement(input) || this.unanswered < MOST_UNANSWERED) this.flush();
  }

  /** Resolves once the page has handled every key and click so far. */
  async landed(): Promise<void> {
    await this.turn;
    await this.lastPress;
  }

  private flush(): void {
    if (!this.waiting) return;
    const { input, pixelRatio } = this.waiting;
    this.waiting = undefined;
    this.tab.lastView = undefined;
    if (isMovement(input)) this.unanswered++;
    this.turn = this.turn.then(() => {
      const sent = this.dispatch(input, pixelRatio).catch(ignore);
      if (isMovement(input)) void sent.then(() => this.onAnswered());
      else this.lastPress = sent;
      // Chrome keeps the order of single events. A paste takes several calls, and a drag whose steps overlap drops nothing.
      const isDragging = "buttons" in input && input.buttons !== 0;
      return input.type === "paste" || isDragging ? sent : undefined;
    });
  }

  private onAnswered(): void {
    this.unanswered--;
    this.flush();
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

function isMovement({ type }: PersonInput): boolean {
  return type === "mouseMoved" || type === "mouseWheel";
}

/** Turns of the wheel add up. Of anything else, the later stands. */
function merge(first: PersonInput, second: PersonInput): PersonInput {
  if (first.type !== "mouseWheel" || second.type !== "mouseWheel") return second;
  return { ...second, deltaX: first.deltaX + second.deltaX, deltaY: first.deltaY + second.deltaY };
}
