import { hasCode, ignore, OrielError } from "../../protocol/errors.ts";
import { writeToken } from "../../protocol/markup.ts";
import { withoutFocus, withoutOptions } from "../../view/changes.ts";
import { describeElement, documentOf, type ElementSummary } from "../../view/refs.ts";
import { PageElement } from "../element.ts";
import { findOnce, type TargetInput, twinsOf } from "../find.ts";
import type { Frame } from "../frames.ts";
import { navigationEvent, untilParsed } from "../navigation.ts";
import { DocumentGone, type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import type { TabEvent } from "../tab.ts";
import { currentView, readView, type View } from "../views.ts";
import { Activity } from "./activity.ts";
import { isLong, tellChanges, tellScreen, viewForReport } from "./changes.ts";

/** What an action did to the page. */
export interface Report {
  events: TabEvent[];
  /** Lines that begin "+" came, "-" went, "~" changed, and "=" have new refs. After a navigation, the first screen. */
  changes: string[];
}

export interface ElementReport extends Report {
  element: ElementSummary;
}

/** An action's reply: what was done, then what happened. */
export function reportText(headline: string, { events, changes }: Report): string {
  return [headline, ...events.map(({ text }) => text), ...changes].join("\n");
}

/** The renderer for an action on one element: "clicked [e4 button "Pay"]", and the report. */
export function elementText(verb: string): (data: ElementReport) => string {
  return (data) => {
    const state = withoutOptions(withoutFocus(` ${data.element.state ?? ""}`)).trim();
    return reportText(`${verb} ${describeElement({ ...data.element, state })}`, data);
  };
}

/** One action under way: it sees the page before, sends input, waits for what that starts, and says what changed. */
export class Action {
  /** The element acted on. */
  element?: PageElement;
  /** That element as the reply names it. */
  elementSummary?: ElementSummary;
  /** Set when the reply shows the element's new state, so that the report need not. */
  isElementTold = false;
  /** Set when the action is a scroll, whose news is what came into view. */
  hasScrolled = false;
  private readonly activity: Activity;
  private readonly urlBefore: string;
  private readonly before: Promise<View | undefined>;
  private inputsSent = 0;
  /** Which of the tab's documents is being acted on. Another may arrive while the target is waited for. */
  private document: number;

  constructor(readonly page: Page) {
    const { tab, options } = page;
    this.urlBefore = tab.url;
    this.document = tab.loading.documents;
    this.activity = new Activity(page);
    // Most targets are in the main frame, so this goes out with the first call rather than after it.
    if (!tab.blocked.aborted) this.activity.watch(tab.frames.main).catch(ignore);
    if (options.quiet || tab.blocked.aborted) this.before = Promise.resolve(tab.lastView);
    else this.before = tab.loading.isReadable ? currentView(page).catch(ignore) : Promise.resolve(undefined);
  }

  /** Call this before input goes to a frame. With none given, it is the one that a dialog interrupted. */
  async prepare(frame?: Frame): Promise<void> {
    // A search can begin in one document and end in the next, which must then be waited for and read back.
    if (this.inputsSent === 0 && this.document !== this.page.tab.loading.documents) throw new DocumentGone();
    await Promise.all([this.before, this.activity.watch(frame)]);
  }

  /** Sends input. From here on nothing is retried, so that input is never sent twice. */
  async send(input: () => Promise<unknown>): Promise<void> {
    this.explainAsSent();
    await this.page.guard(() => {
      this.markSent();
      return input();
    });
  }

  /** For a page script that checks and then acts in one call: an obstacle from it means that nothing was done. */
  async sendByScript<Value>(script: () => Promise<Value>): Promise<Value> {
    this.markSent();
    try {
      return await script();
    } catch (error) {
      if (error !== this.page.tab.blocked.reason) this.retract();
      throw error;
    }
  }

  markSent(): void {
    this.inputsSent++;
    this.page.tab.lastView = undefined;
    // A navigation would take its ref away.
    this.elementSummary = this.element?.summary();
  }

  private explainAsSent(): void {
    const { deadline } = this.page;
    deadline.explain(
      () =>
        new OrielError(
          "timeout",
          `the input was sent once, but the page was still busy after ${deadline.ms} ms. Look with \`oriel snapshot\` before repeating it.`,
        ),
    );
  }

  /** The last input never reached the page, so it is safe to send again. */
  retract(): void {
    this.inputsSent--;
  }

  settle(): Promise<void> {
    return this.activity.settle(this.element);
  }

  /** Whether the document that was acted on is still there to be asked. */
  get isPageStill(): boolean {
    const { documents, pendingUrl } = this.page.tab.loading;
    return documents === this.document && pendingUrl === undefined;
  }

  /** Looks at the element again, so that the reply shows its new state. */
  async refreshElement(): Promise<void> {
    const { element, page } = this;
    if (!element || !this.isPageStill) return;
    const token = await page.unlessLeaving(page.call(core, "describe", element).catch(unlessGone));
    if (!token) return;
    this.element = new PageElement(element.world, token);
    this.isElementTold = true;
  }

  /** If a re-render has put one new element in the place of the one acted on, goes on with that. */
  async followRerender(): Promise<PageElement | undefined> {
    if (!this.element || !this.isPageStill) return undefined;
    const { token, world } = this.element;
    const earlier = twinsOf(token, (await this.before)?.lines ?? []).map(({ handle }) => handle);
    const twins = twinsOf(token, (await currentView(this.page).catch(unlessGone))?.lines ?? []);
    const [twin, ...others] = twins.filter(
      ({ handle }) => !earlier.includes(handle) && documentOf(handle) === documentOf(token.handle),
    );
    // With fewer twins than before, it may be this one that has left.
    if (!twin || others.length > 0 || twins.length < earlier.length) return undefined;
    this.element = new PageElement(world, writeToken(twin));
    return this.element;
  }

  /** Asks the element something once the page has settled, or else its successor. Nothing if neither is there. */
  async readBack<Value>(ask: (element: PageElement) => Promise<Value>): Promise<Value | undefined> {
    if (!this.element || !this.isPageStill) return undefined;
    const answer = await this.page.unlessLeaving(ask(this.element).catch(unlessGone));
    if (answer !== undefined) return answer;
    const successor = await this.followRerender();
    return successor && ask(successor).catch(unlessGone);
  }

  /** The lines of the view that were not there before. */
  async newLines(): Promise<string[]> {
    const earlier = new Set((await this.before)?.lines);
    return (await currentView(this.page)).lines.filter((line) => !earlier.has(line));
  }

  /** Runs `perform` until it gets past every obstacle, then settles, runs `verify`, and reports. */
  async run(perform: () => Promise<void>, verify?: () => Promise<void>): Promise<Report> {
    const { page } = this;
    let failure: OrielError | undefined;
    const attempt = async (): Promise<void> => {
      // Half a document may lack the target's twin, or the script that makes it work.
      if (!page.tab.loading.isReadable) await untilParsed(page);
      this.document = page.tab.loading.documents;
      await perform();
    };
    try {
      await page.retry(attempt, () => this.inputsSent === 0);
      if (this.inputsSent > 0) this.explainAsSent();
      await this.settle();
      await verify?.();
    } catch (error) {
      if (this.inputsSent === 0 || !(error instanceof OrielError) || page.deadline.signal.aborted) throw error;
      // Input that opened a dialog, or closed the tab, has done its work.
      if (error !== page.tab.blocked.reason) failure = error;
      else if (!hasCode(error, "dialog_open", "no_such_tab")) throw error;
    } finally {
      this.activity.stop();
    }
    const report = await this.report();
    if (failure)
      throw new OrielError(failure.code, reportText(failure.message, report), { ...failure.data, ...report });
    return report;
  }

  private async report(): Promise<Report> {
    const { page, activity, element, hasScrolled } = this;
    const { tab } = page;
    const hasMoved = activity.hasNavigated || tab.url !== this.urlBefore;
    const after = await viewForReport(page, () => readView(page, { screen: hasMoved || hasScrolled }));
    const before = await this.before;
    // The element is shown as it was acted on. The report then brings the agent up to date.
    if (element && (element.frame.world === element.world || !this.elementSummary))
      this.elementSummary = element.summary();

    // A tab that opened only to download a file has been closed again.
    const isNews = ({ type, tabId }: TabEvent): boolean =>
      type !== "popup" || page.session.tabs.find(String(tabId)) !== undefined;
    const events = [...activity.events(), ...tab.takeEvents().filter(isNews)];
    if (hasMoved) events.push(navigationEvent(tab, after?.title, activity.hasNavigated));
    if (tab.isClosed) events.push({ type: "closed", text: `tab ${tab.id} closed itself`, tabId: tab.id });
    // `dialog accept` reports against the view from before the dialog.
    if (tab.dialogs.open) tab.lastView = before;
    if (!after) return { events, changes: [] };

    const changes = await tellChanges(page, before, after, this.isElementTold ? element?.handle : undefined);
    // A scroll or a jump to an anchor changes no line, but in a long page it shows other ones.
    const showsOtherLines = changes.length === 0 && (hasScrolled || hasMoved) && isLong(after);
    return { events, changes: showsOtherLines ? await tellScreen(page, after) : changes };
  }
}

/** An action with no target, such as a key press, on the frame that will get the input. */
export function act(
  page: Page,
  perform: (action: Action) => Promise<void>,
  frame: Frame = page.frame,
): Promise<Report> {
  const action = new Action(page);
  return action.run(async () => {
    await action.prepare(frame);
    await perform(action);
  });
}

/**
 * An action on a target. `perform` checks the element and calls `action.send`; until it does, an obstacle makes it
 * start again from finding the target. `verify` runs once the page has settled.
 */
export async function actOn(
  page: Page,
  target: TargetInput,
  perform: (element: PageElement, action: Action) => Promise<void>,
  verify?: (element: PageElement, action: Action) => Promise<void>,
): Promise<ElementReport> {
  const action = new Action(page);
  const report = await action.run(
    async () => {
      const element = await findOnce(page, target, { toAct: true });
      action.element = element;
      await action.prepare(element.frame);
      await perform(element, action);
    },
    async () => verify?.(action.element as PageElement, action),
  );
  return { element: action.elementSummary as ElementSummary, ...report };
}
