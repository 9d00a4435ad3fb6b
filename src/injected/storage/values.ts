// IndexedDB's values as JSON, in Playwright's encoding. `blob`, `view` and `cryptoKey` are our additions to it.

const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};
const CONSTANTS: Record<string, unknown> = {
  undefined: undefined,
  null: null,
  NaN: Number.NaN,
  Infinity: Number.POSITIVE_INFINITY,
  "-Infinity": Number.NEGATIVE_INFINITY,
  "-0": -0,
};

/** A value that a script can store but not read out, such as a key that is not extractable. */
export class Unreadable extends Error {}

function toBase64(bytes: ArrayBufferView | ArrayBuffer): string {
  const all = ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
  return all.toBase64();
}

const fromBase64 = (text: string): ArrayBuffer => Uint8Array.fromBase64(text).buffer;

export function isPlainJson(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== "object" || value === null) return value !== undefined && typeof value !== "bigint";
  if (seen.has(value)) return false;
  seen.add(value);
  if (Array.isArray(value)) return Array.from(value).every((item) => isPlainJson(item, seen));
  return (
    Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every((item) => isPlainJson(item, seen))
  );
}

/** Blobs and keys can only be read later, and a transaction would not wait. Each leaves a task that fills it in. */
export interface Later {
  tasks: (() => Promise<unknown>)[];
  bytes: number;
}

export function encode(value: unknown, later: Later, ids = new Map<unknown, number>()): unknown {
  const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
  if (constant) return { v: constant };
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object" || value === null) return value;
  if (ids.has(value)) return { ref: ids.get(value) };
  const [tag, items] = contentsOf(value) ?? [];
  if (!items) return encodeLeaf(value, later);
  ids.set(value, ids.size + 1);
  return [tag, ...items.map((item) => encode(item, later, ids))];
}

function contentsOf(value: object): [tag: string, items: unknown[]] | undefined {
  if (Array.isArray(value)) return ["a", Array.from(value)];
  if (value instanceof Map) return ["m", [...value].flat()];
  if (value instanceof Set) return ["s", [...value]];
  return Object.getPrototypeOf(value) === Object.prototype ? ["o", Object.entries(value).flat()] : undefined;
}

function encodeLeaf(value: object, later: Later): unknown {
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(value) } };
  if (value instanceof DataView) return { view: toBase64(value) };
  for (const [k, kind] of Object.entries(TYPED_ARRAYS))
    if (value instanceof kind) return { ta: { b: toBase64(value), k } };
  if (value instanceof Blob) {
    const { type, name, lastModified } = value as File;
    const blob = { type, name, lastModified };
    later.bytes += (value.size * 4) / 3;
    later.tasks.push(async () => Object.assign(blob, { b: toBase64(await value.arrayBuffer()) }));
    return { blob };
  }
  if (isSecureContext && value instanceof CryptoKey && value.extractable) {
    const cryptoKey = { algorithm: encode({ ...value.algorithm }, later), usages: value.usages };
    later.tasks.push(async () => Object.assign(cryptoKey, { jwk: await crypto.subtle.exportKey("jwk", value) }));
    return { cryptoKey };
  }
  throw new Unreadable(value.constructor.name);
}

interface Tagged {
  ref?: number;
  id?: number;
  a?: unknown[];
  o?: { k: string; v: unknown }[];
  v?: string;
  d?: string | null;
  bi?: string;
  r?: { p: string; f: string };
  e?: { n: string; m: string; s?: string };
  ab?: { b: string };
  view?: string;
  ta?: { b: string; k: keyof typeof TYPED_ARRAYS };
  blob?: { b: string; type: string; name?: string; lastModified?: number };
  cryptoKey?: { jwk: JsonWebKey; algorithm: unknown; usages: KeyUsage[] };
}

export async function decode(encoded: unknown, byId: unknown[] = []): Promise<unknown> {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  if (Array.isArray(encoded)) return decodeContainer(encoded[0], encoded.slice(1), byId);
  const { ref, a, o, v, d, bi, r, e, ab, view, ta, blob, cryptoKey }: Tagged = encoded;
  if (ref) return byId[ref - 1];
  // Playwright's earlier releases write containers as objects.
  if (a) return decodeContainer("a", a, byId);
  if (o)
    return decodeContainer(
      "o",
      o.flatMap((entry) => [entry.k, entry.v]),
      byId,
    );
  if (v) return CONSTANTS[v];
  if (d !== undefined) return new Date(d ?? Number.NaN);
  if (bi) return BigInt(bi);
  if (r) return new RegExp(r.p, r.f);
  if (e) return Object.assign(new Error(e.m), { name: e.n, stack: e.s });
  if (ab) return fromBase64(ab.b);
  if (view !== undefined) return new DataView(fromBase64(view));
  if (ta) return new TYPED_ARRAYS[ta.k](fromBase64(ta.b));
  if (blob)
    return blob.name === undefined
      ? new Blob([fromBase64(blob.b)], blob)
      : new File([fromBase64(blob.b)], blob.name, blob);
  if (!cryptoKey) throw new Error("a value has an unknown encoding");
  const algorithm = (await decode(cryptoKey.algorithm)) as Algorithm;
  return crypto.subtle.importKey("jwk", cryptoKey.jwk, algorithm, true, cryptoKey.usages);
}

async function decodeContainer(tag: string, encoded: unknown[], byId: unknown[]): Promise<unknown> {
  // It gets its number before its contents, which may refer to it.
  const container: object = tag === "a" ? [] : tag === "m" ? new Map() : tag === "s" ? new Set() : {};
  byId.push(container);
  for (let index = 0; index < encoded.length; index++) {
    const item = await decode(encoded[index], byId);
    if (Array.isArray(container)) container.push(item);
    else if (container instanceof Set) container.add(item);
    else {
      const value = await decode(encoded[++index], byId);
      if (container instanceof Map) container.set(item, value);
      else Object.defineProperty(container, String(item), { value, enumerable: true, configurable: true });
    }
  }
  return container;
}
