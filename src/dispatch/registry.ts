import { OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import type { Command } from "./command.ts";
import { didYouMean } from "./suggest.ts";

export const LONGEST_NAME_IN_WORDS = 3;

export class Registry {
  readonly commands: Command[];
  private readonly byName = new Map<string, Command>();

  /** `families` maps each heading of the help to its commands. */
  constructor(readonly families: Record<string, Command[]>) {
    this.commands = Object.values(families).flat();
    for (const command of this.commands) {
      for (const name of [command.name, ...(command.aliases ?? [])]) {
        if (this.byName.has(name)) throw new Error(`two commands are called "${name}"`);
        this.byName.set(name, command);
      }
    }
  }

  /** The command with the longest name that `words` begin with, and how many words its name took. */
  match(words: string[]): { command: Command; length: number } {
    for (let length = Math.min(words.length, LONGEST_NAME_IN_WORDS); length > 0; length--) {
      const command = this.byName.get(words.slice(0, length).join(" "));
      if (command) return { command, length };
    }
    throw this.unknown(words);
  }

  /** The commands whose names go on from `prefix`: "daemon" has "daemon status". */
  under(prefix: string): Command[] {
    return this.commands.filter(({ name }) => name.startsWith(`${prefix} `));
  }

  only(isWanted: (command: Command) => boolean): Registry {
    const families = Object.entries(this.families).map(([title, all]) => [title, all.filter(isWanted)] as const);
    return new Registry(Object.fromEntries(families.filter(([, commands]) => commands.length > 0)));
  }

  private unknown([first = "", second]: string[]): OrielError {
    const names = this.under(first).map(({ name }) => name.slice(first.length + 1));
    if (names.length > 0) {
      const suggestion = second ? didYouMean(second, names) : "";
      return new OrielError("unknown_command", `${first} needs one of: ${names.join(", ")}.${suggestion}`);
    }
    const firstWords = [...this.byName.keys()].map((name) => name.split(" ")[0] ?? name);
    return new OrielError(
      "unknown_command",
      `there is no command ${quote(first, 80)}.${didYouMean(first, firstWords)} \`oriel help\` lists them all.`,
    );
  }
}
