import { clip, count } from "../protocol/wording.ts";

// Markdown as far as reading it in parts needs: headings and blocks, each with its offset, which `--from` takes.

export interface Block {
  start: number;
  text: string;
  /** From 1 to 6 for a heading, and 0 for any other block. */
  level: number;
}

const FENCE = /^[ \t>]*(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})[ \t]+\S/;
const UNDERLINE = /^(?:=+|-{2,})[ \t]*$/;
const LIST_ITEM = /^(?:[-*+]|\d{1,9}[.)])[ \t]/;
const FRONT_MATTER = /^---\n(?=[\w-]+:)[\s\S]{0,10000}?\n---(?=\n|$)/;
/** A section up to this size is shown whole when a filter matches its text. */
const SHORT_SECTION = 1200;
/** A match this short is a signature, a term or a lead-in, and is shown with what follows it. */
const SHORT_BLOCK = 200;

/** Paragraphs, list items, fenced code and headings, in order. */
export function blocksOf(markdown: string): Block[] {
  const frontMatter = FRONT_MATTER.exec(markdown)?.[0] ?? "";
  const spans = frontMatter ? [{ start: 0, end: frontMatter.length, level: 0 }] : [];
  let open: (typeof spans)[number] | undefined;
  let fence: string | undefined;
  let end = frontMatter.length - 1;
  for (const line of markdown.slice(frontMatter.length).split("\n")) {
    const start = end + 1;
    end = start + line.length;
    const mark = FENCE.exec(line)?.[1];
    if (fence && open) {
      open.end = end;
      if (mark?.startsWith(fence) && line.trimEnd().endsWith(mark)) fence = open = undefined;
    } else if (!line.trim()) {
      open = undefined;
    } else if (open?.end === start - 1 && UNDERLINE.test(line) && isPlainLine(markdown.slice(open.start, open.end))) {
      Object.assign(open, { end, level: line.startsWith("=") ? 1 : 2 });
      open = undefined;
    } else {
      const level = HEADING.exec(line)?.[1]?.length ?? 0;
      if (!open || level || mark || LIST_ITEM.test(line)) {
        open = { start, end, level };
        spans.push(open);
      }
      open.end = end;
      fence = mark;
      if (level) open = undefined;
    }
  }
  return spans.map(({ start, end: stop, level }) => ({ start, level, text: markdown.slice(start, stop) }));
}

function isPlainLine(text: string): boolean {
  return !text.includes("\n") && !LIST_ITEM.test(text);
}

/** Text as a reader sees it, with no link targets, escapes or emphasis. */
function plain(text: string): string {
  return text.replace(/\[([^[\]]*)\]\([^()\s]*\)/g, "$1").replace(/[\\`*]/g, "");
}

function searchable(text: string): string {
  return plain(text).replace(/\s+/g, " ").toLowerCase();
}

function titleOf({ text }: Block): string {
  return plain(text.split("\n")[0] ?? "").replace(/^ *#+[ \t]+|[ \t]#+ *$/g, "");
}

function headingLine(heading: Block): string {
  return `${"#".repeat(heading.level)} ${clip(titleOf(heading), 200)} (from ${heading.start})`;
}

/** Each heading with its offset. With a filter, those whose section holds it. */
export function outlineOf(markdown: string, filter?: string): string {
  const sought = searchable(filter ?? "");
  return sectionsOf(blocksOf(markdown))
    .filter((section) => !sought || section.some(({ text }) => searchable(text).includes(sought)))
    .flatMap(([heading]) => (heading?.level ? headingLine(heading) : []))
    .join("\n");
}

/** Each heading with the blocks up to the next. The first section may have no heading. */
function sectionsOf(blocks: Block[]): Block[][] {
  const sections: Block[][] = [];
  for (const block of blocks) {
    if (block.level || sections.length === 0) sections.push([]);
    sections.at(-1)?.push(block);
  }
  return sections;
}

/** The sections whose heading holds the text, with their subsections, or else the passages that hold it. */
export function filtered(markdown: string, filter: string): string {
  const sought = searchable(filter).trim() || filter;
  const blocks = blocksOf(markdown);
  const matched: string[] = [];
  let within: Block | undefined;
  for (const block of blocks.filter(({ level }) => level > 0)) {
    if (within && block.level > within.level) continue;
    if (within) matched.push(markdown.slice(within.start, block.start).trimEnd());
    within = searchable(titleOf(block)).includes(sought) ? block : undefined;
  }
  if (within) matched.push(markdown.slice(within.start).trimEnd());
  const parts = matched.length > 0 ? matched : sectionsOf(blocks).flatMap((each) => passages(markdown, each, sought));
  return parts.join("\n\n");
}

function passages(markdown: string, section: Block[], sought: string): string[] {
  const matches = section.map(({ text }) => searchable(text).includes(sought));
  const [first] = section;
  const last = section.at(-1);
  if (!first || !last || !matches.includes(true)) return [];
  const whole = markdown.slice(first.start, last.start + last.text.length);
  if (whole.length <= SHORT_SECTION) return [whole];

  const leadsIn = (index: number): boolean => {
    const text = section[index]?.text ?? "";
    return (
      matches[index] === true &&
      !LIST_ITEM.test(text) &&
      !FENCE.test(text) &&
      (text.length <= SHORT_BLOCK || text.endsWith(":"))
    );
  };
  const isShown = (index: number): boolean => matches[index] === true || leadsIn(index - 1);
  return section.flatMap((block, index) => {
    if (block.level) return headingLine(block);
    if (!isShown(index)) return [];
    const followsOn = index === 0 || isShown(index - 1) || (index === 1 && first.level > 0);
    return followsOn ? block.text : `… (from ${block.start})\n${block.text}`;
  });
}

/** The list items that hold the text, as the links of an llms.txt are. */
export function matchingItems(markdown: string, filter: string): string {
  const sought = filter.toLowerCase();
  return blocksOf(markdown)
    .flatMap(({ text }) => (LIST_ITEM.test(text) && text.toLowerCase().includes(sought) ? text : []))
    .join("\n");
}

/** As much from an offset as fits, cut between blocks, and where the rest starts if there is any. */
export function pageOf(text: string, from: number, budget: number): { shown: string; next?: number } {
  const limit = from + budget;
  if (text.length <= limit) return { shown: text.slice(from) };
  const isUsable = (offset: number): boolean => offset > from + budget / 2 && offset <= limit;
  // A heading stays with what follows it.
  const block = blocksOf(text.slice(0, limit + 200)).findLast(
    ({ start }, index, all) => isUsable(start) && !all[index - 1]?.level,
  );
  const splitsPair = /[\udc00-\udfff]/.test(text.charAt(limit));
  const breaks = [block?.start ?? 0, text.lastIndexOf("\n", limit - 1) + 1, text.lastIndexOf(" ", limit - 1) + 1];
  const next = breaks.find(isUsable) ?? limit + Number(splitsPair);
  return { shown: text.slice(from, next), next };
}

/** "12,400 characters under 9 headings". */
export function describeRest(text: string, from: number): string {
  const headings = blocksOf(text).filter(({ level, start }) => level > 0 && start >= from).length;
  return count(text.length - from, "more character") + (headings > 0 ? `, with ${count(headings, "heading")}` : "");
}
