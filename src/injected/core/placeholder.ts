import { isInViewport, rootsUnder } from "./dom.ts";
import { runsScripts } from "./tasks.ts";

// A page that has loaded may still be waiting for a timer, a worker or a socket before it draws itself.

const LONGEST_WAIT_MS = 1000;
const LOOK_EVERY_MS = 50;
/** An app's shell has no more to say than its name. */
const SHELL_CHARACTERS = 40;
/** A page with more texts than this has been drawn, whatever else it waits for. */
const MOST_TEXTS = 300;
const WAITING_WORDS = /^(?:(?:loading|please wait)(?: \S+){0,2}|\w+ing(?: \S+){0,3} ?(?:…|\.\.\.))$/i;
const BUSY = '[aria-busy="true"], progress:indeterminate, [role="progressbar"]:not([aria-valuenow])';
const CONTENT = "a[href], button, input, select, textarea, canvas, video, iframe, embed, object";
/** Here "Loading data" is a topic, not a state. */
const TOPIC = "a, li, th, td, label, code, pre, h1, h2, h3, h4, h5, h6";
const IF_SHOWN = { visibilityProperty: true, opacityProperty: true };

/** If the page only stands in for itself, gives it a moment. Returns whether it has now been drawn. */
export async function awaitFirstRender(): Promise<boolean> {
  if (document.scripts.length === 0 || !runsScripts() || !isPlaceholder()) return false;
  // Counts looks, not time: a page that holds the thread is getting on with it.
  for (let looks = 0; looks < LONGEST_WAIT_MS / LOOK_EVERY_MS; looks++) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
    if (!isPlaceholder()) return true;
  }
  return false;
}

/** Whether it says that it is loading, is blank, or is an app's bare shell. */
function isPlaceholder(): boolean {
  if (!document.body || document.body.localName === "frameset") return false;
  // The search for shadow roots is spared on a large page.
  if (!shownTexts([document.body])) return false;
  const roots = rootsUnder(document.body);
  const texts = shownTexts(roots);
  if (!texts) return false;
  const shown = (selector: string): Element[] =>
    roots.flatMap((root) => [...root.querySelectorAll(selector)]).filter((each) => each.checkVisibility(IF_SHOWN));
  if (texts.some(saysLoading) || shown(BUSY).some(isInViewport)) return true;
  const characters = texts.reduce((sum, { words }) => sum + words.length, 0);
  if (characters > SHELL_CHARACTERS || shown(CONTENT).length > 0) return false;
  // A page that is all its own inline script may well be this small, unless it has left a place to draw in.
  return document.querySelector("script[src]") !== null || (characters === 0 && shown("div:empty").length > 0);
}

interface ShownText {
  words: string;
  owner: Element;
}

/** Nothing if there are too many. */
function shownTexts(roots: Node[]): ShownText[] | undefined {
  const texts: ShownText[] = [];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { data, parentElement } = walker.currentNode as Text;
      const owner = parentElement ?? (root as ShadowRoot).host;
      const words = data.trim();
      if (words && owner.checkVisibility(IF_SHOWN) && texts.push({ words, owner }) > MOST_TEXTS) return undefined;
    }
  }
  return texts;
}

function saysLoading({ words, owner }: ShownText): boolean {
  if (!WAITING_WORDS.test(words) || !isInViewport(owner)) return false;
  return /(?:…|\.\.\.)$/.test(words) || (!owner.closest(TOPIC) && owner.textContent.trim() === words);
}
