import { elementAt, focusedElement } from "../core/dom.ts";

export type Listen = <Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => void,
) => void;

/** `early` hears an event before the page does, and `late` after, so that it can see whether the page took it. */
export interface Ears {
  early: Listen;
  late: Listen;
}

export function earsUntil(signal: AbortSignal): Ears {
  const early: Listen = (type, listener) => addEventListener(type, listener, { capture: true, signal });
  const late: Listen = (type, listener) =>
    early(type, (event) => {
      // On the target, it also hears an event that the page stops from bubbling.
      const finish = (heard: Event): void => {
        if (heard !== event || (heard.currentTarget !== window && !heard.cancelBubble)) return;
        pending.abort();
        listener(event);
      };
      const pending = new AbortController();
      for (const node of event.composedPath()) node.addEventListener(type, finish, { signal: pending.signal });
      setTimeout(() => pending.abort());
    });
  return { early, late };
}

/** The element that an event is for, also inside a closed shadow root that Oriel knows. */
export function subjectOf(event: Event): Element | undefined {
  const first = event.composedPath()[0];
  if (first instanceof HTMLInputElement || first instanceof HTMLSelectElement) return first;
  return event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
}
