import { createInterface, type Interface } from "node:readline";
import { raceSignal, within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";

const ANSWER_MS = 600_000;

export type Verbosity = "silent" | "quiet" | "normal" | "verbose";

/** The model's words go to stdout, and all else to stderr. */
export class Terminal {
  private reader?: { input: Interface; lines: AsyncIterator<string> };
  private nextLine?: Promise<IteratorResult<string>>;
  private written: Promise<unknown> = Promise.resolve();
  private isMidLine = false;

  constructor(private readonly verbosity: Verbosity) {
    // A reader such as `head` may leave early.
    process.stdout.on("error", ignore);
  }

  /** A piece of an answer, as it arrives. */
  stream(text: string): void {
    if (!text || this.verbosity === "silent" || this.verbosity === "quiet") return;
    this.print(printable(text));
    this.isMidLine = !text.endsWith("\n");
  }

  /** The last words of a turn, which are all that -q prints. */
  answer(text: string): void {
    this.endLine();
    if (this.verbosity === "quiet" && text) this.print(`${printable(text.trimEnd())}\n`);
  }

  command(line: string): void {
    if (this.verbosity === "normal" || this.verbosity === "verbose") this.say(`> ${line}`);
  }

  reply(text: string, hasFailed: boolean): void {
    if (this.verbosity === "verbose") this.say(text.replace(/^/gm, "  "));
    else if (this.verbosity === "normal" && hasFailed) this.say(`  ${text.split("\n", 1)[0]}`);
  }

  say(text: string): void {
    this.endLine();
    process.stderr.write(`${printable(text)}\n`);
  }

  /** The user's next line, or nothing at the end of the input. */
  async read(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    this.reader ??= openReader();
    const { input, lines } = this.reader;
    this.endLine();
    if (process.stdin.isTTY) {
      input.setPrompt(prompt);
      input.prompt();
    }
    // A read that was given up on still gets the next line.
    this.nextLine ??= lines.next();
    const { value } = await raceSignal(this.nextLine, signal);
    this.nextLine = undefined;
    return value;
  }

  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    this.say(question);
    const over = new AbortController();
    const answer = await within(ANSWER_MS, this.read("Allow? [y/N] ", AbortSignal.any([signal, over.signal])));
    over.abort();
    return /^y(?:es)?$/i.test(answer?.trim() ?? "");
  }

  /** Resolves once a slow reader has taken all that was printed. */
  close(): Promise<unknown> {
    this.endLine();
    this.reader?.input.close();
    return this.written;
  }

  private print(text: string): void {
    this.written = new Promise((resolve) => process.stdout.write(text, resolve));
  }

  private endLine(): void {
    if (this.isMidLine) this.print("\n");
    this.isMidLine = false;
  }
}

function openReader(): { input: Interface; lines: AsyncIterator<string> } {
  const input = createInterface({ input: process.stdin, output: process.stdin.isTTY ? process.stderr : undefined });
  // While it reads a terminal, Ctrl-C is a key and no signal.
  input.on("SIGINT", () => process.emit("SIGINT", "SIGINT"));
  return { input, lines: input[Symbol.asyncIterator]() };
}

/** A page can steer what the model writes, and escape codes could redraw a question. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}
