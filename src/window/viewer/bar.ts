import { isEnter, make, type Send } from "./dom.ts";

const HINT = "open, search, find, back, forward, reload, zoom, window, close";

/** The command line at the foot of the window. It is there only on demand. */
export class Bar {
  private readonly field = make("input", { ariaLabel: "Command", placeholder: HINT, spellcheck: false });
  readonly element = make("label", { id: "bar", hidden: true }, make("b", {}, ":"), this.field);
  /** The page's address, which `open` starts from. */
  address = "";

  constructor(send: Send, returnFocus: () => void) {
    this.field.onblur = () => document.hasFocus() && this.close();
    this.field.onkeydown = (event) => {
      if (!isEnter(event) && event.key !== "Escape") return;
      event.preventDefault();
      if (isEnter(event) && this.field.value.trim()) send({ type: "command", line: this.field.value });
      this.close();
      returnFocus();
    };
  }

  open(text: string): void {
    const start = text && `${text} `;
    this.field.value = start + (text === "open" && this.address !== "about:blank" ? this.address : "");
    this.element.hidden = false;
    this.field.focus();
    this.field.setSelectionRange(start.length, this.field.value.length);
  }

  close(): void {
    this.element.hidden = true;
  }
}
