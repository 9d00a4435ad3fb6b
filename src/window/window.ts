import { Notifier } from "../browser/notifier.ts";
import type { Tab } from "../browser/tab.ts";
import { hasCode, ignore, messageOf } from "../protocol/errors.ts";
import { Attendant } from "./attendant.ts";
import { runBarCommand } from "./bar.ts";
import { watchDownloads } from "./download-notices.ts";
import { setHeld, windows } from "./holding.ts";
import type { Link, LinkOwner } from "./link.ts";
import type { FromViewer, PersonRequest, ToViewer } from "./messages.ts";
import type { DesktopWindow } from "./opener.ts";
import { Prompts } from "./prompts.ts";
import { type Destination, withdraw } from "./server.ts";

/** "interrupted" is a crash, a lost connection or a stopping daemon: nobody chose it. */
export type Ending = "done" | "hidden" | "window closed" | "tab closed" | "interrupted";

export interface WindowSettings {
  keys: Record<string, string>;
  /** Lines of keys.conf that were left out. */
  problems: string[];
  isNoteOnly: boolean;
  /** For a tab that a person opened: gives another tab a window like this one, or makes that tab first. */
  openBeside?(tabOrUrl: Tab | string): Promise<unknown>;
}

/** A popup that comes later than this after a click or a key is one that nobody asked for. */
const GESTURE_MS = 5000;

/** Viewers that were opened from a printed address. They stay, and get their session's next hand-off. */
export const parked = new Map<string, Link>();

/** One tab in front of a person, with the popups that it has opened on top. */
export class TabWindow implements Destination, LinkOwner {
  readonly prompts = new Prompts(() => this.publish());
  /** Told when a viewer comes or goes, and at the end. */
  readonly changed = new Notifier();
  link?: Link;
  desktopWindow?: DesktopWindow;
  /** Whether the viewer is to stay open after this window has ended. */
  parksViewer = false;
  /** An address has been given to the caller, so a person may be on the way. */
  isAddressOut = false;
  request?: PersonRequest;
  answer = "";
  ending?: Ending;
  zoom = 1;
  lastSought = "";
  private readonly stack: Tab[] = [];
  private readonly attendants = new Map<Tab, Attendant>();
  private readonly stopped = new AbortController();
  private tidied?: Promise<unknown>;
  private published = "";
  private lastGestureAt = Number.NEGATIVE_INFINITY;

  constructor(
    readonly tab: Tab,
    readonly settings: WindowSettings,
  ) {
    this.push(tab);
    watchDownloads(this, this.stopped.signal);
  }

  get top(): Tab {
    return this.stack.at(-1) ?? this.tab;
  }

  get isNoteOnly(): boolean {
    return this.settings.isNoteOnly;
  }

  get isPersonal(): boolean {
    return this.settings.openBeside !== undefined;
  }

  attendantOf(tab: Tab): Attendant | undefined {
    return this.attendants.get(tab);
  }

  connect(link: Link): void {
    this.link?.close();
    this.link = link;
    link.owner = this;
    this.published = "";
    this.tell({ type: "keys", keys: this.settings.keys });
    this.arrange();
    if (this.settings.problems.length > 0) this.tell({ type: "notice", text: this.settings.problems.join("\n") });
    this.changed.notify();
  }

  disconnected(): void {
    this.link = undefined;
    void this.end("interrupted");
  }

  ask(request: PersonRequest | undefined): void {
    this.request = request;
    this.arrange();
  }

  /** Shows a popup in place of its opener until it closes. A person's own tabs get a window each. */
  follow(popup: Tab): void {
    const { openBeside } = this.settings;
    if (this.ending) return;
    if (!openBeside || !this.desktopWindow || this.isNoteOnly) {
      this.push(popup);
    } else if (performance.now() - this.lastGestureAt < GESTURE_MS) {
      this.lastGestureAt = Number.NEGATIVE_INFINITY;
      openBeside(popup).catch((error) => this.complain(error));
    } else {
      void popup.close();
      this.tell({ type: "notice", text: "Blocked a popup." });
    }
  }

