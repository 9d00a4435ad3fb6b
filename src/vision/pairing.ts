// Finds each node's counterpart in another tree, though tags, classes and wrappers may differ.

import type { TreeNode } from "./properties.ts";

/** Lists whose product is longer are aligned a window at a time. */
const WINDOW = 400;
const LEAST_LIKENESS = 1.5;

/** For each node of one tree, its counterpart's place in the other, or -1. */
export interface Pairing {
  forth: Int32Array;
  back: Int32Array;
}

/**
 * Text and ids anchor the two trees. Elements that hold the same anchors are paired next, and what is left is
 * aligned by likeness under each pair.
 */
export function pairTrees(ours: TreeNode[], theirs: TreeNode[]): Pairing {
  const forth = new Int32Array(ours.length).fill(-1);
  const back = new Int32Array(theirs.length).fill(-1);
  const pair = (a: number, b: number): void => {
    if (forth[a] !== -1 || back[b] !== -1) return;
    forth[a] = b;
    back[b] = a;
  };
  const alignLists = (left: number[], right: number[] = [], bonus = 0): [number, number][] =>
    align(left, right, (a, b) => likeness(ours[a] as TreeNode, theirs[b] as TreeNode) + bonus);

  const [ourKeys, theirKeys] = [groups(ours, anchorOf), groups(theirs, anchorOf)];
  for (const [key, left] of ourKeys) {
    const right = theirKeys.get(key);
    if (right?.length === left.length) for (const [nth, a] of left.entries()) pair(a, right[nth] as number);
  }

  const ourContents = contentsOf(ours, (index) => (forth[index] === -1 ? -1 : index));
  const theirContents = contentsOf(theirs, (index) => back[index] as number);
  const theirHolders = groups(theirs, (_, index) => back[index] === -1 && theirContents[index]);
  for (const [key, left] of groups(ours, (_, index) => forth[index] === -1 && ourContents[index]))
    for (const [a, b] of alignLists(left, theirHolders.get(key), LEAST_LIKENESS)) pair(a, b);

  const theirRest = leftovers(theirs, back);
  const [ourPlace, theirPlace] = [placesIn(ours, forth), placesIn(theirs, back)];
  for (const [holder, left] of leftovers(ours, forth)) {
    for (const [a, b] of alignLists(left, theirRest.get(forth[holder] as number))) {
      // Of two sections that have nothing to do with each other, some parts are alike by chance.
      const [here, there] = [ourPlace(a), theirPlace(b)];
      const isInPlace = forth[here.holder] === there.holder && here.forks + there.forks <= 1;
      if (isInPlace || isSameMarkup(ours[a] as TreeNode, theirs[b] as TreeNode)) pair(a, b);
    }
  }
  return { forth, back };
}

/** For a node: its nearest paired ancestor, and how many of those in between hold more than the way to it. */
function placesIn(nodes: TreeNode[], partners: Int32Array): (index: number) => { holder: number; forks: number } {
  const children = groups(nodes, ({ parent }) => parent);
  return (index) => {
    let [holder, forks] = [(nodes[index] as TreeNode).parent, 0];
    for (; partners[holder] === -1; holder = (nodes[holder] as TreeNode).parent)
      if (children.get(holder)?.length !== 1) forks++;
    return { holder, forks };
  };
}

function isSameMarkup(a: TreeNode, b: TreeNode): boolean {
  if (a.tag !== b.tag) return false;
  return a.tag === "#text" ? a.text === b.text : a.classes !== undefined && String(a.classes) === String(b.classes);
}

function anchorOf({ tag, id, text, src }: TreeNode): string | undefined {
  if (tag === "#text") return `"${text}`;
  if (tag === "html" || tag === "body") return tag;
  return id ? `#${id}` : src && `/${fileNameOf(src)}`;
}

