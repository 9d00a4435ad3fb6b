import { expect, test } from "bun:test";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { cwd, server } = oriel;

test("install writes each guide at the top of the work tree, and keeps edits", async () => {
  mkdirSync(`${cwd}/.git`);
  mkdirSync(`${cwd}/src`);
  const install = (...flags) => oriel.run(["skills", "install", ...flags], { cwd: `${cwd}/src` });
  const pathOf = (name) => `${cwd}/.claude/skills/oriel-${name}/SKILL.md`;
  const { skills } = await oriel.json("skills");
  expect(skills.map(({ name }) => name)).toEqual(["core", "verify", "handoff", "workflows", "webmcp-gen"]);
  await install();
  for (const { name, description } of skills) {
    const [, front, guide] = /^---\n(.*?)\n---\n(.*)/s.exec(await Bun.file(pathOf(name)).text());
    expect(Bun.YAML.parse(front)).toEqual({ name: `oriel-${name}`, description });
    expect(guide).toContain(await oriel("skills", "get", name));
  }

  const written = await Bun.file(pathOf("verify")).text();
  await Bun.write(pathOf("verify"), `\ufeff${written.replaceAll("\n", "\r\n")}\r\n`);
  expect((await install()).exitCode).toBe(0);

  await Bun.write(pathOf("verify"), `${written}Our app is on port 4000.\n`);
  rmSync(pathOf("core"));
  expect((await install()).stderr).toContain("has been edited");
  expect([await Bun.file(pathOf("verify")).text(), existsSync(pathOf("core"))]).toEqual([
    expect.stringContaining("4000"),
    false,
  ]);
  await install("--force");
  expect(await Bun.file(pathOf("verify")).text()).toBe(written);
});

test("the samples in webmcp-gen give a page tools that work", async () => {
  const guide = await oriel("skills", "get", "webmcp-gen");
  const sample = (language) => guide.split(`\`\`\`${language}\n`)[1].split("```")[0];
  await oriel.open(`${sample("html")}<script>const addToCart = (_, count) => count; ${sample("js")}</script>`);
  const invoke = (name, params) => oriel.json("webmcp", "invoke", name, "--params", JSON.stringify(params));
  expect((await invoke("add_to_cart", { sku: "kettle", quantity: 2 })).output).toEqual({ items: 2 });
  server.route("/search", "<h1>Results</h1>");
  await invoke("search_products", { query: "mug" });
  expect(server.hits("/search").map(({ path }) => path)).toEqual(["/search?query=mug"]);
});
