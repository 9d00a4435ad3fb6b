import { existsSync } from "node:fs";

// Apps of our own on real widget libraries. Each keeps its true state in `window.state`, to judge by.

const APPS = { customers: "tsx", booking: "tsx", lists: "tsx", editors: "ts", monaco: "ts", classic: "ts" };

async function install() {
  const { dependencies } = await Bun.file(`${import.meta.dir}/package.json`).json();
  if (Object.keys(dependencies).every((name) => existsSync(`${import.meta.dir}/node_modules/${name}`))) return;
  const { exitCode, stderr } = Bun.spawnSync(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: import.meta.dir,
  });
  if (exitCode !== 0) throw new Error(`the apps' libraries could not be installed: ${stderr}`);
}

/** Builds the apps and puts them on a test server. Returns the address of each. */
export async function serveApps(server) {
  await install();
  const outdir = `${import.meta.dir}/dist`;
  const entries = Object.entries(APPS).map(([name, extension]) => `${name}.${extension}`);
  const build = [process.execPath, "build", ...entries, "--outdir", outdir, "--production"];
  const { exitCode, stderr } = Bun.spawnSync(build, { cwd: import.meta.dir });
  if (exitCode !== 0) throw new Error(`the apps did not build: ${stderr}`);
  for (const file of new Bun.Glob("*").scanSync(outdir))
    server.route(`/${file}`, () => new Response(Bun.file(`${outdir}/${file}`)));

  server.route("/api/save", async () => {
    await Bun.sleep(60);
    return Response.json({ ok: true });
  });
  server.route("/api/cities", async (request) => {
    const typed = new URL(request.url).searchParams.get("q").toLowerCase();
    await Bun.sleep(60);
    return Response.json(
      ["Lisbon", "Linz", "Lille", "Oslo", "Osaka", "Porto"].filter((city) => city.toLowerCase().startsWith(typed)),
    );
  });
  const page = (name) => {
    const styles = existsSync(`${outdir}/${name}.css`) ? `<link rel="stylesheet" href="/${name}.css">` : "";
    return `<title>${name}</title>${styles}<body style="font-family:sans-serif"><div id="root"></div><script type="module" src="/${name}.js"></script>`;
  };
  return Object.fromEntries(Object.keys(APPS).map((name) => [name, server.route(`/${name}`, page(name))]));
}
