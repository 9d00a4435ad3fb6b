// The styles that are compared, and how each one shows.

export interface Property {
  name: string;
  /** It can move or resize boxes. Otherwise it only paints. */
  layout?: boolean;
  inherited?: boolean;
  /** It shows only in text. */
  text?: boolean;
  /** `getComputedStyle` gives what layout made of it, such as pixels for `auto`. */
  resolved?: boolean;
  /** It paints outside the box. */
  spills?: boolean;
}

export const SIDES = ["top", "right", "bottom", "left"];
export const CORNERS = ["top-left", "top-right", "bottom-right", "bottom-left"];

const each = (names: string, traits: Omit<Property, "name"> = {}): Property[] =>
  names.split(" ").map((name) => ({ name, ...traits }));
const around = (pattern: string, places = SIDES): string => places.map((at) => pattern.replace("*", at)).join(" ");

export const PROPERTIES: Property[] = [
  ...each("display", { layout: true, spills: true }),
  ...each("position float clear box-sizing aspect-ratio vertical-align table-layout zoom", { layout: true }),
  ...each("flex-direction flex-wrap flex-grow flex-shrink flex-basis order row-gap column-gap", { layout: true }),
  ...each("justify-content justify-items justify-self align-content align-items align-self", { layout: true }),
  ...each("grid-auto-flow grid-auto-rows grid-auto-columns grid-column grid-row grid-template-areas", { layout: true }),
  ...each(`columns translate rotate scale ${around("border-*-width")}`, { layout: true }),
  ...each(`width height min-width min-height max-width max-height ${around("*")}`, { layout: true, resolved: true }),
  ...each(`${around("margin-*")} ${around("padding-*")}`, { layout: true, resolved: true }),
  ...each("d r rx ry cx cy", { layout: true }),
  ...each("transform grid-template-columns grid-template-rows", { layout: true, resolved: true }),
  ...each("font-size font-family text-align text-indent white-space direction", { layout: true, inherited: true }),
  ...each("writing-mode border-collapse border-spacing list-style-position", { layout: true, inherited: true }),
  ...each("line-height", { layout: true, inherited: true, resolved: true }),
  ...each("font-weight font-style font-stretch font-variant", { layout: true, inherited: true, text: true }),
  ...each("letter-spacing word-spacing text-transform", { layout: true, inherited: true, text: true }),
  ...each("word-break overflow-wrap hyphens text-wrap-style", { layout: true, inherited: true, text: true }),
  ...each("color text-shadow", { inherited: true, text: true }),
  ...each("visibility fill stroke stroke-width accent-color color-scheme", { inherited: true }),
  ...each("list-style-type", { inherited: true, spills: true }),
  ...each("background-color background-image background-size background-position background-repeat background-clip"),
  ...each(`${around("border-*-style")} ${around("border-*-color")} ${around("border-*-radius", CORNERS)}`),
  ...each("text-decoration-line text-decoration-color text-decoration-style text-overflow -webkit-line-clamp"),
  ...each("object-fit object-position appearance backdrop-filter mix-blend-mode clip-path mask-image z-index"),
  ...each("opacity overflow filter box-shadow outline-style outline-width outline-color outline-offset", {
    spills: true,
  }),
];

/** An element, a pseudo-element ("::before") or a run of text ("#text"). A tree is a list of them in document order. */
export interface TreeNode {
  /** Its parent's place in the list, or -1. */
  parent: number;
  tag: string;
  /** Escaped for CSS, as the classes are. */
  id?: string;
  classes?: string[];
  /** Its place among its parent's elements, from 1. */
  nth?: number;
  /** Its parent in the list is not its parent in the DOM: it is slotted, or at the top of a shadow root. */
  crosses?: boolean;
  /** For text, a field's value, or a pseudo-element's content. */
  text?: string;
  src?: string;
  /** x, y, width and height, in CSS pixels from the picture's corner. Nothing under `display: none`. */
  box?: [number, number, number, number];
  /** Its row in `styles`. Nothing if it lies too far from the picture to be read. */
  style?: number;
}

export interface Tree {
  nodes: TreeNode[];
  /** Values in the order of PROPERTIES. */
  styles: string[][];
  /** The element that the picture is of. */
  scope: number;
}
