import { oneLine, quote } from "../../protocol/wording.ts";
import { cleanText } from "./escape.ts";
import type { Output } from "./output.ts";
import type { Flow, Writer } from "./walk.ts";

export interface TreeOptions {
  /** How many levels to show. */
  depth?: number;
  /** Leave out containers with nothing in them. */
  compact?: boolean;
}

const UNTOLD_ROLES = new Set(["generic", "document", "rowgroup", "img", "term", "definition"]);

/** The view as an indented tree of roles, one node a line. */
export class TreeWriter implements Writer {
  private readonly open: { element: Element; line: string; isWritten: boolean }[] = [];
  private pendingText = "";
  private textOwner?: Element;

  constructor(
    private readonly output: Output,
    private readonly options: TreeOptions,
  ) {}

  text(text: string, owner: Element): void {
    this.pendingText += text;
    if (text.trim()) this.textOwner ??= owner;
  }

  token(token: string, owner: Element): void {
    this.endLine();
    this.write(token, owner);
  }

  image(name: string, owner: Element): void {
    this.token(`img ${quote(oneLine(name))}`, owner);
  }

  frame(frame: Element): void {
    this.endLine();
    this.writeContainers();
    if (this.isShown(this.open.length)) this.output.addFrame(frame, indent(this.open.length));
  }

  enter(element: Element, role: string | undefined, flow: Flow): void {
    if (flow !== "inline") this.endLine();
    if (role === undefined || UNTOLD_ROLES.has(role)) return;
    this.endLine();
    const name = oneLine(element.getAttribute("aria-label") ?? element.ariaLabelledByElements?.[0]?.textContent ?? "");
    const level = role === "heading" && /^h\d$/.test(element.localName) ? ` level=${element.localName[1]}` : "";
    this.open.push({ element, line: `${role}${name && ` ${quote(name, 100)}`}${level}`, isWritten: false });
    if (!this.options.compact) this.writeContainers();
  }

  leave(element: Element, _role: string | undefined, flow: Flow): void {
    const closes = this.open.at(-1)?.element === element;
    if (closes || flow !== "inline") this.endLine();
    if (closes) this.open.pop();
  }

  endLine(): void {
    const text = cleanText(this.pendingText).trim();
    const owner = this.textOwner;
    this.pendingText = "";
    this.textOwner = undefined;
    if (text && owner) this.write(`text ${quote(text)}`, owner);
  }

  private write(node: string, owner: Element): void {
    this.writeContainers();
    if (this.isShown(this.open.length)) this.output.add(indent(this.open.length) + node, owner);
  }

  private writeContainers(): void {
    this.open.forEach((container, depth) => {
      if (!container.isWritten && this.isShown(depth))
        this.output.add(indent(depth) + container.line, container.element);
      container.isWritten = true;
    });
  }

  private isShown(depth: number): boolean {
    return depth < (this.options.depth ?? Number.POSITIVE_INFINITY);
  }
}

function indent(depth: number): string {
  return `${"  ".repeat(depth)}- `;
}
