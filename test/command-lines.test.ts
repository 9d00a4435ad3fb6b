import { expect, test } from "bun:test";
import { split } from "shlex";
import { registry } from "../src/commands/registry.ts";
import { parseArgv } from "../src/dispatch/argv.ts";
import { validate } from "../src/dispatch/validate.ts";

const ROOT = `${import.meta.dir}/..`;
const pages = ["README.md", "docs/**/*.md", "src/skills/*.md"].flatMap((glob) => [
  ...new Bun.Glob(glob).scanSync(ROOT),
]);

/** One shell word, with its quotes, that is not a comment, an operator or a redirection. */
const WORD = String.raw`(?!#|\d?>)(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"|&;<>()\\])+`;
const COMMAND = new RegExp(String.raw`(?:^|[|&;(]) *(?:\$ )?(?:\w+=\S* +)*(?:[\w./-]*/)?oriel((?: +${WORD})+)`, "gm");
/** In running text, capitals, brackets and dots stand for what the reader supplies. */
const PATTERN = /(?:^| )[A-Z]{2,}|[…[<]| \| |\w\|\w/;

/** The arguments of each `oriel` in a page's shell blocks, and of each that its text sets in backticks. */
function commandLines(markdown) {
  const blocks = [...markdown.matchAll(/^ *```(\w*)\n(.*?)^ *```/gms)];
  const shell = blocks.flatMap(([, language, code]) => {
    if (/^(?:sh|bash|shell|)$/.test(language) && !/^\$ /m.test(code)) return code.replaceAll("\\\n", " ");
    // A sample reply names its next command in brackets.
    return code.match(/^\$ .*|\(oriel .*/gm) ?? [];
  });
  const text = blocks.reduce((rest, [block]) => rest.replace(block, ""), markdown);
  return {
    whole: shell.flatMap((code) => [...code.matchAll(COMMAND)].map(([, words]) => words.trim())),
    mentioned: [...text.matchAll(/`oriel\s([^`]+)`/g)].map(([, words]) => words),
  };
}

function faultIn(line, read) {
  try {
    read();
    return [];
  } catch (error) {
    return `oriel ${line}: ${error.message}`;
  }
}

function readWhole(line) {
  const invocation = parseArgv(split(line), registry);
  validate(invocation, { cwd: "/", env: {} });
  if (invocation.command.name === "batch") invocation.input.commands?.forEach(readWhole);
}

function faultsIn(markdown) {
  const { whole, mentioned } = commandLines(markdown);
  return [
    ...whole.flatMap((line) => faultIn(line, () => readWhole(line))),
    // A mention may leave out arguments, or name only a family of commands.
    ...mentioned.flatMap((line) => {
      const literal = line.split(PATTERN)[0].trim();
      const words =
        literal === line
          ? split(line)
          : literal
              .split(/(?:^| )-/)[0]
              .split(" ")
              .filter(Boolean);
      const isFamily = registry.under(words.join(" ")).length > 0;
      return isFamily ? [] : faultIn(line, () => parseArgv(words, registry));
    }),
  ];
}

test.each(pages)("every command line in %s is one that Oriel takes", async (page) => {
  expect(faultsIn(await Bun.file(`${ROOT}/${page}`).text())).toEqual([]);
});

test("the check finds command lines wherever a page puts them", () => {
  const page = [
    "Try `oriel clik @e1`, `oriel fill TARGET TEXT` or `oriel daemon`.",
    "```sh\nA=1 oriel click '#pay' --buton left # why\ncat a | oriel fill @e1 > out && oriel get title\n```",
    "```\n$ oriel open\noriel prints this (oriel tab t2 t3)\n```",
    "```\noriel batch 'get title' relaod\n```",
  ].join("\n");
  expect(faultsIn(page).map((fault) => fault.split(":")[0])).toEqual([
    "oriel click '#pay' --buton left",
    "oriel fill @e1",
    "oriel open",
    "oriel tab t2 t3",
    "oriel batch 'get title' relaod",
    "oriel clik @e1",
  ]);
});
