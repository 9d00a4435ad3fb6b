import { OrielError } from "../protocol/errors.ts";
import { clip, quote } from "../protocol/wording.ts";
import type { Tab } from "./tab.ts";

const TAB_ID = /^t\d+$/;
const RESERVED_LABELS = ["new", "list", "close"];

/** A session's listed tabs, and which one commands go to. Ids are never reused. */
export class Tabs {
  private readonly open = new Map<string, Tab>();
  private activeId?: string;
  private wasLookedUp = false;
  /** The number of the last id given out. A restored session carries on from it. */
  last = 0;

  static isLabel(word: string): boolean {
    return !TAB_ID.test(word) && !RESERVED_LABELS.includes(word);
  }

  list(): Tab[] {
    return [...this.open.values()];
  }

  /** Only a restored tab brings its id. */
  add(tab: Tab, label?: string, id = `t${++this.last}`): void {
    tab.id = id;
    this.last = Math.max(this.last, Number(id.slice(1)));
    tab.label = label;
    this.open.set(tab.id, tab);
  }

  /** Takes every tab off the list, and leaves it open. */
  takeAll(): Tab[] {
    const tabs = this.list();
    this.open.clear();
    this.activeId = undefined;
    for (const tab of tabs) tab.id = "";
    return tabs;
  }

  /** Goes on from an earlier life's last id. Without `renumbers`, the caller gives the open tabs their old ones. */
  carryOnFrom(last: number, renumbers: boolean): void {
    this.last = last;
    for (const tab of renumbers ? this.takeAll() : []) {
      this.add(tab);
      this.activate(tab);
    }
  }

  /** A tab that a page opened. It is reported, and never made active silently. */
  addPopup(tab: Tab, openerTargetId: string | undefined): void {
    this.add(tab);
    tab.opener =
      this.list().find((each) => each.targetId === openerTargetId) ??
      this.list().find((each) => each.expectedPopups.length > 0);
    const url = tab.opener?.expectedPopups.shift();
    const text = `popup ${tab.id}${url ? ` ${clip(url, 200)}` : ""}${tab.opener ? ` opened by ${tab.opener.id}` : ""} (oriel tab ${tab.id})`;
    (tab.opener ?? this.open.get(this.activeId ?? ""))?.report({
      type: "popup",
      text,
      tabId: tab.id,
      opener: tab.opener?.id,
      url,
    });
  }

  remove(tab: Tab, wasAsked: boolean): void {
    if (!this.open.delete(tab.id)) return;
    if (wasAsked && this.isActive(tab)) this.activeId = (this.open.get(tab.opener?.id ?? "") ?? this.list().at(-1))?.id;
    if (!wasAsked && tab.opener)
      tab.opener.report({ type: "closed", text: `popup ${tab.id} closed itself`, tabId: tab.id });
  }

  activate(tab: Tab): void {
    this.activeId = tab.id;
  }

  /** Labels the session's first tab, if nothing has used it. The next command that names no tab gets a new one. */
  labelUnused(label: string): void {
    const [tab] = this.list();
    if (!tab || this.last > 1 || this.wasLookedUp || !Tabs.isLabel(label)) return;
    tab.label = label;
    this.activeId = undefined;
  }

  isActive(tab: Tab): boolean {
    return tab.id === this.activeId;
  }

  /** Nothing if a new tab is due. If the active tab vanished, that is an error: a command must not land in another. */
  active(mayReplace = false): Tab | undefined {
    this.wasLookedUp = true;
    if (this.activeId === undefined) return undefined;
    const tab = this.open.get(this.activeId);
    if (tab || mayReplace) return tab;
    throw this.missing(this.activeId);
  }

  find(idOrLabel: string): Tab | undefined {
    this.wasLookedUp = true;
    return (
      this.open.get(idOrLabel) ??
      this.list().find(({ label, targetId }) => label === idOrLabel || targetId === idOrLabel)
    );
  }

  missing(idOrLabel: string): OrielError {
    const hasClosed = TAB_ID.test(idOrLabel) && Number(idOrLabel.slice(1)) <= this.last;
    const cause = hasClosed ? `tab ${idOrLabel} has closed` : `there is no tab ${quote(idOrLabel, 80)}`;
    const names = this.list()
      .slice(0, 20)
      .map(({ id, label }) => (label ? `${id} (${label})` : id));
    const next =
      names.length > 0
        ? `Open tabs: ${names.join(", ")}. Switch with \`oriel tab ID\`.`
        : "`oriel open URL` makes one.";
    return new OrielError("no_such_tab", `${cause}. ${next}`);
  }
}
