import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { stateFolder } from "../protocol/paths.ts";

// Saved sessions hold logins and proxy passwords. Sealing keeps them out of searches and of copies of the sessions
// folder, and tells a torn file from a whole one. It does not stop someone who can read the key.

const HEADER = Buffer.from("oriel session 1\n");
const IV_BYTES = 12;
const KEY_BYTES = 32;

let key: Promise<CryptoKey> | undefined;

function theKey(): Promise<CryptoKey> {
  if (key) return key;
  const path = `${stateFolder()}/sessions.key`;
  if (!existsSync(path) || readFileSync(path).length !== KEY_BYTES) {
    writeFileSync(`${path}.tmp`, crypto.getRandomValues(new Uint8Array(KEY_BYTES)), { mode: 0o600, flush: true });
    renameSync(`${path}.tmp`, path);
  }
  key = crypto.subtle.importKey("raw", readFileSync(path), "AES-GCM", false, ["encrypt", "decrypt"]);
  return key;
}

export async function seal(json: string): Promise<Uint8Array> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
  const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await theKey(), Buffer.from(json));
  return Buffer.concat([HEADER, iv, new Uint8Array(sealed)]);
}

/** Nothing if the file is torn, of another version, or sealed with another key. */
export async function unseal<Content>(path: string): Promise<Content | undefined> {
  const bytes = readFileSync(path);
  if (!bytes.subarray(0, HEADER.length).equals(HEADER)) return undefined;
  const start = HEADER.length + IV_BYTES;
  const cipher = { name: "AES-GCM", iv: bytes.subarray(HEADER.length, start) };
  return crypto.subtle.decrypt(cipher, await theKey(), bytes.subarray(start)).then(
    (plain) => JSON.parse(Buffer.from(plain).toString()),
    () => undefined,
  );
}
