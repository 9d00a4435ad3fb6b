import hooksSource from "page-script:person-hooks";
import type { CDPSession } from "../browser/cdp.ts";
import type { Frame, PageMessage } from "../browser/frames.ts";
import type { Tab } from "../browser/tab.ts";
import { readView } from "../browser/views.ts";
import { WORLD_NAME } from "../browser/world.ts";
import type { PersonMessage } from "../injected/person/messages.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { attendants } from "./holding.ts";
import { Input } from "./input.ts";
import type { ToViewer } from "./messages.ts";
import { person, withPage } from "./person-script.ts";
import { Screen } from "./screen.ts";
import { StandIns } from "./stand-ins.ts";
import { TypedSecret } from "./typed-secrets.ts";
import type { TabWindow } from "./window.ts";

/** A hung page, or one under a dialog, must not hold up `hide`. */
const RELEASE_MS = 1000;
/** A slow page may be this far behind the person's keys. */
const LAST_INPUT_MS = 5000;

/** All that is added to one tab while a person has it, and taken away again afterwards. */
export class Attendant {
  readonly input: Input;
  readonly secret: TypedSecret;
  /** Nothing for a tab with a real window, which draws itself. */
  readonly screen?: Screen;
  title = "";
  private scroll: ToViewer = { type: "scroll", start: 0, size: 1 };
  private searching: Promise<unknown> = Promise.resolve();
  private released?: Promise<void>;
  private readonly standIns?: StandIns;
  private readonly undo: (() => unknown)[] = [];

  constructor(
    readonly tab: Tab,
    private readonly window: TabWindow,
  ) {
    this.input = new Input(tab);
    this.secret = new TypedSecret(tab.session);
    if (!window.isNoteOnly) {
      this.screen = new Screen(tab);
      this.standIns = new StandIns(tab, window);
    }
    attendants.add(this);
    tab.frames.messageWatchers.add(this.onMessage);
    for (const cdp of new Set(tab.frames.main.withDescendants().map((frame) => frame.cdp))) this.watch(cdp);
  }

  /** Takes in the documents of one channel: the tab's, or a cross-site frame's. */
  watch(cdp: CDPSession): void {
    const isStreamed = this.screen !== undefined;
    this.addScript(cdp, `${person.loader}; ${person.global}.attend(${isStreamed})`, WORLD_NAME);
    if (isStreamed) this.addScript(cdp, `void ${hooksSource}`);
    cdp.on("Network.requestWillBeSent", this.secret.keepIfSent);
    this.undo.push(() => cdp.off("Network.requestWillBeSent", this.secret.keepIfSent));
    this.standIns?.watch(cdp);
  }

  tellScroll(): void {
    if (this.window.top === this.tab) this.window.tell(this.scroll);
  }

  scrollTo(share: number): void {
    this.tab.frames.main.world?.invoke(person, "scrollToShare", [share]).catch(ignore);
  }

  /** Resolves once all that the person has typed so far is known. */
  caughtUp(): Promise<unknown> {
    return this.released ?? within(RELEASE_MS, this.searching);
  }

  release(): Promise<void> {
    this.released ??= this.leave().finally(() => attendants.delete(this));
    return this.released;
  }

  private async leave(): Promise<void> {
    this.screen?.streamTo(undefined);
    // Done takes a shorter way than the keys before it, and half a password must not pass for the whole.
    await withPage(this.tab, (page) => page.guard(() => this.input.landed()), LAST_INPUT_MS).catch(ignore);
    const { frames } = this.tab;
    const left = frames.main.withDescendants().map(({ world }) => world?.run(`() => ${person.global}.leave()`));
    const undone = [...this.undo.map((step) => step()), this.standIns?.release(), this.screen?.release()];
    await within(RELEASE_MS, Promise.allSettled([...left, ...undone, this.searching]));
    frames.messageWatchers.delete(this.onMessage);
    this.secret.keep();
    this.tab.lastView = undefined;
  }

  private findUnseenSecrets(frame: Frame): Promise<void> {
    return withPage(this.tab, async (page) => {
      // Reading the page is what finds its closed shadow roots.
      await readView(page, {}, frame);
      await page.callIn(frame, person, "tellSecrets");
    });
  }

  private addScript(cdp: CDPSession, source: string, worldName?: string): void {
    const added = cdp
      .send("Page.addScriptToEvaluateOnNewDocument", { source, worldName, runImmediately: true })
      .catch(ignore);
    this.undo.push(async () => {
      const script = await added;
      if (script) await cdp.send("Page.removeScriptToEvaluateOnNewDocument", script);
    });
  }

  private readonly onMessage = (received: PageMessage, frame: Frame): void => {
    if (received.type !== "person") return;
    const message = received.message as PersonMessage;
    const { window } = this;
    switch (message.type) {
      case "secret":
        this.secret.update(message.value, message.isFinished);
        break;
      case "title":
        this.title = message.title;
        window.publish();
        break;
      case "cursor":
      case "copy":
        window.tell(message);
        break;
      case "scroll":
        this.scroll = message;
        this.tellScroll();
        break;
      case "unseen":
        this.searching = Promise.allSettled([this.searching, this.findUnseenSecrets(frame)]);
        break;
      case "key":
        window.pressFreeKey(message.chord);
        break;
      default:
        this.standIns?.offer(message, frame).catch(ignore);
    }
  };
}
