import { z } from "zod";

/** What an input is beyond its type. Every interface reads these. */
export interface Traits {
  positional?: boolean;
  /** A one-letter flag. */
  short?: string;
  /** Other long flags that mean the same. */
  aliases?: string[];
  /** How help shows the value, where the field's name will not do. */
  hint?: string;
  /** Resolved against the caller's folder. */
  path?: "read" | "write";
  /** Free text, which may start with a dash. */
  text?: boolean;
  /** Names an element. */
  target?: boolean;
  /** Never logged, recorded or echoed. */
  secret?: boolean;
  /** A list that is written with commas. */
  commas?: boolean;
  /** The flag may stand without a value, and is then `true`. A value needs `=`. */
  bare?: boolean;
  /** The variable that sets a global flag, where it is not ORIEL_ and the flag's name. */
  variable?: string;
}

export type Kind = "boolean" | "number" | "string" | "json";

export interface Field extends Traits {
  key: string;
  /** The key as a flag, without dashes in front. */
  flag: string;
  description: string;
  kind: Kind;
  list: boolean;
  required: boolean;
  choices?: string[];
  schema: z.ZodType;
}

const traitsOf = new WeakMap<z.ZodType, Traits>();

/** Declares a flag. Call it last, on the finished schema. */
export function flag<Schema extends z.ZodType>(schema: Schema, description: string, traits: Traits = {}): Schema {
  const described = schema.describe(description);
  traitsOf.set(described, traits);
  return described;
}

/** Declares an argument. Arguments are read in the order they are declared, and a list takes the rest. */
export function positional<Schema extends z.ZodType>(schema: Schema, description: string, traits: Traits = {}): Schema {
  return flag(schema, description, { ...traits, positional: true });
}

export function toggle(description: string, traits?: Traits): z.ZodOptional<z.ZodBoolean> {
  return flag(z.boolean().optional(), description, traits);
}

const TARGET = "A ref (@e5), CSS, or text=, label=, role=, testid=, xpath=";
export const target = positional(z.string().min(1), TARGET, { target: true });
export const optionalTarget = positional(z.string().min(1).optional(), TARGET, { target: true });

export function targetFlag(description: string, traits: Traits = { short: "s" }): z.ZodOptional<z.ZodString> {
  return flag(z.string().min(1).optional(), description, { ...traits, target: true, hint: "TARGET" });
}

const derived = new WeakMap<z.ZodObject, Field[]>();

export function fieldsOf(input: z.ZodObject): Field[] {
  let fields = derived.get(input);
  if (!fields) {
    fields = Object.entries(input.shape).map(([key, schema]) => toField(key, schema));
    derived.set(input, fields);
  }
  return fields;
}

function toField(key: string, schema: z.ZodType): Field {
  const inner = unwrap(schema);
  const item = inner instanceof z.ZodArray ? unwrap(inner.element as z.ZodType) : inner;
  return {
    ...traitsOf.get(schema),
    key,
    flag: key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
    description: schema.description ?? "",
    kind: kindOf(item),
    list: inner instanceof z.ZodArray,
    required: !(schema instanceof z.ZodOptional || schema instanceof z.ZodDefault),
    choices: item instanceof z.ZodEnum ? item.options.map(String) : undefined,
    schema,
  };
}

function unwrap(schema: z.ZodType): z.ZodType {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return unwrap(schema.unwrap() as z.ZodType);
  return schema instanceof z.ZodPipe ? unwrap(schema.in as z.ZodType) : schema;
}

function kindOf({ type }: z.ZodType): Kind {
  if (type === "boolean" || type === "number") return type;
  return type === "object" || type === "record" ? "json" : "string";
}

/** The field as a user writes it: `TARGET` or `--max-output`. */
export function labelOf(field: Field): string {
  return field.positional ? (field.hint ?? field.key.toUpperCase()) : `--${field.flag}`;
}
