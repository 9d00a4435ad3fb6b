import { rootsUnder } from "../core/dom.ts";
import { pathInRoot } from "./selector.ts";

export const PSEUDO_ELEMENTS = ["", "::before", "::after"];

/** The roots that list their own animations: the document, and each shadow root in it. */
export function animationRoots(): (Document | ShadowRoot)[] {
  return rootsUnder(document) as (Document | ShadowRoot)[];
}

export function targetOf({ effect }: Animation): Element | null {
  return effect instanceof KeyframeEffect ? effect.target : null;
}

/**
 * Starts again the CSS animations that have ended and left no trace, such as an entrance, and returns them.
 * Cancel them afterwards. `held` are animations that still exist though the page no longer lists them.
 */
export function replayEnded(held: Animation[] = []): Animation[] {
  return animationRoots().flatMap((root) => {
    const live = new Set([...root.getAnimations(), ...held]);
    const byTarget = Map.groupBy(live, targetOf);
    const rules = [...root.querySelectorAll("*")].flatMap((element) => rulesToRestart(element, byTarget.get(element)));
    if (rules.length === 0) return [];
    // An animation starts anew when its name is taken away and given back. A sheet does so with no change to the DOM.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rules.join("\n"));
    root.adoptedStyleSheets.push(sheet);
    root.getAnimations();
    root.adoptedStyleSheets.pop();
    return root.getAnimations().filter((animation) => !live.has(animation));
  });
}

function rulesToRestart(element: Element, live: Animation[] = []): string[] {
  if (!element.checkVisibility()) return [];
  return PSEUDO_ELEMENTS.flatMap((pseudo) => {
    const declared = getComputedStyle(element, pseudo).animationName;
    if (declared === "none") return [];
    const isLive = (name: string): boolean =>
      live.some(
        (animation) =>
          animation instanceof CSSAnimation &&
          CSS.escape(animation.animationName) === name &&
          ((animation.effect as KeyframeEffect).pseudoElement ?? "") === pseudo,
      );
    const kept = declared
      .split(", ")
      .map((name) => (isLive(name) ? name : "none"))
      .join(", ");
    return kept === declared ? [] : [`${pathInRoot(element)}${pseudo} { animation-name: ${kept} !important }`];
  });
}
