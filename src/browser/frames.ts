import type { Protocol } from "puppeteer-core";
import type { Handle } from "../protocol/markup.ts";
import type { CDPSession } from "./cdp.ts";
import { whenDetached } from "./cdp.ts";
import { core } from "./scripts.ts";
import type { Tab } from "./tab.ts";
import { BINDING_NAME, WORLD_NAME, World } from "./world.ts";

export class Frame {
  url = "about:blank";
  readonly children = new Set<Frame>();
  /** Our isolated world in the frame's document. */
  world?: World;
  /** The unique id of the page's own world there. */
  pageContext?: string;
  /** The element that holds the frame, once a view has asked. */
  ownerHandle?: Handle;
  /** It shows Chrome's error page. */
  failed = false;
  isDetached = false;

  constructor(
    readonly tab: Tab,
    readonly id: string,
    /** A cross-site frame has a channel of its own. */
    public cdp: CDPSession,
    readonly parent?: Frame,
  ) {}

  /** This frame and all below it, in the order they were attached. */
  withDescendants(): Frame[] {
    return [this, ...[...this.children].flatMap((child) => child.withDescendants())];
  }
}

/** A message that a page script sent with `send`. */
export interface PageMessage {
  type: string;
  [detail: string]: unknown;
}

/** A tab's frames and their worlds, across processes. */
export class Frames {
  readonly main: Frame;
  readonly messageWatchers = new Set<(message: PageMessage, frame: Frame) => void>();
  private readonly byId = new Map<string, Frame>();

  constructor(private readonly tab: Tab) {
    this.main = new Frame(tab, tab.targetId, tab.cdp);
    this.byId.set(this.main.id, this.main);
  }

  get(id: string): Frame | undefined {
    return this.byId.get(id);
  }

  /** Follows the frames that one channel speaks for. */
  watch(cdp: CDPSession): Promise<unknown> {
    const framesWhere = (test: (frame: Frame) => boolean): Frame[] =>
      [...this.byId.values()].filter((frame) => frame.world?.cdp === cdp && test(frame));
    const retireWhere = (test: (frame: Frame) => boolean): void => {
      for (const frame of framesWhere(test))
        this.retireWorld(frame, frame.parent ? "its frame has navigated" : "its page has navigated");
    };
    cdp.on("Page.frameAttached", ({ frameId, parentFrameId }) => this.add(frameId, parentFrameId, cdp));
    cdp.on("Page.frameDetached", ({ frameId, reason }) => reason === "remove" && this.remove(this.byId.get(frameId)));
    cdp.on("Page.frameNavigated", ({ frame }) => this.onNavigated(frame, cdp));
    cdp.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      const frame = this.byId.get(frameId);
      if (frame) frame.url = url;
      this.tab.changed.notify();
    });
    cdp.on("Runtime.executionContextCreated", ({ context }) => this.onContext(context, cdp));
    cdp.on("Runtime.executionContextDestroyed", ({ executionContextUniqueId }) =>
      retireWhere(({ world }) => world?.uniqueId === executionContextUniqueId),
    );
    cdp.on("Runtime.executionContextsCleared", () => retireWhere(() => true));
    cdp.on("Runtime.bindingCalled", ({ name, payload, executionContextId }) => {
      const [frame] = name === BINDING_NAME ? framesWhere(({ world }) => world?.contextId === executionContextId) : [];
      if (frame) for (const watcher of this.messageWatchers) watcher(JSON.parse(payload), frame);
    });
    if (cdp !== this.tab.cdp) whenDetached(cdp, () => retireWhere(() => true));
    return Promise.all([
      cdp.send("Page.enable"),
      cdp.send("Page.getFrameTree").then(({ frameTree }) => this.addExisting(frameTree, cdp)),
      cdp.send("Runtime.enable"),
      cdp.send("Runtime.addBinding", { name: BINDING_NAME, executionContextName: WORLD_NAME }),
      cdp.send("Page.addScriptToEvaluateOnNewDocument", {
        source: core.loader,
        worldName: WORLD_NAME,
        runImmediately: true,
      }),
    ]);
  }

  /** A frame has moved to a process of its own. */
  moveTo(cdp: CDPSession, frameId: string): void {
    const frame = this.byId.get(frameId);
    if (frame) frame.cdp = cdp;
  }

  /** Ends the refs of a frame's document, and of the frames in it. */
  retire(frame: Frame, cause: string): void {
    for (const each of frame.withDescendants()) this.retireWorld(each, cause);
  }

  private retireWorld(frame: Frame, cause: string): void {
    if (!frame.world) return;
    this.tab.session.worlds.delete(frame.world.key);
    this.tab.session.refs.retire(frame.world.key, cause);
    frame.world = undefined;
  }

  private add(id: string, parentId: string | undefined, cdp: CDPSession): Frame | undefined {
    const parent = this.byId.get(parentId ?? "");
    if (parent && !this.byId.has(id)) {
      const frame = new Frame(this.tab, id, cdp, parent);
      parent.children.add(frame);
      this.byId.set(id, frame);
    }
    return this.byId.get(id);
  }

  private addExisting(
    { frame: { id, parentId, url, urlFragment = "" }, childFrames = [] }: Protocol.Page.FrameTree,
    cdp: CDPSession,
  ): void {
    const frame = this.add(id, parentId, cdp);
    if (frame) frame.cdp = cdp;
    if (frame?.url === "about:blank" && url.length > 1) frame.url = url + urlFragment;
    for (const child of childFrames) this.addExisting(child, cdp);
  }

  private remove(frame: Frame | undefined): void {
    if (!frame) return;
    this.retire(frame, "its frame was removed");
    frame.parent?.children.delete(frame);
    for (const each of frame.withDescendants()) {
      each.isDetached = true;
      this.byId.delete(each.id);
    }
  }

  private onNavigated(
    { id, parentId, url, urlFragment = "", unreachableUrl }: Protocol.Page.Frame,
    cdp: CDPSession,
  ): void {
    const frame = this.add(id, parentId, cdp);
    if (!frame) return;
    for (const child of [...frame.children]) this.remove(child);
    frame.url = unreachableUrl ?? url + urlFragment;
    frame.failed = unreachableUrl !== undefined;
    frame.cdp = cdp;
  }

  private onContext(
    { id, uniqueId, name, auxData }: Protocol.Runtime.ExecutionContextDescription,
    cdp: CDPSession,
  ): void {
    const frame = this.byId.get(auxData?.frameId);
    if (frame && auxData.isDefault) frame.pageContext = uniqueId;
    if (!frame || name !== WORLD_NAME || frame.world?.uniqueId === uniqueId) return;
    this.retireWorld(frame, "its page has navigated");
    frame.world = new World(frame, cdp, id, uniqueId);
    this.tab.session.worlds.set(frame.world.key, frame.world);
  }
}
