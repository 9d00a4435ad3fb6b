import type { Send } from "./dom.ts";

const BUTTONS = ["left", "middle", "right", "back", "forward"] as const;
const PIXELS_A_LINE = 40;

/** As Chrome's protocol counts them. */
export function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent): number {
  return Number(altKey) | (Number(ctrlKey) << 1) | (Number(metaKey) << 2) | (Number(shiftKey) << 3);
}

/** Sends the mouse and the wheel to the page. A drag goes on past the window's edge. */
export function forwardPointer(canvas: HTMLElement, send: Send, onPress: (event: MouseEvent) => void): void {
  const pointerOf = (event: MouseEvent): { x: number; y: number; modifiers: number } => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top, modifiers: modifiersOf(event) };
  };
  let pressed: (typeof BUTTONS)[number] | undefined;
  const forward = (type: "mousePressed" | "mouseReleased" | "mouseMoved", event: MouseEvent): void => {
    const isMove = type === "mouseMoved";
    const button = (isMove ? pressed : BUTTONS[event.button]) ?? "none";
    send({ type, ...pointerOf(event), button, buttons: event.buttons, clickCount: isMove ? 0 : event.detail });
  };

  canvas.onmousedown = (event) => {
    event.preventDefault();
    pressed = BUTTONS[event.button];
    onPress(event);
    forward("mousePressed", event);
  };
  window.addEventListener("mouseup", (event) => {
    if (!pressed) return;
    event.preventDefault();
    forward("mouseReleased", event);
    if (event.buttons === 0) pressed = undefined;
  });
  window.addEventListener("mousemove", (event) => (pressed || event.target === canvas) && forward("mouseMoved", event));
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const unit = [1, PIXELS_A_LINE, canvas.clientHeight][event.deltaMode] ?? 1;
      send({ type: "mouseWheel", ...pointerOf(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
    },
    { passive: false },
  );
}
