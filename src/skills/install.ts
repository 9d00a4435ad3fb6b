import { OrielError } from "../protocol/errors.ts";
import type { SkillName } from "./names.ts";
import { SKILLS } from "./skills.ts";

const STAMP = /<!-- oriel skill 1 (\w+) -->\s*$/;

/** An editor may change the line ends, the last blank lines or the BOM of a file that nobody has edited. */
function digest(text: string): string {
  return Bun.CryptoHasher.hash("sha256", text.replace(/\s+/g, " ").trim(), "hex").slice(0, 16);
}

/** A SKILL.md, with a stamp by which a later version can tell that it is safe to replace. */
function fileFor(name: SkillName): string {
  const { description, guide } = SKILLS[name];
  const text = `---\nname: oriel-${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${guide}`;
  return `${text}\n<!-- oriel skill 1 ${digest(text)} -->\n`;
}

async function holdsEdits(path: string): Promise<boolean> {
  const file = Bun.file(path);
  if (!(await file.exists())) return false;
  const text = await file.text();
  return STAMP.exec(text)?.[1] !== digest(text.replace(STAMP, ""));
}

/** Writes all of the skills, or none if that would lose someone's edits. */
export async function installSkills(names: readonly SkillName[], folder: string, force: boolean): Promise<string[]> {
  const files = [...new Set(names)].map((name) => ({ name, path: `${folder}/oriel-${name}/SKILL.md` }));
  for (const { path } of force ? [] : files) {
    if (await holdsEdits(path))
      throw new OrielError("conflict", `${path} has been edited, so nothing was written. --force replaces it.`);
  }
  for (const { name, path } of files) await Bun.write(path, fileFor(name));
  return files.map(({ path }) => path);
}
