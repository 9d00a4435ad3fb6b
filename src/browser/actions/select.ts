import type { Chooser, Offer } from "../../injected/acting/options.ts";
import { OrielError } from "../../protocol/errors.ts";
import { quote } from "../../protocol/wording.ts";
import { PageElement } from "../element.ts";
import type { TargetInput } from "../find.ts";
import { Obstacle, type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import { type Action, actOn, type ElementReport } from "./action.ts";
import { click } from "./pointer.ts";
import { acting } from "./script.ts";

export interface SelectReport extends ElementReport {
  /** The chosen options' values, or in an ARIA widget their labels, joined by commas. */
  value: string;
}

/** Chooses options in a native select or an ARIA widget, and checks that it kept them. */
export async function select(page: Page, target: TargetInput, wanted: string[]): Promise<SelectReport> {
  let isNative = false;
  let chosen: string[] = [];
  const report = await actOn(
    page,
    target,
    async (found, action) => {
      const chooser = await page.call(acting, "inspectChooser", found);
      const element = new PageElement(found.world, chooser.token);
      action.element = element;
      isNative = chooser.kind === "select";
      if (isNative) {
        chosen = await action.sendByScript(() =>
          page.call(acting, "chooseNative", element, wanted, page.options.force === true),
        );
      } else {
        const widget = new Widget(action, element, chooser);
        for (const text of wanted) chosen.push(await widget.choose(text));
        await widget.close();
      }
    },
    async (_, action) => {
      const isKept = await action.readBack((element) => hasKept(page, element, chosen, isNative));
      await action.refreshElement();
      if (isKept === false)
        throw new OrielError(
          "no_effect",
          `${action.element} did not keep ${chosen.map((each) => quote(each, 80)).join(", ")}.`,
        );
    },
  );
  return { ...report, value: chosen.join(", ") };
}

async function hasKept(page: Page, element: PageElement, chosen: string[], isNative: boolean): Promise<boolean> {
  if (isNative) return Bun.deepEquals(await page.call(acting, "selectedValues", element), chosen);
  return (await Promise.all(chosen.map((label) => page.call(acting, "hasCommitted", element, label)))).every(Boolean);
}

/** An ARIA combobox or list box, worked as a person would: open it, search it if need be, and click an option. */
class Widget {
  private readonly page: Page;

  constructor(
    private readonly action: Action,
    private readonly element: PageElement,
    private readonly chooser: Chooser,
  ) {
    this.page = action.page;
  }

  /** Returns the option's label. */
  async choose(text: string): Promise<string> {
    const { action, element, page } = this;
    if (!(await this.isOpen())) await click(action, new PageElement(element.world, this.chooser.opener));
    let offer = await this.lookFor(text);
    if ("missing" in offer && this.chooser.isSearchable) {
      const unfiltered = offer;
      await this.retype(text);
      offer = await this.lookFor(text);
      if ("missing" in offer) await this.retype(this.chooser.typed);
      if ("missing" in offer && offer.missing.endsWith(": none")) offer = unfiltered;
    }
    if ("missing" in offer) {
      await this.close();
      const advice = offer.missing.endsWith(": none") ? ". Click it to see what else it holds." : "";
      throw new OrielError("invalid_value", offer.missing + advice);
    }
    if (!offer.isSelected)
      await page.retry(
        () => this.clickOption(text),
        ({ code }) => code !== "disabled",
      );
    return offer.label;
  }

  /** A list that allows several choices stays open. */
  async close(): Promise<void> {
    if (this.chooser.kind === "listbox") return;
    await this.action.settle();
    if (!this.action.isPageStill || !(await this.isOpen().catch(unlessGone))) return;
    await this.action.send(() => this.page.tab.keyboard.press(["Escape"]));
  }

  private async isOpen(): Promise<boolean> {
    return this.chooser.kind === "listbox" || this.page.call(acting, "isOpen", this.element);
  }

  /** Options that are there at once are not waited for. */
  private async lookFor(text: string): Promise<Offer> {
    const offer = await this.page.call(acting, "findOption", this.element, text);
    if (!("missing" in offer)) return offer;
    await this.action.settle();
    return this.page.call(acting, "findOption", this.element, text);
  }

  private async clickOption(text: string): Promise<void> {
    const offer = await this.page.call(acting, "findOption", this.element, text);
    if ("missing" in offer) throw new Obstacle("invalid_value", offer.missing, "brief");
    await click(this.action, new PageElement(this.element.world, offer.token));
  }

  private async retype(text: string): Promise<void> {
    const { keyboard } = this.page.tab;
    await this.page.call(core, "selectContent", this.element);
    await this.action.send(() => (text ? keyboard.insert(text) : keyboard.press(["Backspace"])));
  }
}
