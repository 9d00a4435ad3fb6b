export const SKILL_NAMES = ["core", "verify", "handoff", "workflows", "webmcp-gen"] as const;

export type SkillName = (typeof SKILL_NAMES)[number];
