import type { FromViewer } from "../messages.ts";

export type Send = (message: FromViewer) => void;

/** Makes an element. Strings become text nodes, so nothing from a page or an agent is ever read as markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string | false | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function button(label: string, onclick: () => void, { key = "", isPrimary = false } = {}): HTMLButtonElement {
  const properties = { type: "button", className: isPrimary ? "primary" : "", onclick } as const;
  return make("button", properties, label, key !== "" && make("kbd", {}, key));
}

/** Enter also ends an input method's word, which must not count as sending the line. */
export function isEnter(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.isComposing;
}
