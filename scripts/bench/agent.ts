import { countTokens } from "./bench.ts";
import type { Tool } from "./tools.ts";

/** A scripted agent. It may use only refs that a reply has shown it, and it pays for every command and token. */
export class Agent {
  commands = 0;
  tokens = 0;
  milliseconds = 0;
  private readonly replies: string[] = [];

  constructor(private readonly tool: Tool) {}

  async run(...args: string[]): Promise<void> {
    const startedAt = performance.now();
    const reply = await this.tool(...args);
    this.milliseconds += performance.now() - startedAt;
    this.commands++;
    this.tokens += countTokens(`${args.join(" ")}\n${reply}`);
    this.replies.unshift(reply);
  }

  /** The ref of a control such as `button "Save"`, from the latest reply that has it, after the words `after` if given. */
  ref(control: string, after = ""): string {
    const escaped = RegExp.escape(control);
    const pattern = new RegExp(
      `${RegExp.escape(after)}[^]*?(?:\\[(e\\d+) ${escaped}|- ${escaped}[^\\n]*?ref=(e\\d+))`,
      "i",
    );
    for (const reply of this.replies) {
      const match = pattern.exec(reply);
      if (match) return `@${match[1] ?? match[2]}`;
    }
    throw new Error(`no reply showed ${control} ${after}. The last was:\n${this.replies[0]}`);
  }

  /** A task ends only when the latest reply shows that it worked. */
  sees(evidence: RegExp): void {
    if (!evidence.test(this.replies[0]))
      throw new Error(`the last reply does not show ${evidence}:\n${this.replies[0]}`);
  }
}
