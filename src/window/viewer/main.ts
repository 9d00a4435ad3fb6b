import type { ToViewer, WindowState } from "../messages.ts";
import { Bar } from "./bar.ts";
import { button, make, type Send } from "./dom.ts";
import { Keyboard } from "./keyboard.ts";
import { forwardPointer } from "./pointer.ts";
import { drawPrompt } from "./prompts.ts";
import { Scrollbar } from "./scrollbar.ts";
import { Strip } from "./strip.ts";

const NOTICE_MS = 1500;
const NOTICE_MS_A_CHARACTER = 60;

class Viewer {
  private readonly socket: WebSocket;
  private readonly send: Send = (message) => {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  };
  private readonly canvas = make("canvas", { id: "page" });
  private readonly overlay = make("div", { id: "overlay" });
  private readonly notice = make("output", { id: "notice" });
  private readonly failure = make("section", { id: "failure" });
  private readonly rest = make("section", { id: "rest" });
  private readonly bar = new Bar(this.send, () => this.keyboard.focus());
  private readonly keyboard: Keyboard = new Keyboard(this.send, this.bar);
  private readonly strip = new Strip(this.send);
  private readonly scrollbar = new Scrollbar(this.send);
  private readonly stage = make(
    "main",
    {},
    this.canvas,
    this.keyboard.element,
    this.scrollbar.element,
    this.failure,
    this.overlay,
    this.notice,
  );
  private state?: WindowState;
  private drawn: Promise<unknown> = Promise.resolve();
  private noticeTimer?: Timer;

  constructor(secret: string) {
    this.socket = new WebSocket(`ws://${location.host}/socket`, secret);
    this.socket.onmessage = ({ data }) => (data instanceof Blob ? this.draw(data) : this.receive(JSON.parse(data)));
    this.socket.onclose = () => this.putToRest("This window has ended", "You can close it.");
    this.stage.append(this.bar.element);
    document.body.append(this.strip.element, this.stage, this.rest);
    forwardPointer(this.canvas, this.send, (event) => this.keyboard.focus(event));
    const observer = new ResizeObserver(() => this.sendSize());
    observer.observe(this.stage);
    this.watchDensity();
    addEventListener("pagehide", () => this.send({ type: "closing" }));
    // A file that is dropped here would replace the viewer.
    for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
  }

  private watchDensity(): void {
    const onChange = (): void => {
      this.sendSize();
      this.watchDensity();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", onChange, { once: true });
  }

  private sendSize(): void {
    const { clientWidth: width, clientHeight: height } = this.stage;
    if (this.state && width > 0 && height > 0) this.send({ type: "size", width, height, pixelRatio: devicePixelRatio });
  }

  /** Frames are decoded side by side, and drawn in order. */
  private draw(frame: Blob): void {
    const decoded = createImageBitmap(frame).catch(() => undefined);
    this.drawn = this.drawn.then(async () => {
      const bitmap = await decoded;
      if (bitmap && this.state) {
        const { width, height } = bitmap;
        if (width !== this.canvas.width || height !== this.canvas.height) Object.assign(this.canvas, { width, height });
        this.canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
        this.canvas.dispatchEvent(new Event("frame"));
      }
      this.send({ type: "drawn" });
    });
  }

  private receive(message: ToViewer): void {
    switch (message.type) {
      case "state":
        this.render(message.state);
        break;
      case "keys":
        this.keyboard.keys = message.keys;
        break;
      case "cursor":
        this.canvas.style.cursor = message.cursor;
        this.canvas.title = message.tooltip;
        break;
      case "scroll":
        this.scrollbar.place(message.start, message.size);
        break;
      case "copy":
        navigator.clipboard.writeText(message.text).catch(() => this.say("This browser would not take the copy."));
        break;
      case "bar":
        this.bar.open(message.text);
        break;
      case "notice":
        this.say(message.text);
        break;
      case "released":
        this.putToRest("Back with the agent", "Leave this open, and its next hand-off will appear here.");
        if (!message.staysOpen) window.close();
    }
  }

  private render(state: WindowState): void {
    const last = this.state;
    this.state = state;
    document.title = state.title || (state.url === "about:blank" ? "New window" : state.url);
    document.body.className = state.isNoteOnly ? "note" : state.url === "about:blank" ? "blank" : "live";
    this.stage.classList.toggle("loading", state.isLoading);
    this.bar.address = state.url;
    const reload = button("Try again", () => this.send({ type: "command", line: "reload" }));
    this.failure.replaceChildren(...(state.failure ? sign("There is no page to show", state.failure, reload) : []));
    if (!last) this.keyboard.focus();
    this.strip.render(state);
    if (!last) this.sendSize();
    if (!last && state.isPersonal && state.url === "about:blank" && !state.isLoading && !state.isPopup)
      this.bar.open("open");
    if (state.prompt?.id === last?.prompt?.id) return;
    // One that the person answered has gone already, and the focus may have moved on.
    if (this.overlay.hasChildNodes()) this.keyboard.focus();
    this.overlay.replaceChildren();
    const { prompt, zoom } = state;
    if (!prompt) return;
    drawPrompt(this.overlay, prompt, zoom, (value) => {
      this.overlay.replaceChildren();
      this.keyboard.focus();
      this.send({ type: "answer", id: prompt.id, value });
    });
  }

  private say(text: string): void {
    this.notice.textContent = text;
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => this.notice.replaceChildren(), NOTICE_MS + text.length * NOTICE_MS_A_CHARACTER);
  }

  private putToRest(heading: string, advice: string): void {
    this.state = undefined;
    document.title = "Oriel";
    document.body.className = "resting";
    this.canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(null);
    this.overlay.replaceChildren();
    this.strip.reset();
    this.bar.close();
    this.rest.replaceChildren(...sign(heading, advice));
  }
}

function sign(heading: string, advice: string, ...more: Node[]): Node[] {
  return [make("i", { className: "mark" }), make("h1", {}, heading), make("p", {}, advice), ...more];
}

export function start(secret: string): void {
  history.replaceState(null, "", location.pathname);
  new Viewer(secret);
}
