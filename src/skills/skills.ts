import core from "./core.md" with { type: "text" };
import handoff from "./handoff.md" with { type: "text" };
import type { SkillName } from "./names.ts";
import verify from "./verify.md" with { type: "text" };
import webmcpGen from "./webmcp-gen.md" with { type: "text" };
import workflows from "./workflows.md" with { type: "text" };

export interface Skill {
  /** When an agent should read it. */
  description: string;
  guide: string;
}

export const SKILLS: Record<SkillName, Skill> = {
  core: {
    description: "Drive a browser with the oriel command. Use to open a page, read it, click, fill in forms or log in.",
    guide: core,
  },
  verify: {
    description: "Check web work with oriel. Use after changing a UI, or to match a design, a layout or an animation.",
    guide: verify,
  },
  handoff: {
    description: "Hand an oriel tab to a person. Use at a CAPTCHA, a login, a second factor or a choice of theirs.",
    guide: handoff,
  },
  workflows: {
    description: "Record, write and run oriel workflows. Use for browser steps that will be repeated, as in CI.",
    guide: workflows,
  },
  "webmcp-gen": {
    description: "Give a site WebMCP tools and check them with oriel. Use to make a web app callable by agents.",
    guide: webmcpGen,
  },
};
