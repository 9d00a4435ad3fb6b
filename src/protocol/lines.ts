const NEWLINE = 0x0a;

/** Cuts a byte stream into lines. A line past the limit is dropped whole, and reported once. */
export class LineReader {
  private readonly decoder = new TextDecoder();
  private partial = "";
  private size = 0;

  constructor(
    private readonly onLine: (line: string) => void,
    private readonly limit?: { bytes: number; onExceeded: () => void },
  ) {}

  push(chunk: Uint8Array): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.append(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.append(chunk.subarray(start));
  }

  /** Also to be called when the stream ends, as the last line may lack its newline. */
  endLine(): void {
    const line = this.partial + this.decoder.decode();
    const dropped = this.isOverLimit();
    this.partial = "";
    this.size = 0;
    if (!dropped && line.trim()) this.onLine(line);
  }

  private append(bytes: Uint8Array): void {
    if (this.isOverLimit()) return;
    this.size += bytes.length;
    if (this.isOverLimit()) this.limit?.onExceeded();
    else this.partial += this.decoder.decode(bytes, { stream: true });
  }

  private isOverLimit(): boolean {
    return this.limit !== undefined && this.size > this.limit.bytes;
  }
}

/** Queues JSON lines for a socket whose `write` takes only what fits. Call `flush` when it drains. */
export class LineWriter {
  private readonly queue: Uint8Array[] = [];

  constructor(private readonly socket: { write(bytes: Uint8Array): number }) {}

  get isEmpty(): boolean {
    return this.queue.length === 0;
  }

  send(message: object): void {
    this.queue.push(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
    if (this.queue.length === 1) this.flush();
  }

  flush(): void {
    for (let bytes = this.queue[0]; bytes; bytes = this.queue[0]) {
      const written = Math.max(0, this.socket.write(bytes));
      if (written < bytes.length) {
        this.queue[0] = bytes.subarray(written);
        return;
      }
      this.queue.shift();
    }
  }
}
