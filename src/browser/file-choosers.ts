import type { CDPSession } from "./cdp.ts";
import { type Feature, stateFor } from "./feature.ts";
import type { Tab } from "./tab.ts";

export interface FileChooser {
  cdp: CDPSession;
  backendNodeId: number;
  isMultiple: boolean;
}

/** Whoever will answer a tab's next file chooser. With nobody, the agent is told how to. */
export const chooserOf = stateFor((_: Tab): { onOpened?: (chooser: FileChooser) => void } => ({}));

export const fileChoosers: Feature = {
  targetAttached({ cdp, type, tab, session }) {
    if (!tab || (type !== "page" && type !== "iframe")) return undefined;
    cdp.on("Page.fileChooserOpened", ({ backendNodeId, mode }) => {
      const { onOpened } = chooserOf(tab);
      if (onOpened && backendNodeId) onOpened({ cdp, backendNodeId, isMultiple: mode === "selectMultiple" });
      else tab.report({ type: "filechooser", text: "that asks for a file: use `oriel upload TARGET FILE` on it" });
    });
    return hasWindows(session.launch) ? undefined : cdp.send("Page.setInterceptFileChooserDialog", { enabled: true });
  },
};

/** A person at a real window gets the system's own chooser. */
export function hasWindows(launch: { headed?: boolean; cdp?: unknown; args?: string }): boolean {
  return launch.headed === true || launch.cdp !== undefined;
}
