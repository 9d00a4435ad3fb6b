// To capture past the viewport, Chrome makes it 1×1 for an instant. A page that heard would fold its menus.

let sizeAtCapture: string | undefined;

const sizeNow = (): string => `${innerWidth}×${innerHeight}×${devicePixelRatio}`;

/** It holds until the size really changes, as a capture's events can come after its picture. */
export function muteResizes(): void {
  sizeAtCapture = sizeNow();
}

/** Call it before the page's scripts run: a window's listeners hear in the order they were added, capturing or not. */
export function installResizeFilter(): void {
  addEventListener("resize", (event) => {
    if (!sizeAtCapture || !event.isTrusted) return;
    if (sizeNow() === sizeAtCapture || (innerWidth === 1 && innerHeight === 1)) event.stopImmediatePropagation();
    else sizeAtCapture = undefined;
  });
}
