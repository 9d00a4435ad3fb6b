import type { Protocol } from "puppeteer-core";
import { ignore, OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import type { Tab } from "./tab.ts";

export interface Dialog {
  type: Protocol.Page.DialogType;
  message: string;
  defaultPrompt?: string;
}

export function describeDialog({ type, message }: Dialog): string {
  return `${type} dialog${message && ` ${quote(message, 500)}`}`;
}

/** A tab's JavaScript dialogs. Those with nothing to decide are accepted; the others block the page until answered. */
export class Dialogs {
  open?: Dialog;
  /** A person has the tab, and answers every dialog. */
  isAttended = false;

  constructor(private readonly tab: Tab) {
    tab.cdp.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt }) =>
      this.onOpened({ type, message, defaultPrompt }),
    );
    tab.cdp.on("Page.javascriptDialogClosed", () => this.onClosed());
  }

  async answer(accept: boolean, promptText = this.open?.defaultPrompt): Promise<void> {
    const answered = this.open;
    await this.tab.cdp.send("Page.handleJavaScriptDialog", { accept, promptText });
    if (this.open === answered) this.onClosed();
  }

  private onOpened(dialog: Dialog): void {
    const { tab } = this;
    const details = { type: "dialog", dialogType: dialog.type, message: dialog.message };
    const hasNothingToDecide = dialog.type === "alert" || dialog.type === "beforeunload";
    if (hasNothingToDecide && !tab.session.flags.noAutoDialog && !this.isAttended) {
      tab.cdp.send("Page.handleJavaScriptDialog", { accept: true }).catch(ignore);
      tab.report({ ...details, text: `${describeDialog(dialog)} was accepted` });
      return;
    }
    this.open = dialog;
    const text = `${describeDialog(dialog)} is open. Answer with \`oriel dialog accept${dialog.type === "prompt" ? " TEXT" : ""}\` or \`oriel dialog dismiss\`.`;
    tab.report({ ...details, text: this.isAttended ? `${describeDialog(dialog)} was shown to the person` : text });
    tab.block(new OrielError("dialog_open", text));
  }

  private onClosed(): void {
    if (!this.open) return;
    this.open = undefined;
    this.tab.unblock();
    this.tab.changed.notify();
  }
}
