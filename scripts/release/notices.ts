import { existsSync, readdirSync, readFileSync } from "node:fs";
import { packages as locked } from "../../package-lock.json";
import { ROOT } from "../compile.ts";

export const NOTICES = "THIRD-PARTY-NOTICES.txt";

const LEGAL_FILE = /licen[cs]e|notice|copying/i;
const RULE = `\n\n${"=".repeat(78)}\n\n`;

const PREFACE = `Oriel's executable holds code from the packages below, under their own licences. They are unchanged
but for bundling. The source of each, including those under the Mozilla Public License 2.0, is in its npm
package of that name and version, and in the repository that is named with it.

The executable also holds the Bun runtime (MIT). Bun links JavaScriptCore (LGPL-2) and other libraries.
LICENSE.md in https://github.com/oven-sh/bun lists them with their licences, and says how to relink Bun.`;

/** The licence and notice files of every package that can end up in the executable. Equal texts stand once. */
export function thirdPartyNotices(): string {
  const byText = new Map<string, Set<string>>();
  for (const [path, entry] of Object.entries(locked)) {
    const folder = `${ROOT}/${path}`;
    if (!path || "dev" in entry || path.includes("/@oven/") || !existsSync(folder)) continue;
    const { name, version, license, repository } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const files = readdirSync(folder).filter((file) => LEGAL_FILE.test(file));
    if (files.length === 0 && !license) throw new Error(`${name} names no licence, so it cannot be released.`);
    const texts = files.sort().map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
    const text = texts.join("\n\n") || "These come with no licence file. The text of each licence is in this file.";
    const heading = `${name} ${version} (${license}) ${repository?.url ?? repository ?? ""}`.trim();
    byText.set(text, (byText.get(text) ?? new Set<string>()).add(heading));
  }
  const sections = [...byText].map(([text, headings]) => `${[...headings].join("\n")}\n\n${text}`);
  return `${[PREFACE, ...sections].join(RULE)}\n`;
}
