import { stateFor } from "../browser/feature.ts";
import type { Session } from "../browser/session.ts";
import type { Tab } from "../browser/tab.ts";
import type { Registry } from "../dispatch/registry.ts";
import type { Params } from "../protocol/messages.ts";
import type { Entry, PageName } from "./entry.ts";

export const MOST_ENTRIES = 10_000;

/** What has been done in a session since `record start`. */
export class Recording {
  readonly entries: Entry[] = [];
  /** How many commands are acting on a tab, or on a whole session. Any other input is a person's. */
  readonly driven = stateFor((_: Tab | Session) => ({ count: 0 }));
  /** Undoes the hooks in the session's targets. */
  readonly cleanUps: (() => unknown)[] = [];
  private readonly pages = new Map<Tab, PageName>();
  private readonly latest = new Map<Tab, Entry>();

  constructor(
    readonly name: string,
    readonly cwd: string,
    readonly registry: Registry,
    /** Tabs that were open at the start, which a replay must open itself. */
    private readonly earlierTabs: Tab[],
  ) {}

  get last(): Entry | undefined {
    return this.entries.at(-1);
  }

  /** Adds a command, by its name. `url` is where the tab was when it began. */
  add(tab: Tab, url: string, name: string, params: Params, details: Partial<Entry> = {}): Entry {
    const { command } = this.registry.match(name.split(" "));
    const page = this.pages.get(tab) ?? this.introduce(tab, url, command.makesTab === true);
    this.noteArrival(tab, url);
    const entry = { page, command, params, urlBefore: url, ...details };
    this.entries.push(entry);
    this.latest.set(tab, entry);
    return entry;
  }

  /** The last entry, if it is a person's, on this tab and this target. */
  lastOn(tab: Tab, target: unknown): Entry | undefined {
    const { last } = this;
    return last?.isByPerson && last === this.latest.get(tab) && last.params.target === target ? last : undefined;
  }

  /** Takes back the last entry, which a better one replaces. */
  retract(tab: Tab): void {
    const { page } = this.entries.pop() as Entry;
    const previous = this.entries.findLast((entry) => entry.page === page);
    if (previous) this.latest.set(tab, previous);
    else this.latest.delete(tab);
  }

  /** Notes where each tab has ended up. */
  conclude(): void {
    for (const tab of this.latest.keys()) if (!tab.isClosed) this.noteArrival(tab, tab.url);
  }

  private noteArrival(tab: Tab, url: string): void {
    const entry = this.latest.get(tab);
    if (entry && url !== (entry.command.makesTab ? entry.params.url : entry.urlBefore)) entry.arrivedAt = url;
  }

  private introduce(tab: Tab, url: string, opensItself: boolean): PageName {
    const isPopup = tab.opener !== undefined && !this.earlierTabs.includes(tab);
    const taken = new Set([...this.pages.values()].map(({ name }) => name));
    const base = tab.label ?? (isPopup ? "popup" : taken.size === 0 ? "main" : "other");
    let name = base;
    for (let number = 2; taken.has(name); number++) name = `${base}${number}`;
    const page = { name, isPopup };
    this.pages.set(tab, page);
    if (!isPopup && !opensItself && url !== "about:blank") this.add(tab, "about:blank", "open", { url });
    return page;
  }
}
