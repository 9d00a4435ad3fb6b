import type { Protocol } from "puppeteer-core";
import { quote } from "../../protocol/wording.ts";

type Value = Protocol.Runtime.RemoteObject;

/** The arguments of a console call as a console shows them, with `%s` and its kin filled in. */
export function textOfArguments(args: Value[]): string {
  const [first, ...rest] = args;
  if (first?.type !== "string") return args.map(textOfValue).join(" ");
  const fill = (specifier: string): string => {
    if (specifier === "%%") return "%";
    const value = rest.shift();
    if (!value) return specifier;
    return specifier === "%c" ? "" : textOfValue(value);
  };
  const opening = rest.length > 0 ? String(first.value).replace(/%[sdifoOc%]/g, fill) : first.value;
  return [opening, ...rest.map(textOfValue)].join(" ");
}

export function textOfValue({ type, value, description, preview }: Value): string {
  if (preview) return textOfPreview(preview);
  return type === "string" ? value : (description ?? String(value));
}

function textOfPreview({
  type,
  subtype,
  description = "",
  properties,
  entries,
  overflow,
}: Protocol.Runtime.ObjectPreview): string {
  if (type === "string") return quote(description);
  if (type !== "object" || ["error", "date", "regexp", "node", "null"].includes(subtype ?? "")) return description;
  const isList = subtype === "array" || subtype === "typedarray";
  const parts =
    entries?.map(({ key, value }) => (key ? `${textOfPreview(key)} => ` : "") + textOfPreview(value)) ??
    properties.map((property) => (isList ? "" : `${property.name}: `) + textOfProperty(property));
  const inside = [...parts, ...(overflow ? ["…"] : [])].join(", ");
  return isList ? `[${inside}]` : `${description === "Object" ? "" : `${description} `}{${inside}}`;
}

function textOfProperty({ type, value = "", valuePreview }: Protocol.Runtime.PropertyPreview): string {
  if (valuePreview) return textOfPreview(valuePreview);
  if (type === "string") return quote(value);
  return type === "object" && value === "Object" ? "{…}" : value || type;
}
