import type { WindowState } from "../messages.ts";
import { button, isEnter, make, type Send } from "./dom.ts";

/** The top of the window: what the agent asks, where the page is, and the way back. */
export class Strip {
  private readonly message = make("p", { id: "message", dir: "auto" });
  private readonly address = make("p", { id: "address" });
  private readonly controls = make("div", { className: "controls" });
  readonly element = make(
    "header",
    { hidden: true },
    make("i", { className: "mark" }),
    make("div", { className: "words" }, this.message, this.address),
    this.controls,
  );
  private rendered = "";

  constructor(private readonly send: Send) {}

  render({ request, url, isPopup, isPersonal }: WindowState): void {
    this.element.hidden = isPersonal && !request && !isPopup;
    this.message.textContent = request?.text ?? (isPersonal ? "Popup" : "You have this tab. The agent keeps off it.");
    this.address.replaceChildren(...addressParts(url));
    // Drawing the controls again would lose a half-typed answer.
    const key = JSON.stringify([request, isPopup]);
    if (key === this.rendered) return;
    this.rendered = key;

    const field = make("input", { id: "answer", placeholder: "Your answer", ariaLabel: "Your answer" });
    const finish = (): void => this.send({ type: "done", answer: field.value });
    field.onkeydown = (event) => void (isEnter(event) && finish());
    const done = button({ ask: "Send", handoff: "Done", none: "Hand back" }[request?.kind ?? "none"], finish, {
      isPrimary: request !== undefined,
    });
    done.id = "done";
    this.controls.replaceChildren(
      ...(isPopup ? [button("Close popup", () => this.send({ type: "command", line: "close" }))] : []),
      ...(request?.kind === "ask" ? [field] : []),
      ...(request || !isPersonal ? [done] : []),
    );
    field.focus();
  }

  reset(): void {
    this.rendered = "";
  }
}

/** The host stands out, as it is what a person checks before typing a password. */
function addressParts(url: string): (Node | string)[] {
  const parsed = URL.parse(url);
  if (!parsed?.host) return [url];
  return [`${parsed.protocol}//`, make("b", {}, parsed.host), parsed.pathname + parsed.search];
}
