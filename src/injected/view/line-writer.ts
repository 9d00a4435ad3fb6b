import { replaceTokens, TOKEN_START, WRAPPER_END } from "../../protocol/markup.ts";
import { quote } from "../../protocol/wording.ts";
import { cleanCode, cleanText, escapeLineStart } from "./escape.ts";
import { accessibleName } from "./names.ts";
import type { Output } from "./output.ts";
import { Columns, Numbering } from "./positions.ts";
import { jointBetween } from "./typography.ts";
import type { Flow, Writer } from "./walk.ts";

/** Past this, things that sit side by side go on a new line, so that folds and diffs have a place to cut. */
const LONG_LINE = 600;
const CELL_ROLES = new Set(["cell", "gridcell", "columnheader", "rowheader"]);
const ANNOUNCED_ROLES = new Set(["alert", "status"]);
const STRIKE = "~~";

/** The default view: text and controls in reading order, in something close to Markdown. */
export class LineWriter implements Writer {
  private line = "";
  private owner?: Element;
  private needsSpace = false;
  /** Whether the line so far starts with the page's own text, which then may need escaping. */
  private startsWithText = false;
  /** Marks for the lines within each open heading, list item or live region. */
  private readonly prefixes: { element: Element; mark: string; isItem: boolean }[] = [];
  private readonly columns = new Columns();
  private readonly numbering = new Numbering();
  /** The element whose text the line ends with, if it ends with text. */
  private lastTextOwner?: Element;
  private lastCharacter = "";
  private endsStruck = false;
  private cellDepth = 0;
  private pendingCells = 0;
  private isRow = false;

  constructor(private readonly output: Output) {}

  text(text: string, owner: Element, keepsLines: boolean, isStruck: boolean): void {
    if (keepsLines && this.cellDepth === 0) {
      text.split("\n").forEach((part, index) => {
        if (index > 0) this.endLine();
        if (part) this.append(cleanCode(part), owner, true);
      });
      return;
    }
    const clean = cleanText(text);
    const trimmed = clean.trim();
    if (clean.startsWith(" ")) this.needsSpace = true;
    if (!trimmed) return;
    let part = this.cellDepth > 0 ? trimmed.replaceAll("|", "\\|") : trimmed;
    const previous = this.pendingCells === 0 ? this.lastTextOwner : undefined;
    if (isStruck) {
      const continues = previous !== undefined && this.endsStruck;
      if (continues) this.line = this.line.slice(0, -STRIKE.length);
      part = `${continues ? "" : STRIKE}${part}${STRIKE}`;
    } else if (previous && previous !== owner && !this.needsSpace) {
      part = jointBetween(this.lastCharacter, previous, part, owner) + part;
    }
    this.append(part, owner, true);
    this.lastTextOwner = owner;
    this.lastCharacter = part.slice(-1);
    this.endsStruck = isStruck;
    this.needsSpace = clean.endsWith(" ");
  }

  token(token: string, owner: Element): void {
    this.needsSpace ||= !/[([“"]$/.test(this.line.slice(-1));
    this.append(token, owner, false);
    this.needsSpace = token.endsWith(WRAPPER_END);
  }

  image(name: string, owner: Element): void {
    this.append(
      `![${cleanText(name)
        .trim()
        .replace(/^e(?=\d)/, " e")}]`,
      owner,
      false,
    );
    this.needsSpace = true;
  }

  frame(frame: Element): void {
    this.endLine();
    this.output.addFrame(frame);
  }

  enter(element: Element, role: string | undefined, flow: Flow): void {
    this.separate(role, flow);
    if (role === undefined) return;
    if (CELL_ROLES.has(role)) {
      this.cellDepth++;
      this.pendingCells += 1 + this.columns.skippedBefore(element);
    } else if (role === "dialog" || role === "alertdialog") {
      this.endLine();
      const name = accessibleName(element, role);
      this.output.add(name ? `${role} ${quote(name, 100)}:` : `${role}:`, element);
    } else if (this.cellDepth === 0) {
      const isItem = role === "listitem" && flow === "block";
      const mark = isItem ? this.bulletOf(element) : markFor(element, role);
      if (mark) this.prefixes.push({ element, mark, isItem });
    }
  }

  leave(element: Element, role: string | undefined, flow: Flow): void {
    if (role !== undefined && CELL_ROLES.has(role)) this.cellDepth--;
    this.separate(role, flow);
    if (this.prefixes.at(-1)?.element === element) this.prefixes.pop();
    if (role === "dialog" || role === "alertdialog") {
      this.endLine();
      this.output.add(`end of ${role}`, element);
    }
  }

  endLine(): void {
    if (this.owner && this.line.trim()) this.output.add(this.finishedLine(), this.owner);
    this.line = "";
    this.owner = undefined;
    this.lastTextOwner = undefined;
    this.isRow = false;
  }

  private bulletOf(item: Element): string {
    const number = this.numbering.numberOf(item);
    return number === undefined ? "- " : `${number}. `;
  }

  private finishedLine(): string {
    const line = this.line.trimEnd().toWellFormed();
    const body = this.isRow ? `${line} |` : this.startsWithText ? escapeLineStart(line) : line;
    let prefix = "";
    for (const entry of this.prefixes) {
      if (!entry.isItem) prefix += entry.mark;
      // An item gets one bullet, and none if it is only a link.
      else if (entry === this.prefixes.at(-1) && !isOnlyTokens(body)) prefix += entry.mark;
      if (entry.isItem) entry.mark = "";
    }
    return prefix + body;
  }

  private separate(role: string | undefined, flow: Flow): void {
    if (role === "row") {
      this.endLine();
      this.pendingCells = 0;
    } else if (flow !== "inline" || (role !== undefined && ANNOUNCED_ROLES.has(role))) {
      const isInRow = this.cellDepth > 0 || (role !== undefined && CELL_ROLES.has(role));
      const standsAlone = flow === "block" || role === "heading" || (role !== undefined && ANNOUNCED_ROLES.has(role));
      // A wrapper has no name here, so its first words stay beside it.
      const staysBeside = isInRow || (role === undefined && this.line.endsWith(WRAPPER_END));
      if ((standsAlone && !staysBeside) || this.line.length > LONG_LINE) this.endLine();
      else this.needsSpace = true;
    }
  }

  private append(part: string, owner: Element, isText: boolean): void {
    if (this.pendingCells > 0) {
      if (!this.line) this.startsWithText = false;
      this.line += `${this.line && " "}${"| ".repeat(this.pendingCells)}`;
      this.pendingCells = 0;
      this.isRow = true;
    } else if (!this.line) {
      this.startsWithText = isText;
    } else if (this.needsSpace) {
      this.line += " ";
    } else if (isText && /\[e?$/.test(this.line.slice(-2)) && /^e?\d/.test(part)) {
      // Two elements could spell a ref between them.
      this.line = this.line.replace(/\[e?$/, (start) => (/^\[e\d/.test(start + part) ? `\\${start}` : start));
    }
    this.line += part;
    this.owner ??= owner;
    this.lastTextOwner = undefined;
    this.needsSpace = false;
  }
}

function markFor(element: Element, role: string): string | undefined {
  if (role === "heading") {
    const level = Number(element.getAttribute("aria-level") ?? element.localName[1]);
    return `${"#".repeat(level >= 1 && level <= 6 ? level : 2)} `;
  }
  return ANNOUNCED_ROLES.has(role) ? `${role}: ` : undefined;
}

function isOnlyTokens(line: string): boolean {
  return line.startsWith(TOKEN_START) && !replaceTokens(line, () => "").trim();
}
