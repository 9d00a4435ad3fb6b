import { type Handle, type Token, tokensIn } from "../protocol/markup.ts";
import { describeElement, type ElementSummary } from "../view/refs.ts";
import type { Frame } from "./frames.ts";
import type { World } from "./world.ts";

/** An element in a page, as it was when it was found. Pass it to a page script, which gets the real one. */
export class PageElement {
  readonly token: Token;

  constructor(
    readonly world: World,
    writtenToken: string,
  ) {
    this.token = tokensIn(writtenToken)[0] as Token;
  }

  get handle(): Handle {
    return this.token.handle;
  }

  get frame(): Frame {
    return this.world.frame;
  }

  /** Gives it a ref, as a reply is about to show it. */
  summary(): ElementSummary {
    return this.frame.tab.session.refs.show(this.token);
  }

  toString(): string {
    return describeElement(this.summary());
  }

  toJSON(): ElementArgument {
    return { $element: this.handle };
  }
}

export interface ElementArgument {
  $element: Handle;
}
