// Runs in the page's own world, to turn what `eval` returns into JSON.

const LONGEST_ELEMENT = 200;

/** As JSON.stringify, but it also has something to say of nodes, maps, sets, errors and cycles. */
export function serialize(value: unknown): string | undefined {
  const ancestors: { original: unknown; plain: unknown }[] = [];
  return JSON.stringify(value, function (this: unknown, _, original: unknown) {
    if (typeof original === "bigint" || typeof original === "symbol") return String(original);
    if (typeof original === "function") return `[function ${original.name}]`;
    if (original === null || typeof original !== "object") return original;
    while (ancestors.length > 0 && ancestors.at(-1)?.plain !== this) ancestors.pop();
    if (ancestors.some((ancestor) => ancestor.original === original)) return "[circular]";
    const plain = toPlain(original);
    ancestors.push({ original, plain });
    return plain;
  });
}

function toPlain(value: object): unknown {
  if (value instanceof Window) return "[window]";
  if (value instanceof Element) {
    const html = value.outerHTML;
    return html.length > LONGEST_ELEMENT ? `${html.slice(0, LONGEST_ELEMENT)}…` : html;
  }
  if (value instanceof Node) return value.nodeValue ?? value.nodeName;
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return Symbol.iterator in value && !Array.isArray(value) ? [...(value as Iterable<unknown>)] : value;
}
