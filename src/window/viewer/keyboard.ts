import { chordOf, isPlainKey } from "../chord.ts";
import type { Bar } from "./bar.ts";
import { make, type Send } from "./dom.ts";
import { modifiersOf } from "./pointer.ts";

const IS_MAC = navigator.platform.startsWith("Mac");
/** An input method has taken the key. */
const COMPOSING = 229;
/** Named, as the tab's browser may be on a system with other chords for them. */
const EDITING: Record<string, string> = { a: "selectAll", c: "copy", x: "cut", z: "undo", "shift+z": "redo" };
const PRIMARY = IS_MAC ? "meta+" : "ctrl+";
const PASTE_CHORDS = [`${PRIMARY}v`, `${PRIMARY}shift+v`, "shift+insert"];

/** Sends keys to the page. An unseen text area holds the focus, so that input methods and pasting work. */
export class Keyboard {
  readonly element = make("textarea", { id: "keys", ariaLabel: "The page", spellcheck: false, autocapitalize: "off" });
  keys: Record<string, string> = {};
  private readonly down = new Set<string>();

  constructor(
    private readonly send: Send,
    private readonly bar: Bar,
  ) {
    const { element } = this;
    element.onkeydown = (event) => this.onKeyDown(event);
    element.onkeyup = (event) => void (this.down.delete(event.code) && this.forward("keyUp", event));
    element.onpaste = (event) => {
      event.preventDefault();
      const text = event.clipboardData?.getData("text/plain");
      if (text) send({ type: "paste", text });
    };
    element.addEventListener("compositionupdate", ({ data }) => send({ type: "compose", text: data }));
    element.addEventListener("compositionend", ({ data }) => {
      send(data ? { type: "insert", text: data } : { type: "compose", text: "" });
      element.value = "";
    });
    // Text with no key behind it, as from an emoji picker.
    element.addEventListener("input", (event) => {
      const { isComposing, inputType, data } = event as InputEvent;
      if (isComposing) return;
      if (inputType === "insertText" && data) send({ type: "insert", text: data });
      element.value = "";
    });
  }

  /** An input method opens its list beside the focus, so the text area goes to where the person clicked. */
  focus(click?: MouseEvent): void {
    if (click) this.element.style.translate = `${click.offsetX}px ${click.offsetY}px`;
    this.element.focus({ preventScroll: true });
  }

  private onKeyDown(event: KeyboardEvent): void {
    const chord = chordOf(event);
    if (event.isComposing || event.keyCode === COMPOSING || event.key === "Dead" || PASTE_CHORDS.includes(chord))
      return;
    event.preventDefault();
    const line = isPlainKey(event) ? undefined : this.keys[chord];
    if (line && /^bar\b/.test(line)) {
      this.bar.open(line.slice("bar ".length));
    } else if (line) {
      this.send({ type: "command", line });
    } else {
      const command = chord.startsWith(PRIMARY) ? EDITING[chord.slice(PRIMARY.length)] : undefined;
      const text = textOf(event);
      this.down.add(event.code);
      this.forward(text ? "keyDown" : "rawKeyDown", event, { text, commands: command ? [command] : undefined });
    }
  }

  private forward(
    type: "keyDown" | "rawKeyDown" | "keyUp",
    event: KeyboardEvent,
    extra: { text?: string; commands?: string[] } = {},
  ): void {
    const { key, code, keyCode: windowsVirtualKeyCode, location, repeat: autoRepeat } = event;
    // The modifiers that chose a character, as AltGr does, would make it a chord in the tab.
    const modifiers = extra.text && key !== "Enter" ? Number(event.shiftKey) << 3 : modifiersOf(event);
    this.send({ type, key, code, windowsVirtualKeyCode, location, autoRepeat, modifiers, ...extra });
  }
}

function textOf(event: KeyboardEvent): string | undefined {
  if (event.key === "Enter") return "\r";
  const isChord = event.metaKey || event.ctrlKey || (event.altKey && !IS_MAC);
  return [...event.key].length === 1 && (!isChord || event.getModifierState("AltGraph")) ? event.key : undefined;
}
