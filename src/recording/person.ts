import type { Protocol } from "puppeteer-core";
import type { Target } from "../browser/feature.ts";
import type { Frame, PageMessage } from "../browser/frames.ts";
import { briefPage } from "../browser/freezing.ts";
import type { Tab } from "../browser/tab.ts";
import { WORLD_NAME } from "../browser/world.ts";
import type { Gesture } from "../injected/record.ts";
import { ignore } from "../protocol/errors.ts";
import { writeLocator } from "../view/target.ts";
import { isHeld } from "../window/holding.ts";
import { type Entry, Secret } from "./entry.ts";
import { detailsOf, framesToEnter } from "./naming.ts";
import { MOST_ENTRIES, type Recording } from "./recording.ts";
import { recordScript } from "./script.ts";

const NAMING_TIMEOUT_MS = 3000;

/** Records the real input that reaches a target while no command is sending any. */
export function watchPerson(recording: Recording, { cdp, type, tab }: Target): Promise<unknown> | undefined {
  if (!tab || (type !== "page" && type !== "iframe")) return undefined;
  if (type === "page") watchTab(recording, tab);
  const added = cdp.send("Page.addScriptToEvaluateOnNewDocument", {
    source: `${recordScript.loader};${recordScript.global}.watch()`,
    worldName: WORLD_NAME,
    runImmediately: true,
  });
  recording.cleanUps.push(async () => {
    await cdp.send("Page.removeScriptToEvaluateOnNewDocument", await added);
    const worlds = tab.frames.main.withDescendants().flatMap(({ world }) => (world?.cdp === cdp ? [world] : []));
    await Promise.all(worlds.map((world) => world.invoke(recordScript, "stopWatching", [])));
  });
  return added.catch(ignore);
}

function watchTab(recording: Recording, tab: Tab): void {
  const { cdp, frames } = tab;
  const isPerson = (): boolean =>
    tab.id !== "" &&
    // No command sends input to a tab that a person holds, though one may be running.
    (isHeld(tab) || recording.driven(tab).count + recording.driven(tab.session).count === 0) &&
    recording.entries.length < MOST_ENTRIES;
  const onMessage = (message: PageMessage, frame: Frame): void => {
    if (message.type === "gesture" && isPerson()) addGesture(recording, frame, message as PageMessage & Gesture);
  };

  let dialogType = "";
  const onDialog = ({ type }: Protocol.Page.JavascriptDialogOpeningEvent): void => {
    dialogType = type;
  };
  const onAnswer = ({ result, userInput }: Protocol.Page.JavascriptDialogClosedEvent): void => {
    if (!isPerson() || !/^(?:confirm|prompt)$/.test(dialogType)) return;
    const params = result && dialogType === "prompt" ? { text: userInput } : {};
    recording.add(tab, tab.url, result ? "dialog accept" : "dialog dismiss", params);
  };

  // A navigation that the page did not ask for comes from the address bar, or from Back or Reload.
  let isRequested = false;
  const onRequested = ({ frameId }: Protocol.Page.FrameRequestedNavigationEvent): void => {
    isRequested ||= frameId === frames.main.id;
  };
  const onStarted = ({ frameId, url, navigationType }: Protocol.Page.FrameStartedNavigatingEvent): void => {
    if (frameId !== frames.main.id) return;
    const isPopupsFirst = tab.opener !== undefined && !tab.url.startsWith("http");
    if (!isRequested && !isPopupsFirst && navigationType !== "sameDocument" && isPerson())
      recording.add(tab, tab.url, "open", { url });
    isRequested = false;
  };

  frames.messageWatchers.add(onMessage);
  cdp.on("Page.javascriptDialogOpening", onDialog).on("Page.javascriptDialogClosed", onAnswer);
  cdp.on("Page.frameRequestedNavigation", onRequested).on("Page.frameStartedNavigating", onStarted);
  recording.cleanUps.push(() => {
    frames.messageWatchers.delete(onMessage);
    cdp.off("Page.javascriptDialogOpening", onDialog).off("Page.javascriptDialogClosed", onAnswer);
    cdp.off("Page.frameRequestedNavigation", onRequested).off("Page.frameStartedNavigating", onStarted);
  });
}

function addGesture(recording: Recording, frame: Frame, { command, input, element }: Gesture): void {
  const { tab } = frame;
  const target = element && writeLocator(element.locator);
  const details = { ...(element && detailsOf(element)), isByPerson: true };
  const follows = (...names: string[]): boolean => names.includes(recording.lastOn(tab, target)?.command.name ?? "");
  const add = (name: string, params: Entry["params"]): Entry => recording.add(tab, tab.url, name, params, details);

  if (command === "press") {
    if (target && !follows("fill", "click")) add("focus", { target });
    add(command, input);
    return;
  }
  // Only the last value of a field counts, and the clicks of a double click are part of it.
  const replaced = { fill: ["fill", "click"], select: ["select"], dblclick: ["click"] }[command as string] ?? [];
  for (let taken = 0; taken < 2 && follows(...replaced); taken++) recording.retract(tab);
  const secret = element?.secretName && input.text ? { text: new Secret(element.secretName, String(input.text)) } : {};
  const entry = add(command, { target, ...input, ...secret });
  if (command === "upload") entry.remark = "A browser tells only the names of chosen files. Give their paths.";
  if (frame.parent && element) void enterFrames(entry, frame, element);
}

async function enterFrames(entry: Entry, frame: Frame, element: NonNullable<Gesture["element"]>): Promise<void> {
  const page = briefPage(frame.tab, NAMING_TIMEOUT_MS);
  entry.frames = await framesToEnter(page, frame, element).catch(ignore);
  page.deadline.dispose();
}
