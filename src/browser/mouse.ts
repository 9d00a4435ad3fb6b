import type { Protocol } from "puppeteer-core";
import type { Point } from "../protocol/markup.ts";
import type { CDPSession } from "./cdp.ts";

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

export type Button = keyof typeof BUTTON_BITS;

/** Real mouse events, in the main frame's viewport. Calls need not wait for each other: Chrome keeps their order. */
export class Mouse {
  position: Point = { x: 0, y: 0 };
  private readonly held = new Set<Button>();

  constructor(
    private readonly cdp: CDPSession,
    private readonly keyboard: { modifiers: number },
  ) {}

  move({ x, y }: Point): Promise<unknown> {
    this.position = { x, y };
    return this.send({ type: "mouseMoved", button: [...this.held][0] ?? "none" });
  }

  /** Chrome holds a move back until the next frame, unless other input comes after it. This sends the release of no key, which the guard swallows. */
  moveNow(point: Point): Promise<unknown> {
    return Promise.all([this.move(point), this.cdp.send("Input.dispatchKeyEvent", { type: "keyUp" })]);
  }

  get isDragging(): boolean {
    return this.held.size > 0;
  }

  down(button: Button, clickCount = 1): Promise<unknown> {
    this.held.add(button);
    return this.send({ type: "mousePressed", button, clickCount });
  }

  up(button: Button, clickCount = 1): Promise<unknown> {
    this.held.delete(button);
    return this.send({ type: "mouseReleased", button, clickCount });
  }

  wheel(deltaX: number, deltaY: number): Promise<unknown> {
    return this.send({ type: "mouseWheel", deltaX, deltaY });
  }

  click(point: Point, button: Button, times = 1): Promise<unknown> {
    const sent = [this.move(point)];
    for (let clickCount = 1; clickCount <= times; clickCount++)
      sent.push(this.down(button, clickCount), this.up(button, clickCount));
    return Promise.all(sent);
  }

  private send(event: Omit<Protocol.Input.DispatchMouseEventRequest, "x" | "y">): Promise<unknown> {
    const buttons = [...this.held].reduce((bits, button) => bits | BUTTON_BITS[button], 0);
    const force = buttons === 0 ? 0 : 0.5;
    return this.cdp.send("Input.dispatchMouseEvent", {
      ...event,
      ...this.position,
      buttons,
      force,
      modifiers: this.keyboard.modifiers,
    });
  }
}
