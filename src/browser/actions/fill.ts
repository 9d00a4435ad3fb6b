import type { Field } from "../../injected/core/fields.ts";
import { OrielError } from "../../protocol/errors.ts";
import { MASK, quote } from "../../protocol/wording.ts";
import { compareEntry } from "../../view/entry.ts";
import { PageElement } from "../element.ts";
import type { TargetInput } from "../find.ts";
import { type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import { type Action, actOn, type ElementReport } from "./action.ts";
import { typeText } from "./keys.ts";

export interface FillReport extends ElementReport {
  /** What the field holds afterwards. */
  value: string;
}

/** Replaces a field's content, and checks that the page kept it. */
export async function fill(page: Page, target: TargetInput, text: string): Promise<FillReport> {
  let entry: Entry | undefined;
  const hasAll = (held: string): boolean => compareEntry(text, held, entry?.field.entry) !== "lost";
  const report = await actOn(
    page,
    target,
    async (element, action) => {
      entry = await Entry.begin(action, element, text, false);
      await entry.replace(text);
      // A mask that works on key events drops text that arrives all at once.
      if (entry.field.entry === "plain" && !(await entry.holds(hasAll))) await entry.replace(text, true);
    },
    async () => entry?.verify(hasAll),
  );
  return (entry as Entry).finish(report, text);
}

/** Text going into one field. */
export class Entry {
  private value?: string;
  private isGone = false;

  private constructor(
    private readonly action: Action,
    readonly element: PageElement,
    readonly field: Field,
    /** A field that is to be replaced is selected as it is prepared. */
    private isSelected: boolean,
  ) {}

  /** Checks and focuses the field that an element stands for. */
  static async begin(action: Action, target: PageElement, text: string, appends: boolean): Promise<Entry> {
    const { page } = action;
    const field = await page.call(core, "prepareField", target, text, { force: page.options.force === true, appends });
    action.element = new PageElement(target.world, field.token);
    if (field.isSecret && !(await page.call(core, "pageDisplays", text))) page.session.secrets.addTyped(text);
    return new Entry(action, action.element, field, !appends);
  }

  async replace(text: string, byKeys = false): Promise<void> {
    const { action, element, field } = this;
    const { page } = action;
    const { keyboard } = page.tab;
    if (field.entry === "set") return action.send(() => page.call(core, "setValue", element, text));
    if (field.entry === "boxes") return this.fillBoxes(text);

    const hasSelection = await this.selectAll();
    if (hasSelection && (!text || byKeys)) await this.press("Backspace");
    if (byKeys) return typeText(action, text);
    if (text && (field.entry === "plain" || !(await page.call(core, "offerPaste", element, text))))
      await action.send(() => keyboard.insert(text));
  }

  /** Reads the field back. One that has gone, as when a code submits itself, has nothing more to say against the text. */
  async holds(isRight: (held: string) => boolean): Promise<boolean> {
    const { action, element, field } = this;
    if (!action.isPageStill) return true;
    const now = await action.page.call(core, "readField", element, field.entry === "boxes").catch(unlessGone);
    this.value = now ?? this.value;
    this.isGone = now === undefined;
    return now === undefined || isRight(now);
  }

  /** If text was lost, puts back what the field held, and fails. */
  async verify(isRight: (held: string) => boolean): Promise<void> {
    const { action, field } = this;
    const [isKept] = await Promise.all([this.holds(isRight), action.refreshElement()]);
    if (this.isGone && field.entry !== "boxes") return this.verifySuccessor(isRight);
    if (isKept || (field.entry === "editor" && (await this.holdsOutOfView(isRight)))) return;
    const outcome =
      this.value === field.value
        ? "nothing changed"
        : `the page made it ${field.isSecret ? "something else" : quote(this.value ?? "", 200)}`;
    const mustRestore = this.value !== field.value;
    // Undoing also brings back an editor's formatting, and the lines that were out of view.
    if (mustRestore) await (field.entry === "editor" ? this.press("ControlOrMeta+z") : this.replace(field.value));
    const restored =
      mustRestore && (await this.holds((held) => held === field.value)) ? " It holds its old value again." : "";
    await action.refreshElement();
    throw new OrielError("no_effect", `${action.element} did not keep the text: ${outcome}.${restored}`);
  }

  /** `expected` is what the field should now hold, if that is known. */
  finish(report: ElementReport, expected?: string): FillReport {
    const value = this.value ?? expected ?? "";
    if (expected !== undefined && compareEntry(expected, value, this.field.entry) === "reformatted") {
      report.events.unshift({ type: "reformatted", text: "the page reformatted the text" });
    }
    return { ...report, value: this.field.isSecret && value && !this.action.page.options.reveal ? MASK : value };
  }

  /** A page that re-renders on input replaces the field, and may lose the text on the way. */
  private async verifySuccessor(isRight: (held: string) => boolean): Promise<void> {
    const { action } = this;
    const successor = await action.followRerender();
    const held = successor && (await action.page.call(core, "readField", successor, false).catch(unlessGone));
    if (held === undefined) return;
    this.value = held;
    if (!isRight(held))
      throw new OrielError("no_effect", `the page replaced the field with ${successor}, which did not keep the text.`);
  }

  /** Returns false for an editor with nothing in it. */
  private async selectAll(): Promise<boolean> {
    const { action, element } = this;
    if (this.field.entry !== "editor") {
      if (!this.isSelected) await action.page.call(core, "selectContent", element);
      this.isSelected = false;
      return true;
    }
    if (!(await action.page.call(core, "readyToSelectAll", element))) return false;
    await this.press("ControlOrMeta+a");
    await action.page.call(core, "requireFocus", element);
    return true;
  }

  private async holdsOutOfView(isRight: (held: string) => boolean): Promise<boolean> {
    if (!(await this.selectAll())) return false;
    await this.action.settle();
    const whole = await this.action.page.call(core, "offerCopy", this.element);
    await this.press("ArrowRight");
    if (whole === undefined || !isRight(whole)) return false;
    this.value = whole;
    return true;
  }

  private press(chord: string): Promise<void> {
    const { keyboard } = this.action.page.tab;
    return this.action.send(() => keyboard.press(keyboard.parse(chord)));
  }

  /** Each box gets its own character, whether or not the page moves the focus on by itself. */
  private async fillBoxes(code: string): Promise<void> {
    const { action, element } = this;
    const { page } = action;
    const boxes = await page.call(core, "countBoxes", element);
    for (let index = 0; index < boxes; index++) {
      if (index >= code.length && !action.isPageStill) return;
      const character = code.charAt(index);
      const held = await page.call(core, "selectBox", element, index);
      if (character || held)
        await action.send(() =>
          character ? page.tab.keyboard.typeCharacter(character) : page.tab.keyboard.press(["Delete"]),
        );
    }
  }
}
