// `npm run rehearse [-- debian|npm]`: the installs that are too slow for `npm test`, for real.
// "debian" needs root and Debian's Chromium. BARE_ROOT names a root that debootstrap has already made.

import { cpSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";
import { $ } from "bun";
import { version } from "../package.json";
import { ROOT } from "../scripts/compile.ts";
import { aptInstall } from "../scripts/ensure-browser.ts";
import { buildRelease } from "../scripts/release/release.ts";
import { THIS_PLATFORM } from "../src/setup/release-format.ts";
import { chromeZip, closedPort, routeChromeIndex, routeFolder, routeLogin, zipPath } from "./support/mirrors.ts";
import { serve } from "./support/server.ts";

const DEBIAN_CHROMIUM = "/usr/lib/chromium";
const DEBIAN_FILES = { "chrome-headless-shell": "chromium-headless-shell", chrome: "chromium" };
const work = realpathSync(mkdtempSync(`${tmpdir()}/oriel-rehearsal-`));
const server = serve();
const login = routeLogin(server);

async function releaseAt(base, number) {
  const folder = work + base;
  await buildRelease({
    folder,
    version: number,
    releaseUrl: server.origin + base,
    platforms: [THIS_PLATFORM],
    level: 1,
  });
  return routeFolder(server, base, folder);
}

/** Debian's browser, zipped as Chrome for Testing is, with Debian's libraries in deb.deps. */
async function chromeMirror() {
  const chromeVersion = /[\d.]+/.exec(await $`dpkg-query -W -f '\${Version}' chromium`.text())[0];
  const relations = (await $`dpkg-query -W -f '\${Depends}, ' chromium chromium-headless-shell`.text()).split(", ");
  const resources = readdirSync(DEBIAN_CHROMIUM).filter((name) => !name.startsWith("chromium"));
  for (const [kind, file] of Object.entries(DEBIAN_FILES)) {
    const zip = await chromeZip(work, kind, (path) => {
      for (const name of resources)
        cpSync(`${DEBIAN_CHROMIUM}/${name}`, `${dirname(path)}/${name}`, { recursive: true });
      cpSync(`${DEBIAN_CHROMIUM}/${file}`, path);
      writeFileSync(`${dirname(path)}/deb.deps`, relations.filter((line) => line.startsWith("lib")).join("\n"));
    });
    server.route(`/chrome${zipPath(chromeVersion, kind)}`, () => new Response(zip));
  }
  return routeChromeIndex(server, "/chrome", chromeVersion);
}

/** Runs a script in a copy of the bare root. Its mounts and processes end with it. */
async function inDebian(bare, user, script) {
  const root = `${work}/debian-${user}`;
  await $`cp -a ${bare} ${root}`;
  writeFileSync(`${root}/script`, `set -ex\ncd\nexport PATH=$HOME/.local/bin:$PATH\n${script}`);
  const enter = `useradd -m ada && echo 'ada ALL=(ALL) NOPASSWD:ALL' >>/etc/sudoers && su - ${user} -c 'sh /script'`;
  const curl = "apt-get -qq update && apt-get -qq install --no-install-recommends curl sudo >/dev/null 2>&1";
  await $`unshare --mount --pid --fork --mount-proc=${root}/proc chroot ${root} sh -c ${`${curl} && ${enter}`}`;
}

async function rehearseDebian() {
  let bare = process.env.BARE_ROOT;
  if (!bare) {
    bare = `${work}/bare`;
    aptInstall(["debootstrap"]);
    await $`debootstrap --variant=minbase $(lsb_release -cs) ${bare}`;
  }
  const [current, next] = [await releaseAt("/current", version), await releaseAt("/next", "90.0.0")];
  await inDebian(
    bare,
    "ada",
    // A chroot allows no user namespaces, so there is no sandbox.
    `export ORIEL_BROWSER_MIRROR=${await chromeMirror()} ORIEL_ARGS=--no-sandbox
    curl -fsSL ${current}/install.sh | sh
    if oriel doctor; then exit 1; fi
    if oriel install --only-shell; then exit 1; fi
    oriel install --with-deps
    oriel doctor
    if ORIEL_ARGS= oriel doctor; then exit 1; fi
    oriel open ${login} | grep 'Signed in'
    ORIEL_RELEASE_URL=${next} oriel upgrade
    oriel reload | grep 'Signed in'
    oriel daemon status | grep 90.0.0`,
  );
  await inDebian(
    bare,
    "root",
    `curl -fsSL ${current}/install.sh | sh
    oriel install --with-deps --mirror ${closedPort()}
    oriel doctor
    oriel open ${login} | grep 'Signed in'`,
  );
}

/** The git address gives what is committed. */
async function rehearseNpm() {
  const tarball = `${work}/${(await $`npm pack ${ROOT} --silent`.cwd(work).text()).trim()}`;
  const commit = (await $`git rev-parse HEAD`.cwd(ROOT).text()).trim();
  const cases = [tarball, `git+file://${ROOT}#${commit}`].flatMap((source) => [
    [source, "--global", "--ignore-scripts"],
    [source, "--global"],
    [source, "--ignore-scripts"],
    [source],
  ]);
  for (const args of cases) {
    const prefix = mkdtempSync(`${work}/npm-`);
    mkdirSync(`${prefix}/lib`);
    console.log(`npm install ${args.join(" ")}`);
    await $`npm install ${args} --prefix ${prefix} --no-audit --no-fund --loglevel=error`.cwd(prefix);
    const oriel = `${prefix}/${args.includes("--global") ? "bin" : "node_modules/.bin"}/oriel`;
    const env = { ...process.env, ORIEL_HOME: `${prefix}/home` };
    const text = await $`${oriel} open ${login} && ${oriel} snapshot; ${oriel} daemon stop`.env(env).text();
    if (text.match(/# Signed in/g)?.length !== 2) throw new Error(`the page was not read:\n${text}`);
    if (!realpathSync(oriel).endsWith("/dist/oriel")) throw new Error(`${oriel} is not linked to the executable`);
    rmSync(prefix, { recursive: true });
  }
}

try {
  const parts = { debian: rehearseDebian, npm: rehearseNpm };
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) {
    await parts[name]();
    console.log(`${name}: passed`);
  }
} finally {
  server.stop();
  rmSync(work, { recursive: true, force: true });
}
