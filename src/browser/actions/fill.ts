import type { Field } from "../../injected/core/fields.ts";
import { OrielError } from "../../protocol/errors.ts";
import { MASK, quote } from "../../protocol/wording.ts";
import { compareEntry } from "../../view/entry.ts";
import { PageElement } from "../element.ts";
import type { TargetInput } from "../find.ts";
import { type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import { type Action, actOn, type ElementReport } from "./action.ts";

export interface FillReport extends ElementReport {
  /** What the field holds afterwards. */
  value: string;
}

/** Replaces a field's content, and checks that the page kept it. */
export async function fill(page: Page, target: TargetInput, text: string): Promise<FillReport> {
  let entry: Entry | undefined;
  const report = await actOn(
    page,
    target,
    async (element, action) => {
      entry = await Entry.begin(action, element, text, false);
      await entry.replace(text);
      // A mask that works on key events drops text that arrives all at once.
      if (entry.field.entry === "plain" && (await entry.hasLost(text))) await entry.replace(text, true);
    },
    async () => entry?.verify(text),
  );
  return (entry as Entry).finish(report, text);
}

/** Text going into one field. */
export class Entry {
  private value?: string;

  private constructor(
    private readonly action: Action,
    readonly element: PageElement,
    readonly field: Field,
  ) {}

  /** Checks and focuses the field that an element stands for. */
  static async begin(action: Action, target: PageElement, text: string, appends: boolean): Promise<Entry> {
    const { page } = action;
    const field = await page.call(core, "prepareField", target, text, { force: page.options.force === true, appends });
    action.element = new PageElement(target.world, field.token);
    if (field.isSecret && !(await page.call(core, "pageDisplays", text))) page.session.secrets.add(text);
    return new Entry(action, action.element, field);
  }

  async replace(text: string, byKeys = false): Promise<void> {
    const { action, element, field } = this;
    const { page } = action;
    const { keyboard } = page.tab;
    if (field.entry === "set") return action.send(() => page.call(core, "setValue", element, text));
    if (field.entry === "boxes") return this.fillBoxes(text);

    if (field.entry === "plain") await page.call(core, "selectContent", element);
    else await action.send(() => keyboard.press(keyboard.parse("ControlOrMeta+a")));
    if (!text || byKeys) await action.send(() => keyboard.press(["Backspace"]));
    if (byKeys) return this.type(text);
    if (text && (field.entry === "plain" || !(await page.call(core, "offerPaste", element, text))))
      await action.send(() => keyboard.insert(text));
  }

  async type(text: string): Promise<void> {
    const { keyboard } = this.action.page.tab;
    for (const { segment } of new Intl.Segmenter().segment(text.replaceAll("\r\n", "\n"))) {
      await this.action.send(() => keyboard.typeCharacter(segment));
    }
  }

  async hasLost(expected: string): Promise<boolean> {
    const { action, element, field } = this;
    const now = action.isPageStill
      ? await action.page.call(core, "readField", element, field.entry === "boxes").catch(unlessGone)
      : undefined;
    // A field that has gone, as when a code submits itself, is judged by what it held last.
    this.value = now ?? this.value;
    return now !== undefined && compareEntry(expected, now, field.entry) === "lost";
  }

  /** If text was lost, puts back what the field held, and fails. */
  async verify(expected: string): Promise<void> {
    const { action, element, field } = this;
    if (await this.hasLost(expected)) {
      const kept = field.isSecret ? "something else" : quote(this.value ?? "", 200);
      if (this.value !== field.value) await this.replace(field.value);
      const restored = (await this.hasLost(field.value)) ? "" : " It holds its old value again.";
      await action.refreshElement();
      throw new OrielError(
        "no_effect",
        `${action.element ?? element} did not keep the text: the page made it ${kept}.${restored}`,
      );
    }
    await action.refreshElement();
  }

  finish(report: ElementReport, expected: string): FillReport {
    const value = this.value ?? expected;
    if (compareEntry(expected, value, this.field.entry) === "reformatted")
      report.events.unshift({ type: "reformatted", text: "the page reformatted the text" });
    return { ...report, value: this.field.isSecret && value && !this.action.page.options.reveal ? MASK : value };
  }

  /** Each box gets its own character, whether or not the page moves the focus on by itself. */
  private async fillBoxes(code: string): Promise<void> {
    const { action, element } = this;
    const { page } = action;
    const boxes = await page.call(core, "countBoxes", element);
    for (let index = 0; index < boxes && action.isPageStill; index++) {
      const character = code.charAt(index);
      const held = await page.call(core, "selectBox", element, index);
      if (character || held)
        await action.send(() =>
          character ? page.tab.keyboard.typeCharacter(character) : page.tab.keyboard.press(["Delete"]),
        );
    }
  }
}
