const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\x1b[K";

/** Progress goes to stderr, so that stdout holds only the reply. */
export function announce(step: string): void {
  process.stderr.write(`${step}\n`);
}

/** Shows how far a download is, on a terminal only. */
export class ProgressBar {
  private drawn = "";

  constructor(private readonly totalBytes: number) {}

  update(bytes: number): void {
    if (!process.stderr.isTTY) return;
    const megabytes = (amount: number): number => Math.round(amount / 1e6);
    const bar = "#".repeat(this.totalBytes ? Math.min(1, bytes / this.totalBytes) * BAR_WIDTH : 0).padEnd(BAR_WIDTH);
    const line = this.totalBytes
      ? `[${bar}] ${megabytes(bytes)} of ${megabytes(this.totalBytes)} MB`
      : `${megabytes(bytes)} MB`;
    if (line !== this.drawn) process.stderr.write(CLEAR_LINE + line);
    this.drawn = line;
  }

  clear(): void {
    if (this.drawn) process.stderr.write(CLEAR_LINE);
  }
}
