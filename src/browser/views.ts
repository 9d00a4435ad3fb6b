import type { ViewOptions } from "../injected/view/view.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";
import { FRAME_MARK, type Handle, type Lines } from "../protocol/markup.ts";
import { clip } from "../protocol/wording.ts";
import { discoverClosedRoots, discoverListeners, ownerHandleOf } from "./discovery.ts";
import type { PageElement } from "./element.ts";
import type { Frame } from "./frames.ts";
import type { Page } from "./page.ts";
import { core } from "./scripts.ts";
import type { World } from "./world.ts";

/** A page as lines of text with tokens, its frames inlined. */
export interface View extends Lines {
  title: string;
  /** The documents that it was read from, the outermost first. */
  worlds: World[];
  /** A script has run since, and may have set a value, which no observer sees. */
  isStale?: boolean;
}

/** One hung frame must not hold up the page around it. */
const FRAME_TIMEOUT_MS = 2000;
const DEEPEST_CLOSED_ROOTS = 10;

/** Reads the whole tab, one frame, or one element. */
export async function readView(
  page: Page,
  options: ViewOptions = {},
  scope: Frame | PageElement = page.tab.frames.main,
): Promise<View> {
  const view = await page.read(() =>
    "handle" in scope ? readDocument(page, scope.frame, options, scope) : readDocument(page, scope, options),
  );
  if (scope === page.tab.frames.main && !options.tree) page.tab.lastView = view;
  else if (!("handle" in scope)) page.tab.lastView = undefined;
  return view;
}

/** The tab's view now, which is the last one if nothing has changed since. */
export async function currentView(page: Page): Promise<View> {
  const lastView = page.tab.lastView?.isStale ? undefined : page.tab.lastView;
  const checks = lastView?.worlds.map(
    (world) => world.frame.world === world && page.callIn(world, core, "isViewCurrent").catch(ignore),
  );
  const answers = checks && (await within(FRAME_TIMEOUT_MS, Promise.all(checks)));
  return lastView && answers?.every(Boolean) ? lastView : readView(page);
}

async function readDocument(page: Page, frame: Frame, options: ViewOptions, scope?: PageElement): Promise<View> {
  const world = await page.worldOf(frame);
  await page.guard(() => discoverListeners(world));
  let own = await page.callIn(world, core, "view", options, scope);
  for (let depth = 0; own.hasSuspects && depth < DEEPEST_CLOSED_ROOTS; depth++) {
    if (!(await page.guard(() => discoverClosedRoots(world)))) break;
    own = await page.callIn(world, core, "view", options, scope);
  }
  const view = { lines: own.lines, onScreen: own.onScreen, title: own.title, worlds: [world] };
  return own.lines.some((line) => line.startsWith(FRAME_MARK)) ? inlineFrames(page, view, world, options) : view;
}

async function inlineFrames(page: Page, outer: View, world: World, options: ViewOptions): Promise<View> {
  const owners = new Map<Handle | undefined, Frame>();
  await Promise.all(
    [...world.frame.children].map(async (child) =>
      owners.set(await page.guard(() => ownerHandleOf(child, world)).catch(ignore), child),
    ),
  );

  const parts = await Promise.all(
    outer.lines.map(async (line, index): Promise<Omit<View, "title">> => {
      const onScreen = outer.onScreen.charAt(index);
      if (!line.startsWith(FRAME_MARK)) return { lines: [line], onScreen, worlds: [] };
      const space = line.indexOf(" ");
      const heading = line.slice(space + 1);
      const frame = owners.get(line.slice(1, space));
      const inner =
        frame && !frame.failed
          ? await within(FRAME_TIMEOUT_MS, readDocument(page, frame, options).catch(ignore))
          : undefined;
      if (!inner)
        return { lines: [`${heading} cannot be read${frame ? `: ${whyUnread(frame)}` : ""}`], onScreen, worlds: [] };
      const indent = `${/^ */.exec(heading)?.[0]}  `;
      const lines = [heading, ...inner.lines.map((each) => indent + each)];
      return {
        lines,
        onScreen: onScreen === "1" ? onScreen + inner.onScreen : onScreen.repeat(lines.length),
        worlds: inner.worlds,
      };
    }),
  );
  page.tab.blocked.throwIfAborted();
  return {
    title: outer.title,
    lines: parts.flatMap(({ lines }) => lines),
    onScreen: parts.map(({ onScreen }) => onScreen).join(""),
    worlds: [world, ...parts.flatMap(({ worlds }) => worlds)],
  };
}

function whyUnread({ failed, url }: Frame): string {
  return `${clip(url, 120)} ${failed ? "did not load" : "does not answer"}`;
}
