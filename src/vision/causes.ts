// Ranks what differs between two pages by the pixels that it accounts for.

import type { Box } from "../protocol/markup.ts";
import { grow, scaleBox, unite } from "./boxes.ts";
import { type Finding, Findings } from "./findings.ts";
import { pairTrees } from "./pairing.ts";
import type { Tally } from "./regions.ts";
import type { Selectors } from "./selectors.ts";
import type { Change } from "./shorthands.ts";
import type { Side } from "./side.ts";

export interface Cause extends Change {
  selector: string;
  /** How many elements differ so, where it is more than one. */
  elements?: number;
}

/** A cause, with the parts of the picture that it accounts for. */
export interface Located {
  cause: Cause;
  /** Where it starts. */
  origin: Box;
  reach: Box[];
  movesBoxes: boolean;
}

const MOST_CAUSES = 100;
const FAR = 1_000_000;

interface Weighed extends Finding {
  reach: Box;
  weight: number;
}

/** The causes, the largest first. `scale` is the picture's pixels for each CSS pixel. */
export function findCauses(ours: Side, theirs: Side, selectors: Selectors, tally: Tally, scale: number): Located[] {
  const pairing = pairTrees(ours.nodes, theirs.nodes);
  const all = new Findings(ours, theirs, pairing).list().map((finding): Weighed => {
    const box = scaleBox(grow(finding.box, 1), scale);
    const reach = finding.shifts ? { x: 0, y: box.y, width: FAR, height: FAR } : box;
    // Of two that push the rest of the page, the one that is itself more changed comes first.
    return { ...finding, box, reach, weight: tally.within(reach) + tally.within(box) };
  });
  const tiers = [
    all.filter(({ weight, doubtful }) => weight > 0 && !doubtful),
    // A cell far below can widen a column, with no pixel of its own in the picture.
    all.filter(({ weight, doubtful, movesBoxes }) => weight === 0 && !doubtful && movesBoxes).slice(0, 3),
    all.filter(({ weight }) => weight > 0),
  ];
  const told = new Set(tiers.find((tier) => tier.length > 0));

  /** Whether a selector may also match this node: a rule that sets the expected value would do it no harm. */
  const isHarmless = (node: number, { covers, node: like }: Finding): boolean =>
    covers !== undefined &&
    (!ours.styles(node) ||
      !ours.box(node) ||
      covers.every(
        (name) => theirs.style(pairing.forth[node] ?? -1, name) === theirs.style(pairing.forth[like] ?? -1, name),
      ));

  // One rule in a style sheet changes many elements alike, and is one cause.
  const alike = Map.groupBy(
    all,
    ({ node, property, actual, expected }) => `${ours.node(node).tag}\0${property}\0${actual}\0${expected}`,
  );
  const groups = byWeight([...alike.values()].map((members) => members.filter((member) => told.has(member))));
  const share = (members: Weighed[]): string | undefined => {
    const nodes = [...new Set(members.map(({ node }) => node))];
    return nodes.length > 1 ? selectors.shared(nodes, (node) => isHarmless(node, members[0] as Weighed)) : undefined;
  };
  const parts = groups.slice(0, MOST_CAUSES).flatMap((members) => {
    if (share(members)) return [members];
    const kinds = Map.groupBy(members, ({ node }) => String(ours.node(node).classes)).values();
    return [...kinds].flatMap((kind) => (share(kind) ? [kind] : [...Map.groupBy(kind, ({ node }) => node).values()]));
  });
  return byWeight(parts)
    .slice(0, MOST_CAUSES)
    .map((members) => {
      const { node, property, actual, expected } = members[0] as Weighed;
      const shared = share(members);
      const elements = shared ? new Set(members.map((member) => member.node)).size : undefined;
      const inPicture = members.find(({ box }) => tally.within(box) > 0);
      return {
        cause: { selector: shared ?? selectors.one(node), property, actual, expected, elements },
        origin: inPicture?.box ?? members.map(({ box }) => box).reduce(unite),
        reach: members.map(({ reach }) => reach),
        movesBoxes: members.some(({ movesBoxes }) => movesBoxes),
      };
    });
}

function byWeight(groups: Weighed[][]): Weighed[][] {
  // Those that push the page push the same pixels, which count once.
  const weightOf = (members: Weighed[]): number =>
    members.reduce((sum, { weight, shifts }) => (shifts ? Math.max(sum, weight) : sum + weight), 0);
  return groups
    .filter((members) => members.length > 0)
    .map((members) => ({ members, weight: weightOf(members) }))
    .sort((a, b) => b.weight - a.weight)
    .map(({ members }) => members);
}
