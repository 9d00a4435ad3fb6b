import { OrielError } from "../protocol/errors.ts";
import type { Locator } from "../protocol/markup.ts";
import { quote } from "../protocol/wording.ts";

const LONGEST_TARGET = 10_000;
const REF = /^(?:@|ref=)?(e\d+)$/;
const PREFIXED = /^(css|xpath|text|label|role|testid|placeholder|alt|title)=(.*)$/s;
const ROLE = /^([a-z-]+)(?:\[name=(.*)\]|\s+(.*))?$/is;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const IN_ITEM = new RegExp(
  String.raw`^(role=[a-z-]+(?:\[name=${QUOTED}\])?|(?!css|xpath)[a-z]+=${QUOTED}) in (${QUOTED})$`,
  "s",
);

export type Target = { ref: string } | Locator;

/** Reads `@e5`, `text=Save`, `role=button[name="Save"]` or CSS. Quotes around a value ask for an exact match. */
export function parseTarget(written: string): Target {
  if (written.length > LONGEST_TARGET)
    throw new OrielError("too_large", `a target may have ${LONGEST_TARGET} characters at most.`);
  const text = written.trim();
  const ref = REF.exec(text)?.[1];
  if (ref) return { ref };
  if (text.startsWith("@"))
    throw new OrielError("bad_selector", `${quote(text, 80)} is not a ref. One looks like @e5.`);
  if (/^\(*\.{0,2}\//.test(text)) return { kind: "xpath", value: text };

  const [, base, item] = IN_ITEM.exec(text) ?? [];
  if (base && item) return { ...parseTarget(base), within: unquote(item).value };

  const [, kind, value] = PREFIXED.exec(text) ?? [undefined, "css", text];
  if (!value?.trim()) throw new OrielError("bad_selector", `${quote(text)} needs something to look for.`);
  if (kind === "css" || kind === "xpath") return { kind, value };
  if (kind !== "role") return { kind: kind as Locator["kind"], ...unquote(value) };

  const [, role, bracketed, spaced] = ROLE.exec(value.trim()) ?? [];
  if (!role) throw new OrielError("bad_selector", `${quote(text, 200)} is not of the form role=button[name="Save"].`);
  const name = bracketed ?? spaced;
  if (name === undefined) return { kind, value: role };
  const { value: unquoted, exact } = unquote(name);
  return { kind, value: role, name: unquoted, exact };
}

function unquote(text: string): { value: string; exact?: boolean } {
  const [, , inner] = /^(["'])(.*)\1$/s.exec(text.trim()) ?? [];
  return inner === undefined ? { value: text } : { value: inner.replace(/\\(["'\\])/g, "$1"), exact: true };
}

/** A locator as a user would write it. */
export function writeLocator({ within, ...locator }: Locator): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;
  if (within !== undefined) return `${writeLocator(locator)} in ${quoted(within)}`;
  const { kind, value, name, exact } = locator;
  const literal = (text: string): string => (exact ? quoted(text) : text);
  if (kind === "css") return value;
  if (kind === "role") return `role=${value}${name === undefined ? "" : `[name=${literal(name)}]`}`;
  return `${kind}=${kind === "xpath" ? value : literal(value)}`;
}
