import { OrielError } from "../../protocol/errors.ts";
import { hasMadeChips, hasTyped } from "../../view/entry.ts";
import { plainLine } from "../../view/search.ts";
import { PageElement } from "../element.ts";
import type { TargetInput } from "../find.ts";
import { type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import { actOn } from "./action.ts";
import { Entry, type FillReport } from "./fill.ts";
import { actOnFocus, type KeyReport, typeText } from "./keys.ts";
import { acting } from "./script.ts";

/** Adds text at the end of a field, key by key. */
export async function type(page: Page, target: TargetInput, text: string): Promise<FillReport> {
  const { keyboard } = page.tab;
  let entry: Entry | undefined;
  const report = await actOn(
    page,
    target,
    async (element, action) => {
      if (await page.call(acting, "hasField", element)) {
        entry = await Entry.begin(action, element, text, true);
        const isAtEnd =
          entry.field.entry === "editor"
            ? !entry.field.value
            : await page.call(acting, "moveCaretToEnd", entry.element);
        if (!isAtEnd && entry.field.value) await action.send(() => keyboard.press(keyboard.parse(END_OF_TEXT)));
      } else {
        action.element = new PageElement(
          element.world,
          await page.call(acting, "giveFocus", element, page.options.force === true),
        );
      }
      await typeText(action, text);
    },
    async (element, action) => {
      if (!entry || !action.isPageStill) return;
      const { field } = entry;
      // Enter may have sent the text and cleared the field.
      const mayBeEmptied =
        /[\r\n]/.test(text) ||
        (field.entry === "plain" && (await page.call(core, "isKeySink", element).catch(unlessGone)) === true);
      // At a comma, a field for tags or recipients turns what it holds into a chip.
      const shown = /[,;]/.test(text) ? (await action.newLines()).map(plainLine).join("\n") : "";
      await entry.verify(
        (held) => mayBeEmptied || hasTyped(field.value, text, held) || hasMadeChips(text, held, shown),
      );
    },
  );
  return entry ? entry.finish(report) : { ...report, value: "" };
}

const END_OF_TEXT = process.platform === "darwin" ? "End" : "Control+End";

/** Sends text to whatever has the focus: as keys, or in one piece as an input method would. */
export function enterText(page: Page, text: string, how: "keys" | "insert"): Promise<KeyReport> {
  return actOnFocus(page, async (action) => {
    const { element } = action;
    const focus = element && (await page.callIn(element.world, acting, "inspectFocus"));
    if (focus?.isSecret) page.session.secrets.addTyped(text);
    if (how === "keys") return typeText(action, text);
    if (!focus?.takesText)
      throw new OrielError(
        "not_editable",
        `no field has the focus${element ? `: ${element} has it` : ""}. Use \`oriel focus\` first, or \`oriel fill\`.`,
      );
    await action.send(() => page.tab.keyboard.insert(text));
  });
}
