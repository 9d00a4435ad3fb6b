import { basename } from "node:path";
import type { Protocol } from "puppeteer-core";
import { ignore, OrielError } from "../protocol/errors.ts";
import type { CDPSession } from "./cdp.ts";
import type { Session } from "./session.ts";

// Files to and from a browser that does not share our disk. The bytes travel over its DevTools connection.

const CHUNK_BYTES = 2 ** 20;
const LARGEST_UPLOAD_MIB = 1024;

/** Puts files of ours in a file input, wherever the browser is. */
export async function setInputFiles(
  { browser }: Session,
  { cdp, backendNodeId }: { cdp: CDPSession; backendNodeId: number },
  files: string[],
  signal?: AbortSignal,
): Promise<unknown> {
  if (browser.sharesDisk) return cdp.send("DOM.setFileInputFiles", { files, backendNodeId });
  if (files.reduce((sum, path) => sum + Bun.file(path).size, 0) > LARGEST_UPLOAD_MIB * 2 ** 20)
    throw new OrielError("too_large", `a browser elsewhere takes uploads of ${LARGEST_UPLOAD_MIB} MiB at most.`);

  const objectGroup = crypto.randomUUID();
  const run = (objectId: string | undefined, source: string, ...values: unknown[]): Promise<string | undefined> => {
    signal?.throwIfAborted();
    const call = { objectId, objectGroup, functionDeclaration: source, arguments: values.map((value) => ({ value })) };
    return cdp.send("Runtime.callFunctionOn", call).then(objectIdOf);
  };
  try {
    const { object } = await cdp.send("DOM.resolveNode", { backendNodeId, objectGroup });
    const parcel = await run(object.objectId, PARCEL);
    for (const path of files) {
      const file = Bun.file(path);
      for (let start = 0; start < file.size; start += CHUNK_BYTES) {
        const chunk = await file.slice(start, start + CHUNK_BYTES).bytes();
        await run(parcel, "function (part) { this.add(part) }", chunk.toBase64());
      }
      const facts = { type: file.type.split(";")[0], lastModified: file.lastModified };
      await run(parcel, "function (name, facts) { this.endFile(name, facts) }", basename(path), facts);
    }
    return await run(parcel, "function () { this.deliver() }");
  } finally {
    cdp.send("Runtime.releaseObjectGroup", { objectGroup }).catch(ignore);
  }
}

/** Runs in the page, on the input. */
const PARCEL = `function () {
  const parts = [];
  const transfer = new DataTransfer();
  return {
    add(base64) {
      const text = atob(base64);
      const bytes = new Uint8Array(text.length);
      for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
      parts.push(new Blob([bytes]));
    },
    endFile: (name, facts) => transfer.items.add(new File(parts.splice(0), name, facts)),
    deliver: () => {
      this.files = transfer.files;
      this.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
      this.dispatchEvent(new Event("change", { bubbles: true }));
    },
  };
}`;

function objectIdOf({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): string | undefined {
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
  return result.objectId;
}

/** Copies a finished download from the browser's disk to ours, by choosing it in a blank tab's file input. */
export async function fetchDownload(session: Session, remotePath: string, path: string, bytes: number): Promise<void> {
  const tab = await session.newUnlistedTab();
  const { cdp } = tab;
  const writer = Bun.file(path).writer();
  try {
    const expression = 'Object.assign(document.createElement("input"), { type: "file" })';
    const objectId = objectIdOf(await cdp.send("Runtime.evaluate", { expression }));
    await cdp.send("DOM.setFileInputFiles", { objectId, files: [remotePath] });
    const functionDeclaration = "function () { return this.files[0] }";
    const file = objectIdOf(await cdp.send("Runtime.callFunctionOn", { objectId, functionDeclaration }));
    const { uuid } = await cdp.send("IO.resolveBlob", { objectId: file ?? "" });
    let received = 0;
    for (let isDone = bytes === 0; !isDone; ) {
      const { data, base64Encoded, eof } = await cdp.send("IO.read", { handle: `blob:${uuid}`, size: CHUNK_BYTES });
      const chunk = Buffer.from(data, base64Encoded ? "base64" : "utf8");
      received += chunk.length;
      await writer.write(chunk);
      isDone = eof;
    }
    if (received !== bytes) throw new Error(`${received} of its ${bytes} bytes came from the browser's machine`);
  } finally {
    await writer.end();
    await tab.close();
  }
}
