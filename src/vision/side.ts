import type { Box } from "../protocol/markup.ts";
import { unite } from "./boxes.ts";
import { PROPERTIES, type Tree, type TreeNode } from "./properties.ts";

const COLUMNS = new Map(PROPERTIES.map(({ name }, column) => [name, column]));

/** One page's tree, with the look-ups that a comparison needs. Nodes are named by their place in the list. */
export class Side {
  readonly nodes: TreeNode[];
  readonly children: number[][];
  /** The place after each node's last descendant. */
  readonly ends: number[];

  constructor(private readonly tree: Tree) {
    this.nodes = tree.nodes;
    this.children = tree.nodes.map(() => []);
    this.ends = tree.nodes.map((_, index) => index + 1);
    for (const [index, { parent }] of tree.nodes.entries()) this.children[parent]?.push(index);
    for (let index = tree.nodes.length - 1; index >= 0; index--)
      this.ends[index] = this.ends[this.children[index]?.at(-1) ?? index] as number;
  }

  node(index: number): TreeNode {
    return this.nodes[index] as TreeNode;
  }

  isText(index: number): boolean {
    return this.nodes[index]?.tag === "#text";
  }

  isPseudo(index: number): boolean {
    return this.nodes[index]?.tag.startsWith("::") === true;
  }

  /** The node itself, or for text the element around it. */
  owner(index: number): number {
    return this.isText(index) ? this.node(index).parent : index;
  }

  holds(outer: number, inner: number): boolean {
    return outer <= inner && inner < (this.ends[outer] ?? 0);
  }

  isInScope(index: number): boolean {
    return this.holds(this.tree.scope, index);
  }

  isAroundScope(index: number): boolean {
    return index !== this.tree.scope && this.holds(index, this.tree.scope);
  }

  styles(index: number): string[] | undefined {
    return this.tree.styles[this.nodes[this.owner(index)]?.style ?? -1];
  }

  style(index: number, name: string): string {
    return this.styles(index)?.[COLUMNS.get(name) ?? -1] ?? "";
  }

  box(index: number): Box | undefined {
    const box = this.nodes[index]?.box;
    return box && { x: box[0], y: box[1], width: box[2], height: box[3] };
  }

  /** Its box with those of its descendants, which may overflow it. */
  extent(index: number): Box | undefined {
    let extent: Box | undefined;
    for (let each = index; each < (this.ends[index] ?? 0); each++) {
      const box = this.box(each);
      if (box && box.width + box.height > 0) extent = extent ? unite(extent, box) : box;
    }
    return extent;
  }

  /** How its text begins. */
  words(index: number): string {
    let words = "";
    for (let each = index; each < (this.ends[index] ?? 0) && words.length < 80; each++)
      if (this.node(each).text && !this.isPseudo(each)) words += `${this.node(each).text} `;
    return words.trim();
  }
}
