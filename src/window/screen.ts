import type { Protocol } from "puppeteer-core";
import { outsideSwap } from "../browser/cdp.ts";
import { lendViewport, type ViewportLoan } from "../browser/emulation.ts";
import type { Tab } from "../browser/tab.ts";
import { ignore } from "../protocol/errors.ts";
import type { Link } from "./link.ts";
import type { Size } from "./messages.ts";

const JPEG_QUALITY = 90;
/** After this many frames with none drawn, Chrome is spared the work of encoding more. */
const MOST_UNDRAWN = 15;
/** A frame that seems later than this means that the clock was set back. */
const MOST_SECONDS_LATE = 1;
/** Chrome skips frames once this many are unanswered. */
const FRAMES_BEFORE_SKIP = 3;
const BURST_ENDS_MS = 200;

/** A tab's pixels, at the size of a viewer. */
export class Screen {
  private readonly loan: ViewportLoan;
  private link?: Link;
  private undrawn = 0;
  private isCasting = false;
  private newestAt = 0;
  private burst = 0;
  private burstTimer?: Timer;

  constructor(private readonly tab: Tab) {
    this.loan = lendViewport(tab);
  }

  /** Zoom works as a browser's does: the page gets fewer CSS pixels, each of more device pixels. */
  fit({ width, height, pixelRatio }: Size, zoom: number): void {
    const scale = pixelRatio * zoom;
    const [across, down] = [width, height].map((side) => Math.max(1, Math.round(side / zoom)));
    this.loan.resize({ width: across, height: down, scale, magnification: scale, mobile: false }).catch(ignore);
  }

  streamTo(link: Link | undefined): void {
    if (link === this.link) return;
    const { cdp } = this.tab;
    if (this.link) {
      this.link.offerFrame(undefined);
      this.link.onDrawn = undefined;
      cdp.off("Page.screencastFrame", this.onFrame);
    }
    this.link = link;
    this.cast(false);
    if (!link) return;
    cdp.on("Page.screencastFrame", this.onFrame);
    link.onDrawn = () => this.cast(true);
    this.cast(true);
  }

  release(): Promise<unknown> {
    this.streamTo(undefined);
    return this.loan.restore();
  }

  /** A start always brings a frame of the page as it is now. */
  private cast(isOn: boolean): void {
    const { cdp } = this.tab;
    this.undrawn = 0;
    if (isOn === this.isCasting) return;
    this.isCasting = isOn;
    const start = async (): Promise<unknown> =>
      this.isCasting && cdp.send("Page.startScreencast", { format: "jpeg", quality: JPEG_QUALITY });
    if (isOn) outsideSwap(start).catch(ignore);
    else cdp.send("Page.stopScreencast").catch(ignore);
  }

  /** A busy daemon answers late, and the frame that Chrome then skipped may have been the last. */
  private endBurst(): void {
    if (this.isCasting && this.burst >= FRAMES_BEFORE_SKIP) {
      this.cast(false);
      this.cast(true);
    }
    this.burst = 0;
  }

  // Each frame is answered at once, so that Chrome seldom skips one. The link drops those that the viewer cannot take.
  private readonly onFrame = ({ data, metadata, sessionId }: Protocol.Page.ScreencastFrameEvent): void => {
    this.tab.cdp.send("Page.screencastFrameAck", { sessionId }).catch(ignore);
    this.burst++;
    clearTimeout(this.burstTimer);
    this.burstTimer = setTimeout(() => this.endBurst(), BURST_ENDS_MS);
    const { timestamp = this.newestAt } = metadata;
    // Chrome encodes frames side by side, so one may come after its successor, and would then stay on the screen.
    if (timestamp < this.newestAt && timestamp > this.newestAt - MOST_SECONDS_LATE) return;
    this.newestAt = timestamp;
    this.link?.offerFrame(data);
    if (++this.undrawn > MOST_UNDRAWN) this.cast(false);
  };
}
