import { oneLine } from "../../protocol/wording.ts";

/** How each MathML element that stacks its parts reads on one line. */
const PATTERNS: Record<string, (parts: string[]) => string> = {
  mfrac: ([above, below]) => `(${above}/${below})`,
  msup: ([base, above]) => `${base}^${above}`,
  msub: ([base, below]) => `${base}_${below}`,
  munder: ([base, below]) => `${base}_${below}`,
  msubsup: ([base, below, above]) => `${base}_${below}^${above}`,
  munderover: ([base, below, above]) => `${base}_${below}^${above}`,
  mroot: ([base, index]) => `${base}^(1/${index})`,
  mtr: (cells) => cells.join(", "),
  mtable: (rows) => `{${rows.join("; ")}}`,
};

/** A MathML formula as one line of text. */
export function textOfFormula(element: Element): string {
  const { localName, children } = element;
  if (/^(?:annotation|mphantom)/.test(localName)) return "";
  if (children.length === 0) return oneLine(element.textContent.replace(/\p{Cf}/gu, ""));
  const parts = [...children].map(textOfFormula);
  const pattern = PATTERNS[localName];
  if (pattern) return pattern(localName.startsWith("mt") ? parts : parts.map(grouped));
  const row = parts.filter(Boolean).join(" ");
  return localName === "msqrt" ? `√${grouped(row)}` : row;
}

function grouped(part: string): string {
  return /[ ^_]/.test(part) ? `(${part})` : part;
}
