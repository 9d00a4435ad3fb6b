import type { Protocol } from "puppeteer-core";
import { ignore, OrielError } from "../../protocol/errors.ts";
import type { Point } from "../../protocol/markup.ts";
import type { ElementSummary } from "../../view/refs.ts";
import type { PageElement } from "../element.ts";
import { findOnce, type TargetInput } from "../find.ts";
import { type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import { type Action, actOn, type ElementReport } from "./action.ts";
import { straightPath } from "./curves.ts";
import { aimAt } from "./pointer.ts";
import { acting } from "./script.ts";

export interface DragReport extends ElementReport {
  to: ElementSummary;
}

/** Pages start a drag only after the pointer has moved about this far. */
const START_DISTANCE_PX = 12;
const STEPS = 4;

/** Drags one element onto another, whether the page uses HTML5 drag events or follows the pointer. */
export async function drag(page: Page, from: TargetInput, to: TargetInput): Promise<DragReport> {
  let destination: PageElement | undefined;
  let asAimedAt: ElementSummary | undefined;
  const report = await actOn(
    page,
    from,
    async (source, action) => {
      destination = await findOnce(page, to, { toAct: true });
      if (destination.handle === source.handle)
        throw new OrielError("usage", `FROM and TO are the same element, ${source}.`);
      // Both ends must be within reach before anything is pressed.
      const end = await aimAt(page, destination);
      const start = await aimAt(page, source);
      const isEndInView = await page.call(core, "isInViewport", destination);
      await page.call(acting, "watchDrag", source);
      asAimedAt = destination.summary();
      await new Gesture(action).run(start, isEndInView ? await aimAt(page, destination).catch(() => end) : destination);
    },
    async (source, action) => {
      const isWithinOneDocument = action.isPageStill && source.world === destination?.world;
      if (
        isWithinOneDocument &&
        (await page.callIn(source.world, acting, "didDragAnything").catch(unlessGone)) === false
      ) {
        throw new OrielError(
          "no_effect",
          `${source} was dragged onto ${destination}, and nothing moved. If it has a handle, drag that.`,
        );
      }
    },
  );
  return { ...report, to: asAimedAt as ElementSummary };
}

/** One press, move and release. If the page starts an HTML5 drag, Chrome hands it to us, and we play it on. */
class Gesture {
  private readonly page: Page;
  private data?: Protocol.Input.DragData;
  private hasEntered = false;

  constructor(private readonly action: Action) {
    this.page = action.page;
  }

  /** An end that is out of view is given as its element, and scrolled to once the drag has begun. */
  async run(start: Point, end: Point | PageElement): Promise<void> {
    const { action, page } = this;
    const { cdp, mouse } = page.tab;
    const onIntercepted = ({ data }: Protocol.Input.DragInterceptedEvent): void => {
      this.data = data;
    };
    cdp.on("Input.dragIntercepted", onIntercepted);
    let isHeld = false;
    try {
      await page.send("Input.setInterceptDrags", { enabled: true });
      isHeld = true;
      await action.send(() => Promise.all([mouse.move(start), mouse.down("left")]));
      const towards = "x" in end ? end : { x: start.x, y: start.y + START_DISTANCE_PX };
      const share = Math.min(1, START_DISTANCE_PX / (Math.hypot(towards.x - start.x, towards.y - start.y) || 1));
      await this.moveTo({ x: start.x + (towards.x - start.x) * share, y: start.y + (towards.y - start.y) * share }, 2);
      await action.settle();
      const point = "x" in end ? end : await aimAt(page, end, { force: true });
      await this.moveTo(point, STEPS);
      // Lists decide where an item goes on the move after the one that brought it.
      await this.moveTo(point, 1);
      await action.settle();
      const { data } = this;
      if (data) await action.send(() => cdp.send("Input.dispatchDragEvent", { type: "drop", ...point, data }));
      isHeld = false;
      await action.send(() => mouse.up("left"));
    } finally {
      cdp.off("Input.dragIntercepted", onIntercepted);
      if (isHeld) Promise.all([cdp.send("Input.cancelDragging"), mouse.up("left")]).catch(ignore);
      cdp.send("Input.setInterceptDrags", { enabled: false }).catch(ignore);
    }
  }

  private async moveTo(end: Point, steps: number): Promise<void> {
    const { cdp, mouse } = this.page.tab;
    for (const point of straightPath(mouse.position, end, steps)) {
      const { data } = this;
      if (!data) {
        await this.action.send(() => mouse.move(point));
        continue;
      }
      mouse.position = point;
      if (!this.hasEntered)
        await this.action.send(() => cdp.send("Input.dispatchDragEvent", { type: "dragEnter", ...point, data }));
      this.hasEntered = true;
      await this.action.send(() => cdp.send("Input.dispatchDragEvent", { type: "dragOver", ...point, data }));
    }
  }
}