/** Two sites keep the same file in different places. */
export function fileNameOf(url: string): string {
  return url.startsWith("data:") ? url : (url.split(/[?#]/)[0]?.split("/").at(-1) ?? url);
}

function groups<Key>(
  nodes: TreeNode[],
  keyOf: (node: TreeNode, index: number) => Key | undefined | false,
): Map<Key, number[]> {
  const found = new Map<Key, number[]>();
  for (const [index, node] of nodes.entries()) {
    const key = keyOf(node, index);
    if (key === undefined || key === false) continue;
    if (!found.has(key)) found.set(key, []);
    found.get(key)?.push(index);
  }
  return found;
}

/** For each node, a key that stands for the set of anchors below it. */
function contentsOf(nodes: TreeNode[], anchorAt: (index: number) => number): (string | undefined)[] {
  const counts = new Uint32Array(nodes.length);
  const sums = new Uint32Array(nodes.length);
  for (let index = nodes.length - 1; index > 0; index--) {
    const { parent } = nodes[index] as TreeNode;
    const anchor = anchorAt(index);
    counts[parent] = (counts[parent] ?? 0) + (counts[index] ?? 0) + Number(anchor >= 0);
    sums[parent] = (sums[parent] ?? 0) + (sums[index] ?? 0) + (anchor < 0 ? 0 : Bun.hash.crc32(String(anchor)));
  }
  return nodes.map((_, index) => (counts[index] ? `${counts[index]} ${sums[index]}` : undefined));
}

/** The unpaired nodes, by their nearest paired ancestor. */
function leftovers(nodes: TreeNode[], partners: Int32Array): Map<number, number[]> {
  const holders: number[] = [];
  for (const { parent } of nodes) holders.push(partners[parent] === -1 ? (holders[parent] as number) : parent);
  return groups(nodes, (_, index) => partners[index] === -1 && holders[index]);
}

function likeness(a: TreeNode, b: TreeNode): number {
  const isElement = ({ tag }: TreeNode): boolean => !/^[#:]/.test(tag);
  if (a.tag !== b.tag && !(isElement(a) && isElement(b))) return Number.NEGATIVE_INFINITY;
  const shared = a.classes?.filter((name) => b.classes?.includes(name)).length ?? 0;
  const classes = (a.classes?.length ?? 0) + (b.classes?.length ?? 0);
  const sameText = a.text !== undefined && a.text === b.text;
  const markup = Number(a.tag === b.tag) * 1.5 + (classes ? (4 * shared) / classes : 0.5) + Number(sameText) * 3;
  if (!a.box || !b.box) return markup;
  const [[ax, ay, aWidth, aHeight], [bx, by, bWidth, bHeight]] = [a.box, b.box];
  const ratio = (one: number, other: number): number => (Math.min(one, other) + 1) / (Math.max(one, other) + 1);
  const nearness = 50 / (50 + Math.abs(ax - bx) + Math.abs(ay - by));
  return markup + 2.5 * ratio(aWidth, bWidth) * ratio(aHeight, bHeight) + 0.5 * nearness;
}

/** The pairs, in order, with the highest total likeness. */
function align(left: number[], right: number[], score: (a: number, b: number) => number): [number, number][] {
  const pairs: [number, number][] = [];
  for (let [i, j] = [0, 0]; i < left.length && j < right.length; ) {
    const found = alignWindow(left.slice(i, i + WINDOW), right.slice(j, j + WINDOW), score);
    const isLast = i + WINDOW >= left.length && j + WINDOW >= right.length;
    // Pairs near the window's end may have better partners beyond it.
    const kept = isLast ? found : found.slice(0, Math.ceil(found.length / 2));
    for (const [a, b] of kept) pairs.push([left[i + a] as number, right[j + b] as number]);
    if (isLast) break;
    const [lastA, lastB] = kept.at(-1) ?? [WINDOW - 1, WINDOW - 1];
    [i, j] = [i + lastA + 1, j + lastB + 1];
  }
  return pairs;
}

function alignWindow(left: number[], right: number[], score: (a: number, b: number) => number): [number, number][] {
  const stride = right.length + 1;
  const best = new Float64Array((left.length + 1) * stride);
  const at = (i: number, j: number): number => best[i * stride + j] as number;
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      const gain = score(left[i] as number, right[j] as number) - LEAST_LIKENESS + 0.01;
      best[i * stride + j] = Math.max(at(i + 1, j), at(i, j + 1), at(i + 1, j + 1) + gain);
    }
  }
  const pairs: [number, number][] = [];
  for (let [i, j] = [0, 0]; i < left.length && j < right.length; ) {
    if (at(i, j) === at(i + 1, j)) i++;
    else if (at(i, j) === at(i, j + 1)) j++;
    else pairs.push([i++, j++]);
  }
  return pairs;
}