  receive(message: FromViewer): void {
    switch (message.type) {
      case "size":
        this.arrange();
        break;
      case "command":
        this.run(message.line);
        break;
      case "answer":
        this.prompts.answer(message.id, message.value);
        break;
      case "done":
        this.answer = message.answer;
        void this.end("done");
        break;
      case "closing":
        this.parksViewer = false;
        void this.end("window closed");
        break;
      case "scrollTo":
        this.attendantOf(this.top)?.scrollTo(message.share);
        break;
      case "drawn":
        break;
      default:
        if (message.type === "mousePressed" || "key" in message) this.lastGestureAt = performance.now();
        this.attendantOf(this.top)?.input.send(message, this.link?.size?.pixelRatio ?? 1);
    }
  }

  /** A key with no modifier, which no field and no script of the page had a use for. */
  pressFreeKey(chord: string): void {
    const line = this.settings.keys[chord];
    if (line) this.run(line);
  }

  setZoom(zoom: number): void {
    this.zoom = zoom;
    this.arrange();
  }

  tell(message: ToViewer): void {
    this.link?.send(message);
  }

  publish(): void {
    const { top, request, zoom, isPersonal, isNoteOnly } = this;
    const state = {
      title: this.attendantOf(top)?.title ?? "",
      url: top.url,
      isLoading: top.loading.pendingUrl !== undefined || !top.loading.isParsed,
      failure: hasCode(top.blocked.reason, "crashed") ? "The page crashed" : top.loading.failure,
      isPopup: top !== this.tab,
      prompt: this.prompts.current,
      ...{ isPersonal, isNoteOnly, zoom, request },
    };
    const key = JSON.stringify({ ...state, prompt: state.prompt?.id });
    if (key !== this.published) this.tell({ type: "state", state });
    this.published = key;
  }

  /** Gives the tab back as the agent had it, and takes the window away. */
  end(ending: Ending): Promise<unknown> {
    if (this.tidied) return this.tidied;
    this.ending = ending;
    this.stopped.abort();
    this.dismissViewer();
    withdraw(this);
    const released = this.stack.splice(0).map((tab) => this.drop(tab));
    this.tidied = Promise.all([...released, this.desktopWindow?.close()]).then(() =>
      ending === "window closed" && this.isPersonal ? this.tab.close() : undefined,
    );
    this.changed.notify();
    return this.tidied;
  }

  private dismissViewer(): void {
    const { link, parksViewer, tab } = this;
    if (!link) return;
    this.tell({ type: "released", staysOpen: parksViewer });
    this.link = undefined;
    if (!parksViewer) {
      link.close();
      return;
    }
    parked.get(tab.session.name)?.close();
    parked.set(tab.session.name, link);
    link.owner = { receive: ignore, disconnected: () => parked.delete(tab.session.name) };
  }

  private run(line: string): void {
    runBarCommand(this, line).catch((error) => this.complain(error));
  }

  private complain(error: unknown): void {
    this.tell({ type: "notice", text: messageOf(error) });
  }

  private push(tab: Tab): void {
    this.stack.push(tab);
    windows.set(tab, this);
    this.arrange();
    const publishUntilClosed = (): boolean => {
      this.publish();
      return tab.isClosed;
    };
    void tab.changed.until(publishUntilClosed, this.stopped.signal).then(() => this.onClosed(tab));
  }

  private onClosed(tab: Tab): unknown {
    if (tab === this.tab) return this.end(tab.session.browser.isConnected ? "tab closed" : "interrupted");
    this.stack.splice(this.stack.indexOf(tab), 1);
    const dropped = this.drop(tab);
    this.arrange();
    return dropped;
  }

  private async drop(tab: Tab): Promise<void> {
    const attendant = this.attendants.get(tab);
    this.attendants.delete(tab);
    windows.delete(tab);
    setHeld(tab, false);
    await attendant?.release();
  }

  /** Brings every tab into line with the viewer: held, at its size, and the top one streaming. */
  private arrange(): void {
    const { link, isNoteOnly } = this;
    // From the bottom up, so that the top one takes the link last.
    for (const tab of this.stack) {
      const isHeld = link !== undefined || this.request !== undefined || isNoteOnly;
      setHeld(tab, isHeld);
      if ((link || isNoteOnly) && !this.attendants.has(tab)) this.attendants.set(tab, new Attendant(tab, this));
      const screen = this.attendantOf(tab)?.screen;
      if (link?.size) screen?.fit(link.size, this.zoom);
      screen?.streamTo(tab === this.top && link?.size ? link : undefined);
    }
    this.attendantOf(this.top)?.tellScroll();
    this.publish();
  }
}
