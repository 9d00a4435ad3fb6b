import { homedir } from "node:os";
import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { workTreeOf } from "../protocol/work-tree.ts";
import { SKILL_NAMES } from "../skills/names.ts";

const skillName = z.enum(SKILL_NAMES);

const list = defineCommand({
  name: "skills list",
  aliases: ["skills"],
  summary: "List the guides for agents",
  examples: ["skills", "skills list"],
  input: z.object({}),
  effect: "reads",
  scope: "local",
  async run() {
    const { SKILLS } = await import("../skills/skills.ts");
    return { skills: SKILL_NAMES.map((name) => ({ name, description: SKILLS[name].description })) };
  },
  text: ({ skills }) => skills.map(({ name, description }) => `${name.padEnd(12)}${description}`).join("\n"),
});

const get = defineCommand({
  name: "skills get",
  summary: "Print a guide for agents",
  examples: ["skills get core"],
  input: z.object({ name: positional(skillName, "The guide", { hint: "NAME" }) }),
  effect: "reads",
  scope: "local",
  foldsItself: true,
  run: async ({ name }) => ({ name, guide: (await import("../skills/skills.ts")).SKILLS[name].guide }),
  text: ({ guide }) => guide.trimEnd(),
});

const install = defineCommand({
  name: "skills install",
  summary: "Write the guides where a coding agent finds them",
  details:
    "Each becomes `oriel-NAME/SKILL.md` in the project's `.claude/skills`. One that has been edited is replaced only with `--force`.",
  examples: ["skills install", "skills install core verify --global", "skills install --dir .agents/skills"],
  input: z.object({
    names: positional(z.array(skillName).optional(), "The guides. Default: all", { hint: "NAME" }),
    global: toggle("For every project, in ~/.claude/skills"),
    dir: flag(z.string().min(1).optional(), "Another agent's folder of skills", { path: "write", hint: "DIR" }),
  }),
  effect: "acts",
  scope: "local",
  async run({ names = [...SKILL_NAMES], global, dir }, { caller: { cwd }, given }) {
    if (global && dir) throw new OrielError("usage", "give --global or --dir, not both.");
    const folder = dir ?? `${global ? homedir() : (workTreeOf(cwd) ?? cwd)}/.claude/skills`;
    return { paths: await (await import("../skills/install.ts")).installSkills(names, folder, given.force === true) };
  },
  text: ({ paths }) => paths.map((path) => `wrote ${path}`).join("\n"),
});

export const skillCommands = [list, get, install];
