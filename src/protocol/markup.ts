import { quote } from "./wording.ts";

// How a page's view is written on its way to the daemon. Control characters mark the structure,
// and the page's own text has none, so it cannot forge any.

/** Names an element within a session: its document's key, a dot, and its number there. */
export type Handle = string;

/** A control in a line of the view. It is given a ref only when a reply shows it. */
export interface Token {
  handle: Handle;
  /** A hash of the text of its row, which tells a recycled "Delete" button from the one that was seen. */
  row: string;
  role: string;
  name: string;
  /** Such as ` = "3" disabled`, with its leading space. */
  state: string;
  /** Its content follows it in the view, so the name need not be shown there. */
  wraps: boolean;
}

export const TOKEN_START = "\u0001";
const TOKEN_END = "\u0002";
export const WRAPPER_END = "\u0003";
/** Starts a line that stands for a frame: the mark, a handle, a space, and the line to show. */
export const FRAME_MARK = "\u0004";

const TOKEN = new RegExp(
  `${TOKEN_START}([\\d.]+):(\\w*) ([\\w-]+)(?: ("(?:[^"\\\\]|\\\\.)*"))?([^${TOKEN_END}${WRAPPER_END}]*)([${TOKEN_END}${WRAPPER_END}])`,
  "g",
);

export function writeToken({ handle, row, role, name, state, wraps }: Token): string {
  return `${TOKEN_START}${handle}:${row} ${role}${name && ` ${quote(name)}`}${state}${wraps ? WRAPPER_END : TOKEN_END}`;
}

export function replaceTokens(text: string, replace: (token: Token) => string): string {
  if (!text.includes(TOKEN_START)) return text;
  return text.replace(
    TOKEN,
    (_, handle: string, row: string, role: string, name = '""', state: string, end: string) => {
      const unquoted = name.includes("\\") ? JSON.parse(name) : name.slice(1, -1);
      return replace({ handle, row, role, name: unquoted, state, wraps: end === WRAPPER_END });
    },
  );
}

export function tokensIn(text: string): Token[] {
  const tokens: Token[] = [];
  replaceTokens(text, (token) => {
    tokens.push(token);
    return "";
  });
  return tokens;
}

/** The last position at or before `index` that is not inside a token. */
export function outsideToken(text: string, index: number): number {
  const start = text.lastIndexOf(TOKEN_START, index - 1);
  if (index === 0 || start === -1) return index;
  const ended = text.slice(start, index);
  return ended.includes(TOKEN_END) || ended.includes(WRAPPER_END) ? index : start;
}

export interface Lines {
  lines: string[];
  /** For each line, "1" if it is in the viewport. Empty unless asked for. */
  onScreen: string;
}

/** A way to find elements, as parsed from a target or built by `find`. */
export interface Locator {
  kind: "css" | "xpath" | "text" | "label" | "role" | "testid" | "placeholder" | "alt" | "title";
  value: string;
  /** For a role: the accessible name. */
  name?: string;
  exact?: boolean;
  /** A whole piece of text in the row or card that holds the element. */
  within?: string;
  /** Picks one of several matches, from 0. Negative counts from the end. */
  nth?: number;
}

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}
