import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { split } from "shlex";
import { registry } from "../../src/commands/registry.ts";
import { parseArgv } from "../../src/dispatch/argv.ts";
import { validate } from "../../src/dispatch/validate.ts";
import { OrielError } from "../../src/protocol/errors.ts";
import { awkwardText, check } from "../support/property.ts";

const caller = { cwd: "/project", env: {} };

function parse(argv) {
  const invocation = parseArgv(argv, registry);
  return { command: invocation.command, ...validate(invocation, caller) };
}

function read(line) {
  const { command, input, given } = parse(typeof line === "string" ? split(line) : line);
  return { name: command.name, ...input, given };
}

test("every command's examples parse as that command", () => {
  for (const { name, examples } of registry.commands)
    for (const example of examples) expect(parse(split(example)).command.name).toBe(name);
});

test.each([
  [
    "--session a tab --json new x --label b",
    { name: "tab new", url: "x", label: "b", given: { session: "a", json: true } },
  ],
  ["fill @e1 -a1", { text: "-a1" }],
  ["fill @e1 -q hi", { text: "hi", given: { quiet: true } }],
  ["fill @e1 -- --json", { text: "--json", given: {} }],
  ["mouse wheel -120", { dy: -120 }],
  ["wait '#spinner' --state hidden", { state: "hidden", given: {} }],
  ["wait 500", { ms: 500 }],
  ["wait --download a.csv", { path: "/project/a.csv" }],
  ["open x --hide-scrollbars false", { url: "x", given: { hideScrollbars: false } }],
  ["snap --all=false -i", { name: "snapshot", all: false, interactive: true }],
  ["-q=false snap -i=false -d=2", { name: "snapshot", interactive: false, depth: 2, given: { quiet: false } }],
  ["fill @e1 -a=1", { text: "-a=1" }],
  ["find nth 2 li click", { kind: "nth", n: 2, value: "li", action: "click" }],
  ["click --help", { name: "help", command: ["click"] }],
])("%s", (line, expected) => {
  expect(read(line)).toMatchObject(expected);
});

test.each([
  "click",
  "click a b",
  "click a -x",
  "get titel",
  "snapshot -d two",
  "snapshot -s",
  "daemon",
  "--nope open x",
])("%s is wrong usage", (line) => {
  expect(() => read(line)).toThrow(expect.objectContaining({ exitCode: 2 }));
});

test("any text after -- arrives unchanged", () => {
  check(fc.property(awkwardText, (text) => read(["fill", "@e1", "--", text]).text === text));
});

test("any command line is understood or refused, and never crashes the parser", () => {
  const words = registry.commands.flatMap(({ examples }) => examples.flatMap((example) => split(example)));
  check(
    fc.property(
      fc.array(fc.oneof(fc.constantFrom(...words, "--", "--timeout", "--__proto__=1"), awkwardText), { maxLength: 6 }),
      (argv) => {
        try {
          return typeof read(argv).name === "string";
        } catch (error) {
          return error instanceof OrielError && error.exitCode === 2;
        }
      },
    ),
  );
});
