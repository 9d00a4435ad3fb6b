import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import type { z } from "zod";
import { loginHeaders } from "../protocol/basic-auth.ts";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { ProgressBar } from "./progress.ts";

const DEFAULT_STALL_MS = 30_000;
const MAX_FILE_MB = 2000;
const MAX_INDEX_MB = 20;

/** A folder of files on a server or on disk. `fetch` obeys the proxy variables. */
export class Mirror {
  private readonly base: URL;
  private readonly headers: Record<string, string>;

  /** `setting` names the flag or variable that sets the address. `stallMs` is the longest silence to put up with. */
  constructor(
    address: string,
    private readonly setting: string,
    private readonly stallMs = DEFAULT_STALL_MS,
  ) {
    const base = URL.parse(`${address.trim().replace(/\/+$/, "")}/`);
    if (!base || !/^(https?|file):$/.test(base.protocol)) {
      throw new OrielError("usage", `${setting} must be an address that starts with https://, http:// or file://.`);
    }
    // Moved to a header, a password cannot end up in a message.
    this.headers = loginHeaders(base);
    base.username = base.password = "";
    this.base = base;
  }

  async readJson<Schema extends z.ZodType>(name: string, schema: Schema): Promise<z.output<Schema>> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of this.read(name, MAX_INDEX_MB)) chunks.push(chunk);
    try {
      return schema.parse(JSON.parse(new TextDecoder().decode(Buffer.concat(chunks))));
    } catch {
      throw this.failure(name, "it is not the list of versions that was expected");
    }
  }

  /** Saves a file, and returns its SHA-256. */
  async download(name: string, path: string): Promise<string> {
    const hash = createHash("sha256");
    await using file = await open(path, "w");
    for await (const chunk of this.read(name, MAX_FILE_MB)) {
      hash.update(chunk);
      await file.appendFile(chunk);
    }
    return hash.digest("hex");
  }

  private async *read(name: string, limitMb: number): AsyncGenerator<Uint8Array> {
    const stall = new AbortController();
    const timer = setTimeout(() => stall.abort(), this.stallMs);
    let bar: ProgressBar | undefined;
    let bytes = 0;
    try {
      const response = await fetch(new URL(name, this.base), { headers: this.headers, signal: stall.signal });
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      bar = new ProgressBar(Number(response.headers.get("content-length")));
      for await (const chunk of response.body ?? []) {
        timer.refresh();
        bytes += chunk.length;
        if (bytes > limitMb * 1e6) throw new RangeError(`it is larger than ${limitMb} MB`);
        bar.update(bytes);
        yield chunk;
      }
    } catch (error) {
      if (stall.signal.aborted) throw this.failure(name, `nothing came for ${this.stallMs} ms`);
      const wasCut = bar && !(error instanceof RangeError);
      throw this.failure(name, wasCut ? `it was cut off after ${bytes} bytes` : firstSentence(messageOf(error)));
    } finally {
      clearTimeout(timer);
      bar?.clear();
    }
  }

  private failure(name: string, cause: string): OrielError {
    return new OrielError(
      "transfer_failed",
      `could not download ${new URL(name, this.base)}: ${cause}. Check the network, HTTPS_PROXY and ${this.setting}, then try again.`,
    );
  }
}

/** The rest of what `fetch` says is advice for programmers. */
function firstSentence(message: string): string {
  return message.replace(/\.( .*)?$/s, "");
}
