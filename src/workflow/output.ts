import { Console } from "node:console";
import { Writable } from "node:stream";
import { clip, oneLine } from "../protocol/wording.ts";

type Channel = "stdout" | "stderr";

const REDRAW_MS = 100;
const CLEAR_LINE = "\r\u001b[2K";

/** All that `run` prints: its own lines, a live status on a terminal, and what workflows log, with secrets masked. */
export class Output {
  private written: Promise<unknown> = Promise.resolve();
  private timer?: Timer;
  private readonly writers = {
    stdout: process.stdout.write.bind(process.stdout),
    stderr: process.stderr.write.bind(process.stderr),
  };

  print(channel: Channel, text: string): void {
    if (this.timer) this.writers.stderr(CLEAR_LINE);
    this.written = Promise.all([this.written, new Promise((resolve) => this.writers[channel](text, resolve))]);
  }

  /** Routes what workflows print through `mask`. Their stdout goes to `logChannel`, so that a report stays whole. */
  capture(mask: (text: string) => string, logChannel: Channel): void {
    const streamTo = (channel: Channel): Writable =>
      new Writable({
        write: (chunk: Buffer, _, done) => {
          this.print(channel, mask(chunk.toString()));
          done();
        },
      });
    const streams = { stdout: streamTo(logChannel), stderr: streamTo("stderr") };
    Object.assign(console, new Console(streams), { write: (text: string) => streams.stdout.write(text) });
    for (const channel of ["stdout", "stderr"] as const) {
      // A reader such as `head` may leave early.
      process[channel].on("error", () => undefined);
      process[channel].write = streams[channel].write.bind(streams[channel]);
    }
  }

  showStatus(status: () => string): void {
    if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
    const draw = (): unknown =>
      this.writers.stderr(CLEAR_LINE + clip(oneLine(status()), (process.stderr.columns || 80) - 1));
    this.timer = setInterval(draw, REDRAW_MS);
  }

  async end(): Promise<void> {
    if (this.timer) this.print("stderr", "");
    clearInterval(this.timer);
    this.timer = undefined;
    await this.written;
  }
}
