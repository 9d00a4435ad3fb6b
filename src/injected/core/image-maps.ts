// The areas of an image map are drawn on their image, and have no box of their own.

/** The areas that a click on the image can reach. */
export function areasOf(image: HTMLImageElement): HTMLAreaElement[] {
  if (!image.useMap.startsWith("#")) return [];
  const name = CSS.escape(image.useMap.slice(1));
  const map = (image.getRootNode() as ParentNode).querySelector(`map[name="${name}"], map[id="${name}"]`);
  return [...(map?.querySelectorAll("area") ?? [])];
}

export function imageOf(area: HTMLAreaElement): HTMLImageElement | undefined {
  const images = (area.getRootNode() as ParentNode).querySelectorAll<HTMLImageElement>("img[usemap]");
  return [...images].find((image) => image.checkVisibility() && areasOf(image).includes(area));
}

function boxOfArea(area: HTMLAreaElement): DOMRect {
  const image = imageOf(area);
  if (!image) return new DOMRect();
  const whole = image.getBoundingClientRect();
  const shape = area.shape.toLowerCase();
  if (shape === "default") return whole;
  const given = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const [x = 0, y = 0, radius = 0] = given;
  const corners = shape.startsWith("circ") ? [x - radius, y - radius, x + radius, y + radius] : given;
  const scale = whole.width / (image.offsetWidth || 1);
  const extent = (axis: number, size: number): [from: number, length: number] => {
    const values = corners.filter((_, index) => index % 2 === axis);
    const from = Math.min(Math.max(Math.min(...values) * scale, 0), size);
    return [from, Math.max(Math.min(Math.max(...values) * scale, size) - from, 0)];
  };
  const [[left, width], [top, height]] = [extent(0, whole.width), extent(1, whole.height)];
  return new DOMRect(whole.left + left, whole.top + top, width, height);
}

/** The image may be larger than any window onto it, so each of those is centred on the area. */
function scrollToArea(area: HTMLAreaElement): void {
  const image = imageOf(area);
  image?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  for (let outer = image?.parentElement; outer; outer = outer.parentElement) {
    const { x, y, width, height } = boxOfArea(area);
    const port = outer === document.scrollingElement ? { x: 0, y: 0 } : outer.getBoundingClientRect();
    outer.scrollBy({
      left: x - port.x + (width - outer.clientWidth) / 2,
      top: y - port.y + (height - outer.clientHeight) / 2,
      behavior: "instant",
    });
  }
}

/** Lets every script measure an area as it does any element. Our world has its own prototypes, so the page sees none of it. */
export function giveAreasBoxes(): void {
  Object.assign(HTMLAreaElement.prototype, {
    getBoundingClientRect(this: HTMLAreaElement) {
      return boxOfArea(this);
    },
    getClientRects(this: HTMLAreaElement) {
      return [boxOfArea(this)];
    },
    scrollIntoView(this: HTMLAreaElement) {
      scrollToArea(this);
    },
  });
}
