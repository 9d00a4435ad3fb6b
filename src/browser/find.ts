import { distance } from "fastest-levenshtein";
import { within } from "../protocol/deadline.ts";
import { hasCode, OrielError } from "../protocol/errors.ts";
import { type Locator, type Token, tokensIn } from "../protocol/markup.ts";
import { clip, quote } from "../protocol/wording.ts";
import { describeElement, documentOf } from "../view/refs.ts";
import { parseTarget, writeLocator } from "../view/target.ts";
import { PageElement } from "./element.ts";
import type { Frame } from "./frames.ts";
import { DocumentGone, Obstacle, type Page, unlessGone } from "./page.ts";
import { core } from "./scripts.ts";
import { currentView } from "./views.ts";

/** A target as the user wrote it, or a locator that `find` built. */
export type TargetInput = string | Locator;

const FRAME_TIMEOUT_MS = 1000;
const MOST_SUGGESTIONS = 3;

/** The element that a target means now. It does not wait for one to appear. */
export function find(page: Page, target: TargetInput): Promise<PageElement> {
  return page.read(() => findOnce(page, target));
}

/** One attempt, for a retry loop. With `toAct`, a ref must still show what the agent saw. With `orFirst`, several matches are no error. */
export async function findOnce(
  page: Page,
  target: TargetInput,
  { toAct = false, orFirst = false } = {},
): Promise<PageElement> {
  const element = await resolveTarget(page, target, toAct, orFirst);
  if (toAct) await page.beforeActing?.(target, element);
  return element;
}

async function resolveTarget(page: Page, target: TargetInput, toAct: boolean, orFirst: boolean): Promise<PageElement> {
  const parsed = typeof target === "string" ? parseTarget(target) : target;
  if ("ref" in parsed) return findRef(page, parsed.ref, toAct);
  const written = clip(typeof target === "string" ? target : writeLocator(target), 200);
  if (orFirst) parsed.nth ??= 0;
  const found = await locate(page, parsed, written);
  if (found) return found;
  // Reading the view also discovers closed shadow roots.
  const known = page.tab.lastView;
  const view = await currentView(page);
  const late = view === known ? undefined : await locate(page, parsed, written);
  if (late) return late;
  throw new Obstacle("not_found", `nothing matches ${written}. ${suggest(page, parsed, view.lines)}`);
}

/** As `findOnce`, with nothing rather than an error when there is no such element. */
export async function findIfThere(page: Page, target: TargetInput): Promise<PageElement | undefined> {
  try {
    return await find(page, target);
  } catch (error) {
    if (hasCode(error, "not_found", "stale_ref")) return undefined;
    throw error;
  }
}

/** How many elements a target matches, hidden ones too. */
export async function countMatches(page: Page, written: string): Promise<number> {
  const parsed = parseTarget(written);
  if ("ref" in parsed) return (await findIfThere(page, written)) ? 1 : 0;
  const own = await page.call(core, "countMatches", parsed);
  if (own > 0) return own;
  const inFrames = await inFramesBelow(page, (frame) => page.callIn(frame, core, "countMatches", parsed));
  return inFrames.reduce((sum, each) => sum + each, 0);
}

/** Looks in the current frame, and only if nothing is there, in the frames below it. */
async function locate(page: Page, locator: Locator, written: string): Promise<PageElement | undefined> {
  const pickIn = async (frame: Frame): Promise<PageElement | undefined> => {
    const world = await page.worldOf(frame);
    const token = await page.callIn(world, core, "pick", locator, written);
    return token ? new PageElement(world, token) : undefined;
  };
  const own = await pickIn(page.frame);
  if (own) return own;
  const inFrames = await inFramesBelow(page, pickIn);
  if (inFrames.length > 1)
    throw new OrielError(
      "ambiguous",
      `${written} matches in ${inFrames.length} frames. Use one's ref: ${inFrames.slice(0, 8).join(" ")}`,
    );
  return inFrames[0];
}

