import type { Answer, Prompt } from "./messages.ts";

interface Waiting {
  prompt: Prompt & { id: number };
  settle(answer: Answer | undefined): void;
}

let lastId = 0;

/** A window's prompts, which the person sees one at a time. */
export class Prompts {
  private readonly waiting: Waiting[] = [];

  constructor(private readonly onChange: () => void) {}

  get current(): Waiting["prompt"] | undefined {
    return this.waiting[0]?.prompt;
  }

  /** Resolves to nothing if `signal` withdraws the prompt first. */
  ask(prompt: Prompt, signal: AbortSignal): Promise<Answer | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const withdraw = (): void => entry.settle(undefined);
      const entry: Waiting = {
        prompt: { ...prompt, id: ++lastId },
        settle: (answer) => {
          signal.removeEventListener("abort", withdraw);
          this.waiting.splice(this.waiting.indexOf(entry), 1);
          this.onChange();
          resolve(answer);
        },
      };
      signal.addEventListener("abort", withdraw);
      this.waiting.push(entry);
      this.onChange();
    });
  }

  answer(id: number, answer: Answer): void {
    this.waiting.find(({ prompt }) => prompt.id === id)?.settle(answer);
  }
}
