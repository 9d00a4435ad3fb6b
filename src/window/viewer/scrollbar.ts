import { make, type Send } from "./dom.ts";

/** The page's scrollbar: a thumb that floats over its edge, and can be dragged. */
export class Scrollbar {
  readonly element = make("div", { id: "thumb", hidden: true });
  private start = 0;
  private size = 1;

  constructor(send: Send) {
    const { element } = this;
    element.onpointerdown = (press) => {
      const from = this.start;
      const travel = (element.parentElement?.clientHeight ?? 0) - element.offsetHeight;
      press.preventDefault();
      element.setPointerCapture(press.pointerId);
      element.onpointermove = ({ clientY }) =>
        send({ type: "scrollTo", share: from + ((clientY - press.clientY) / Math.max(travel, 1)) * (1 - this.size) });
    };
    element.onlostpointercapture = () => {
      element.onpointermove = null;
    };
  }

  place(start: number, size: number): void {
    Object.assign(this, { start, size });
    this.element.hidden = size > 0.999;
    // The thumb has a least height, so it is placed by how far through its travel it is.
    const percent = (start / (1 - size)) * 100;
    Object.assign(this.element.style, { height: `${size * 100}%`, top: `${percent}%`, translate: `0 ${-percent}%` });
  }
}
