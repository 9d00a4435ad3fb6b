import { resolve } from "node:path";
import type { BunPlugin } from "bun";

const INJECTED = resolve(import.meta.dir, "../src/injected");

/** Bundles one file of src/injected into an expression whose value is the file's exports. */
function bundle(name: string): string {
  // In a process of its own, as a build cannot start another from within a plugin.
  const args = ["build", `${INJECTED}/${name}.ts`, "--target=browser", "--format=cjs", "--minify"];
  const { stdout, stderr, success } = Bun.spawnSync([process.execPath, ...args]);
  if (!success) throw new Error(`page script ${name}: ${stderr}`);
  return `((module) => {${stdout}\nreturn module.exports})({})`;
}

/** Makes `import source from "page-script:NAME"` work. */
export const pageScripts: BunPlugin = {
  name: "page-scripts",
  setup(build) {
    const prefix = /^page-script:/;
    build.onResolve({ filter: prefix }, ({ path }) => ({ path: path.replace(prefix, ""), namespace: "page-script" }));
    build.onResolve({ filter: /./, namespace: "page-script" }, ({ path }) => ({ path, namespace: "page-script" }));
    build.onLoad({ filter: /./, namespace: "page-script" }, ({ path }) => ({
      contents: `export default ${JSON.stringify(bundle(path))};`,
      loader: "js",
    }));
  },
};