/** What `look` finds in each frame below the current one. Frames that are gone or hung are passed over. */
async function inFramesBelow<Found>(page: Page, look: (frame: Frame) => Promise<Found | undefined>): Promise<Found[]> {
  const frames = page.frame
    .withDescendants()
    .slice(1)
    .filter(({ failed }) => !failed);
  const found = await Promise.all(frames.map((frame) => within(FRAME_TIMEOUT_MS, look(frame).catch(unlessGone))));
  return found.filter((each) => each !== undefined);
}

async function findRef(page: Page, ref: string, toAct: boolean): Promise<PageElement> {
  const { session, tab } = page;
  const seen = session.refs.lookUp(ref).token;
  const world = session.worlds.get(documentOf(seen.handle));
  if (!world)
    throw new OrielError(
      "stale_ref",
      `@${ref} is from a page that has navigated. \`oriel snapshot\` shows the refs there are now.`,
    );
  if (world.frame.tab !== tab) {
    const { id } = world.frame.tab;
    throw new OrielError(
      "stale_ref",
      `@${ref} is in tab ${id}, and this is ${tab.id}. Add --tab ${id}, or switch with \`oriel tab ${id}\`.`,
    );
  }
  const token = await page.callIn(world, core, "describe", { $element: seen.handle }).catch(async (error: unknown) => {
    if (error instanceof DocumentGone || !hasCode(error, "stale_ref")) throw error;
    throw new OrielError("stale_ref", await withSuccessor(page, seen, error.message));
  });
  const element = new PageElement(world, token);
  if (toAct && !page.options.force) await requireSameAsSeen(page, element, ref, seen);
  return element;
}

/** A re-render replaces an element with its twin. The twin is offered, but never used unasked. */
async function withSuccessor(page: Page, gone: Token, message: string): Promise<string> {
  const twins = twinsOf(gone, (await currentView(page)).lines);
  const [twin] = twins;
  return twin && twins.length === 1
    ? `${message.split(" `")[0]} One like it is there now: ${describeElement(page.session.refs.show(twin))}`
    : message;
}

/** The controls of a view that read as this one does, in a row that reads the same. */
export function twinsOf(token: Token, lines: string[]): Token[] {
  return lines
    .flatMap((line) => (line.includes(token.role) ? tokensIn(line) : []))
    .filter(({ role, name, row }) => role === token.role && name === token.name && row === token.row);
}

/** Lists reuse their nodes, so the element behind a ref may now stand for another item. */
async function requireSameAsSeen(page: Page, element: PageElement, ref: string, seen: Token): Promise<void> {
  const { name, row } = element.token;
  if (name === seen.name && row === seen.row) return;
  const change =
    name === seen.name
      ? `the row of ${element} has changed since you saw it. It is now${await page.call(core, "placeOf", element)}`
      : `@${ref} was ${quote(seen.name, 80)} when you saw it, and is now ${element}`;
  throw new OrielError("ref_changed", `${change}. Nothing was done. If that is the one you mean, repeat the command.`);
}

function suggest(page: Page, { kind, value, name }: Locator, lines: string[]): string {
  const sought = (name ?? value)
    .toLowerCase()
    .replace(kind === "css" ? /[^a-z\d]+/g : /\s+/g, " ")
    .trim()
    .slice(0, 60);
  const closeness = (token: Token): number => {
    const candidate = token.name.toLowerCase().slice(0, 60);
    if (!candidate) return 0;
    if (candidate.includes(sought) || (candidate.length > 2 && sought.includes(candidate))) return 0.9;
    return 1 - distance(sought, candidate) / Math.max(sought.length, candidate.length);
  };
  const nearest = lines
    .flatMap(tokensIn)
    .map((token) => ({ token, score: closeness(token) }))
    .filter(({ score }) => score >= 0.5)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_SUGGESTIONS);
  if (nearest.length === 0) return "`oriel snapshot -i` lists what is there.";
  return `Nearest: ${nearest.map(({ token }) => describeElement(page.session.refs.show(token))).join(" ")}`;
}
