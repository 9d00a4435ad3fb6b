import { expect, test } from "bun:test";
import { registry } from "../../src/commands/registry.ts";
import { fieldsOf } from "../../src/dispatch/fields.ts";
import { browserFlags, globalFlags } from "../../src/dispatch/globals.ts";
import { CORE_TOOLS } from "../../src/mcp/groups.ts";
import { CLOSED_COMMANDS, CLOSED_INPUTS, isInReach, OPEN_COMMANDS, OPEN_FLAGS } from "../../src/policy/reach.ts";

const inputsOf = (name) => Object.keys(registry.commands.find((command) => command.name === name).input.shape);

test("the policy and the default tools name only what exists, so a rename opens nothing", () => {
  expect(registry.commands.map(({ name }) => name)).toEqual(
    expect.arrayContaining([...OPEN_COMMANDS, ...CLOSED_COMMANDS]),
  );
  expect(Object.keys(globalFlags.shape)).toEqual(expect.arrayContaining(OPEN_FLAGS));
  for (const [name, keys] of [...Object.entries(CLOSED_INPUTS), ...Object.entries(CORE_TOOLS)])
    expect(inputsOf(name)).toEqual(expect.arrayContaining(keys));
});

test("no flag that chooses a browser is in reach, and no set-up but help", () => {
  expect(OPEN_FLAGS.filter((key) => key in browserFlags.shape)).toEqual([]);
  expect(registry.families["Set-up"].filter(isInReach).map(({ name }) => name)).toEqual(["help", "version"]);
});

test("an input in reach that looks like a file is declared as a path, or checks its own", () => {
  const looksLikeFile = ({ key, hint = "" }) =>
    /^(?:path|file|dir)s?$/.test(key) || /FILE|PATH|DIR|PNG|HTML/.test(hint);
  const undeclared = registry.commands.filter(isInReach).flatMap(({ name, input }) =>
    fieldsOf(input)
      .filter((field) => looksLikeFile(field) && !field.path && !["url", "pathname"].includes(field.key))
      .map(({ key }) => `${name}: ${key}`),
  );
  expect(undeclared).toEqual(["cookies set: path", "webmcp invoke: params"]);
});
