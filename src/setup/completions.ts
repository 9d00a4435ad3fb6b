import { findFlag, takesNextWord } from "../dispatch/argv.ts";
import type { Command } from "../dispatch/command.ts";
import { type Field, fieldsOf } from "../dispatch/fields.ts";
import { globalFlags } from "../dispatch/globals.ts";
import { LONGEST_NAME_IN_WORDS, type Registry } from "../dispatch/registry.ts";

export interface Candidate {
  word: string;
  description: string;
}

/** The scripts only pass the line to Oriel, so they stay right after an upgrade. With no answer they offer files. */
export const SCRIPTS = {
  bash: `# Add to ~/.bashrc: eval "$(oriel completions bash)"
_oriel() {
  local word
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do COMPREPLY+=("$word"); done \\
    < <(oriel completions bash --json=false -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _oriel oriel`,
  zsh: `#compdef oriel
# Add to ~/.zshrc, after compinit: source <(oriel completions zsh)
_oriel() {
  local -a lines
  lines=(\${(f)"$(oriel completions zsh --json=false -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  lines=("\${(@)lines//:/\\\\:}")
  lines=("\${(@)lines/$'\\t'/:}")
  if [[ -n $lines[1] ]]; then _describe oriel lines; else compset -P '--*='; _files; fi
}
if [[ $funcstack[1] == _oriel ]]; then _oriel "$@"; else compdef _oriel oriel; fi`,
  fish: `# Save as ~/.config/fish/completions/oriel.fish
function __oriel_complete
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -e before[1]
    set -l lines (oriel completions fish --json=false -- $before "$current" 2>/dev/null)
    if set -q lines[1]
        printf '%s\\n' $lines
    else
        __fish_complete_path "$current"
    end
end
complete -c oriel -f -a '(__oriel_complete)'`,
};

/** What the last of `words` could become. */
export function complete(words: string[], registry: Registry): Candidate[] {
  // Bash makes three words of --flag=value, and completes the value alone.
  const typed = words.at(-1) === "=" ? "" : (words.at(-1) ?? "");
  const before = words.slice(0, -1).filter((word) => word !== "=");
  const unique = new Map(candidates(before, typed, registry).map((candidate) => [candidate.word, candidate]));
  return [...unique.values()].filter(({ word }) => word.startsWith(typed));
}

function candidates(before: string[], typed: string, registry: Registry): Candidate[] {
  if (before.includes("--")) return [];
  const plain: string[] = [];
  for (let index = 0; index < before.length; index++) {
    const word = before[index] as string;
    const field = findFlag(flagsOf(commandIn(plain, registry)?.command), word);
    if (!word.startsWith("-")) plain.push(word);
    else if (field && takesNextWord(field, word, before[index + 1]) && ++index === before.length)
      return choicesOf(field);
  }

  const { command, length = 0 } = commandIn(plain, registry) ?? {};
  if (typed.startsWith("-")) {
    const assigned = typed.includes("=") && findFlag(flagsOf(command), typed);
    if (assigned) return choicesOf(assigned, typed.slice(0, typed.indexOf("=") + 1));
    return flagsOf(command).map(({ flag, description }) => ({ word: `--${flag}`, description }));
  }
  if (command?.name === "help") return nextWords(plain.slice(length), registry);
  const positionals = command ? fieldsOf(command.input).filter((field) => field.positional) : [];
  return [...nextWords(plain, registry), ...choicesOf(positionals[plain.length - length])];
}

function commandIn(words: string[], registry: Registry): { command: Command; length: number } | undefined {
  try {
    return registry.match(words.slice(0, LONGEST_NAME_IN_WORDS));
  } catch {
    // The name is not complete yet.
    return undefined;
  }
}

function flagsOf(command: Command | undefined): Field[] {
  const own = command ? fieldsOf(command.input).filter((field) => !field.positional) : [];
  return [...own, ...fieldsOf(globalFlags).filter(({ flag }) => !own.some((field) => field.flag === flag))];
}

function choicesOf(field: Field | undefined, prefix = ""): Candidate[] {
  return field?.choices?.map((choice) => ({ word: prefix + choice, description: field.description })) ?? [];
}

/** The words that carry a command's name on. */
function nextWords(words: string[], registry: Registry): Candidate[] {
  const commands = words.length > 0 ? registry.under(words.join(" ")) : registry.commands;
  return commands.map(({ name }) => {
    const parts = name.split(" ").slice(0, words.length + 1);
    const start = parts.join(" ");
    const family = (): string =>
      registry
        .under(start)
        .map((member) => member.name.slice(start.length + 1))
        .join(", ");
    return {
      word: parts.at(-1) as string,
      description: commands.find((other) => other.name === start)?.summary ?? family(),
    };
  });
}
