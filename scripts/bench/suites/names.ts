// How far the view's roles and names agree with Chrome's own accessibility tree.

import { serveApps } from "../../../test/apps/serve.ts";
import type { Bench } from "../bench.ts";
import { pythonDocsPage } from "../pages.ts";

const DOCS = [
  "index.html",
  "search.html",
  "genindex-A.html",
  "py-modindex.html",
  "glossary.html",
  "library/stdtypes.html",
  "library/asyncio-task.html",
  "tutorial/classes.html",
  "whatsnew/3.11.html",
  "howto/logging.html",
];
const INTERACTIVE =
  /^(?:button|checkbox|combobox|link|listbox|menuitem\w*|radio|searchbox|slider|spinbutton|switch|tab|textbox|treeitem)$/;

/** Chrome's name has the letter case of `text-transform`, and the glyphs of icon fonts. */
const plain = (name: string): string =>
  name
    .replace(/\p{Co}/gu, "")
    .replace(/\s+/g, " ")
    .trim()
    .toLowerCase();

export default async function names(bench: Bench): Promise<void> {
  const page = await (await bench.playwright()).newPage();
  const cdp = await page.context().newCDPSession(page);
  const groups = {
    "python3.11-doc": DOCS.map(pythonDocsPage),
    "React and editor apps": Object.values<string>(await serveApps(bench.server)),
  };

  for (const [group, urls] of Object.entries(groups)) {
    let [agreed, total] = [0, 0];
    for (const url of urls) {
      await Promise.all([page.goto(url, { waitUntil: "networkidle" }), bench.oriel("open", url)]);
      const { nodes } = await cdp.send("Accessibility.getFullAXTree");
      const ours: { role: string; name: string }[] = Object.values(
        JSON.parse(await bench.oriel("snapshot", "--all", "--json")).data.refs,
      );
      const unmatched = Map.groupBy(ours, ({ role }) => role);
      const theirs = nodes
        .filter(({ ignored }) => !ignored)
        .map((node) => ({
          role: String(node.role?.value).replace(/^doc-(?:backlink|noteref|biblioref)$/, "link"),
          name: plain(node.name?.value ?? ""),
        }))
        .filter(({ role }) => INTERACTIVE.test(role));
      // Where Chrome has no name, Oriel guesses one, so those are matched last and by role alone.
      for (const { role, name } of theirs.toSorted((a, b) => Number(!a.name) - Number(!b.name))) {
        const candidates = unmatched.get(role) ?? [];
        const index = candidates.findIndex((candidate) => !name || plain(candidate.name) === name);
        if (index === -1) console.error(`${url}: ${role} "${name}"`);
        else candidates.splice(index, 1);
        agreed += Number(index !== -1);
        total++;
      }
    }
    bench.row(
      `Roles and names as Chrome has them: ${group}`,
      `${((100 * agreed) / total).toFixed(2)}% of ${total.toLocaleString("en")}`,
      "",
      undefined,
      "99%",
    );
  }
}
