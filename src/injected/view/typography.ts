// Meaning that lies in how text is set, and that its characters alone would lose.

export const STRIKING_TAGS = new Set(["del", "s", "strike"]);
const LEAST_GAP_PX = 4;

/** Styles are read for prices only, as reading them for all text would slow every view. */
export function isStruckPrice(text: string, owner: Element): boolean {
  if (!/\p{Sc}/u.test(text)) return false;
  return [owner, owner.parentElement].some(
    (element) => element && getComputedStyle(element).textDecorationLine.includes("line-through"),
  );
}

/** What keeps the texts of two elements from reading as one word or number, where the markup has no space. */
export function jointBetween(left: string, leftOwner: Element, right: string, rightOwner: Element): string {
  if (!/^[\p{L}\p{N}]/u.test(right) || !/[\p{L}\p{N}]/u.test(left)) return "";
  if (rightOwner.localName === "sup" && /\d/.test(left) && /^\d/.test(right)) return "^";
  const gap = spaceBeside(leftOwner, "Right", rightOwner) + spaceBeside(rightOwner, "Left", leftOwner);
  return gap >= LEAST_GAP_PX ? " " : "";
}

function spaceBeside(element: Element, side: "Left" | "Right", neighbour: Element): number {
  if (element.localName === "mark" || element.contains(neighbour)) return 0;
  const style = getComputedStyle(element);
  return Number.parseFloat(style[`margin${side}`]) + Number.parseFloat(style[`padding${side}`]);
}
