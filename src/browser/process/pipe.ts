import type { Readable, Writable } from "node:stream";
import { PipeTransport } from "puppeteer-core/internal/node/PipeTransport.js";
import { ignore } from "../../protocol/errors.ts";

/** Sends the calls of one turn in one write. Each write wakes Chrome, and Puppeteer makes two for a call. */
export class GatheringPipe extends PipeTransport {
  constructor(
    private readonly toChrome: Writable,
    fromChrome: Readable,
  ) {
    super(toChrome, fromChrome, ignore);
  }

  override send(message: string): void {
    this.toChrome.cork();
    queueMicrotask(() => this.toChrome.uncork());
    super.send(message);
  }
}
