import type { Lines } from "../protocol/markup.ts";
import { onlyControls } from "../view/controls.ts";
import { stateFor } from "./feature.ts";
import { find } from "./find.ts";
import { untilParsed } from "./navigation.ts";
import type { Page } from "./page.ts";
import type { Tab } from "./tab.ts";
import { readView, type View } from "./views.ts";

/** Which part of a page a snapshot shows, and in what form. */
export interface Shape {
  interactive?: boolean;
  selector?: string;
  tree?: boolean;
  depth?: number;
  compact?: boolean;
}

/** Each tab's last `snapshot`, unfolded, for `diff snapshot`. */
export const lastSnapshotOf = stateFor((_: Tab): { shape?: Shape; lines?: string[] } => ({}));

/** The view that a shape is cut from, and what it shows of it. */
export async function readShape(page: Page, shape: Shape, screen = false): Promise<{ view: View; shown: Lines }> {
  const { selector, depth, compact } = shape;
  const tree = shape.tree || depth ? { depth, compact } : undefined;
  await untilParsed(page);
  const view = await readView(page, { screen, tree }, selector ? await find(page, selector) : page.frame);
  return { view, shown: shape.interactive ? onlyControls(view) : view };
}
