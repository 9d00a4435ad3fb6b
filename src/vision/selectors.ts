// Short selectors for the nodes of a tree. Like targets, they cross shadow roots with a space.

import type { TreeNode } from "./properties.ts";
import type { Side } from "./side.ts";

/** "tag", "tag.class" or "tag#id". */
type Step = string;

const MOST_CLASSES = 4;
const MOST_ANCESTORS = 6;

function stepsOf({ tag, id, classes = [] }: TreeNode): Step[] {
  return [...(id ? [`${tag}#${id}`] : []), ...classes.map((name) => `${tag}.${name}`), tag];
}

export function nameOf(node: TreeNode): Step {
  return stepsOf(node)[0] as Step;
}

export class Selectors {
  private readonly byStep = new Map<Step, number[]>();

  constructor(private readonly side: Side) {
    for (const [index, node] of side.nodes.entries()) {
      for (const step of stepsOf(node)) {
        if (!this.byStep.has(step)) this.byStep.set(step, []);
        this.byStep.get(step)?.push(index);
      }
    }
  }

  /** A selector for this node alone. */
  one(index: number): string {
    const { side } = this;
    const { tag, parent, nth, crosses } = side.node(index);
    if (side.isPseudo(index)) return this.one(parent) + tag;
    const short = this.shared([index]);
    if (short) return short;
    const step = nameOf(side.node(index));
    const hasTwin = crosses || this.byStep.get(step)?.some((at) => at !== index && side.node(at).parent === parent);
    return `${this.one(parent)}${crosses ? " " : " > "}${step}${hasTwin ? `:nth-child(${nth})` : ""}`;
  }

  /** One selector for all these nodes, if there is one that matches no other but those that `mayMatch` allows. */
  shared(members: number[], mayMatch: (index: number) => boolean = () => false): string | undefined {
    const { side } = this;
    const first = members[0] as number;
    if (side.isPseudo(first)) {
      const hasNone = (index: number): boolean => !side.children[index]?.some((child) => side.isPseudo(child));
      const parents = members.map((index) => side.node(index).parent);
      const selector = this.shared(parents, members.length > 1 ? hasNone : undefined);
      return selector && selector + side.node(first).tag;
    }
    const wanted = new Set(members);
    for (const [selector, matches] of this.candidates(first)) {
      const found = matches.filter((index) => wanted.has(index)).length;
      if (found === wanted.size && matches.every((index) => wanted.has(index) || mayMatch(index))) return selector;
    }
    return side.node(first).parent < 0 ? ":root" : undefined;
  }

  /** Selectors that match the node, the shortest first, each with all that it matches. */
  private *candidates(index: number): Generator<[string, number[]]> {
    const { side } = this;
    const telling = (at: number): Step[] =>
      stepsOf(side.node(at)).filter((_, nth, all) => nth <= MOST_CLASSES || nth === all.length - 1);
    const matching = (step: Step): number[] => this.byStep.get(step) ?? [];
    const steps = telling(index);
    for (const step of steps) yield [step, matching(step)];
    let outer = side.node(index).parent;
    for (let level = 0; outer > 0 && level < MOST_ANCESTORS; level++, outer = side.node(outer).parent) {
      for (const outerStep of telling(outer)) {
        const holders = new Set(matching(outerStep));
        const isUnder = (at: number): boolean =>
          at > 0 && (holders.has(side.node(at).parent) || isUnder(side.node(at).parent));
        for (const step of steps) {
          yield [`${outerStep} ${step}`, matching(step).filter(isUnder)];
          if (level > 0 || side.node(index).crosses) continue;
          yield [`${outerStep} > ${step}`, matching(step).filter((at) => holders.has(side.node(at).parent))];
        }
      }
    }
  }
}
