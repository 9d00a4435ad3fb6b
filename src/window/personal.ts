import { z } from "zod";
import { type Feature, stateFor } from "../browser/feature.ts";
import type { Session } from "../browser/session.ts";
import type { Tab } from "../browser/tab.ts";

const savedSchema = z.object({
  opened: z.array(z.string()),
  windowed: z.array(z.string()),
  adblock: z.boolean().optional(),
});

interface Personal {
  /** The ids of the tabs that a person opened. */
  opened: Set<string>;
  /** Those that should have a window. One that lacks it has lost it in a crash. */
  windowed: Set<string>;
  /** `adblock on` or `off`, for every tab. Without it, only a person's tabs are blocked in. */
  adblock?: boolean;
  /** Called if the session goes with its browser. */
  onLost?(): void;
}

export const personalOf = stateFor((_: Session): Personal => ({ opened: new Set(), windowed: new Set() }));

export function isPersonal(tab: Tab): boolean {
  return personalOf(tab.session).opened.has(tab.id) || (tab.opener !== undefined && isPersonal(tab.opener));
}

export function wantsAdblock(session: Session, tab: Tab | undefined): boolean {
  return personalOf(session).adblock ?? (tab !== undefined && isPersonal(tab));
}

export const personalTabs: Feature = {
  saved: {
    key: "personal-1",
    save(session) {
      const { opened, windowed, adblock } = personalOf(session);
      const live = (ids: Set<string>): string[] => [...ids].filter((id) => session.tabs.find(id));
      return { opened: live(opened), windowed: live(windowed), adblock };
    },
    restore(session, value) {
      const { data } = savedSchema.safeParse(value);
      if (data)
        Object.assign(personalOf(session), data, { opened: new Set(data.opened), windowed: new Set(data.windowed) });
    },
  },
  sessionEnding(session, how) {
    if (how === "lost") personalOf(session).onLost?.();
    return undefined;
  },
  sessionStarted(session) {
    const { adblock, opened } = personalOf(session);
    if (!(adblock ?? opened.size > 0)) return undefined;
    return import("./adblock.ts").then(({ applyAdblock }) => applyAdblock(session));
  },
};
