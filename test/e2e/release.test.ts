import { beforeAll, describe, expect, test } from "bun:test";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { $ } from "bun";
import { version as CURRENT, dependencies } from "../../package.json";
import { ROOT } from "../../scripts/compile.ts";
import { packLauncher, packPlatform } from "../../scripts/release/npm.ts";
import { buildRelease } from "../../scripts/release/release.ts";
import { installationOf } from "../../src/setup/installation.ts";
import { THIS_PLATFORM } from "../../src/setup/release-format.ts";
import {
  closedPort,
  cuttingServer,
  publishToNpm,
  routeFolder,
  routeLogin,
  tinyRelease,
  writeScript,
} from "../support/mirrors.ts";
import { BINARY, useOriel } from "../support/oriel.ts";

const NEXT = "90.0.0";
const oriel = useOriel({ env: { ORIEL_RELEASE_URL: closedPort() } });
const { root, server } = oriel;
const release = `${root}/release`;
const releaseUrl = `${server.origin}/release`;
const newFolder = () => mkdtempSync(`${root}/place-`);
let served = 0;
const serve = (folder) => routeFolder(server, `/tiny-${++served}`, folder);

beforeAll(async () => {
  await buildRelease({ folder: release, version: NEXT, releaseUrl, platforms: [THIS_PLATFORM], level: 1 });
  routeFolder(server, "/release", release);
}, 180_000);

function copyOfOriel(path = `${newFolder()}/oriel`) {
  cpSync(BINARY, path);
  return path;
}

function pipeToSh(script, folder, env = {}) {
  return oriel.run([], { binary: "/bin/sh", stdin: script, env: { ORIEL_INSTALL_DIR: folder, ...env } });
}

/** Root can write anywhere, so it runs the command as nobody. */
function runAsUser(command, env) {
  chmodSync(root, 0o755);
  const [binary, ...args] =
    process.getuid() === 0 ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", ...command] : command;
  return oriel.run(args, { binary, env: { HOME: "/nonexistent", ORIEL_HOME: "/nonexistent", ...env } });
}

describe("install.sh", () => {
  const script = readFileSync(`${ROOT}/install.sh`, "utf8");

  test("installs a release from the address built into it, and gives a PATH line that works", async () => {
    const folder = `${newFolder()}/it's a bin`;
    const { stdout, exitCode } = await pipeToSh(await (await fetch(`${releaseUrl}/install.sh`)).text(), folder, {
      ORIEL_RELEASE_URL: "",
      SHELL: "",
    });
    expect(exitCode).toBe(0);
    expect(readdirSync(folder)).toEqual(["oriel"]);
    const after = await pipeToSh(`${/export PATH.*/.exec(stdout)[0]}; oriel upgrade`, folder, {
      ORIEL_RELEASE_URL: "",
    });
    expect(after.stdout).toBe(`oriel ${NEXT} is up to date (standalone)`);
  });

  test("runs nothing when it is cut short", async () => {
    const folder = `${newFolder()}/bin`;
    const start = script.indexOf("\n{\n") + 2;
    const ends = [...script.matchAll(/\n/g)]
      .map(({ index }) => index)
      .filter((end) => end >= start && end < script.length - 1);
    for (const end of [...ends, script.length - 2]) {
      const { exitCode } = await pipeToSh(script.slice(0, end), folder, { ORIEL_RELEASE_URL: releaseUrl });
      expect([exitCode === 0, existsSync(folder)]).toEqual([false, false]);
    }
  });

  test("refuses an unknown platform", async () => {
    const uname = writeScript(`${newFolder()}/uname`, '[ "$1" = -s ] && echo FreeBSD || echo riscv64');
    const folder = `${newFolder()}/bin`;
    const reply = await pipeToSh(script, folder, { PATH: `${dirname(uname)}:${process.env.PATH}` });
    expect(reply).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("no build for FreeBSD on riscv64") });
    expect(existsSync(folder)).toBe(false);
  });

  test("is clean under shellcheck, with the other scripts", async () => {
    expect(
      await $`shellcheck install.sh bin/oriel scripts/browserless.sh scripts/release/smoke.sh`
        .cwd(ROOT)
        .nothrow()
        .text(),
    ).toBe("");
  });
});

describe("a bad release leaves the old executable in place", () => {
  const binary = `${root}/standalone/oriel`;
  beforeAll(() => void copyOfOriel(binary));

  async function expectRefusal(ORIEL_RELEASE_URL, fromUpgrade, fromScript) {
    const { ino } = statSync(binary);
    const upgraded = await oriel.run(["upgrade"], { binary, env: { ORIEL_RELEASE_URL } });
    expect(upgraded).toMatchObject({ exitCode: 3, stderr: expect.stringMatching(fromUpgrade) });
    const installed = await pipeToSh(readFileSync(`${ROOT}/install.sh`), dirname(binary), { ORIEL_RELEASE_URL });
    expect(installed).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(fromScript ?? fromUpgrade) });
    expect([statSync(binary).ino, readdirSync(dirname(binary))]).toEqual([ino, ["oriel"]]);
  }

  test.each([
    ["a wrong checksum", { change: { sha256: "0".repeat(64) } }, /has the SHA-256 \w{64}, and the release says 0{64}/],
    ["a 404", { change: { file: `oriel-0-${THIS_PLATFORM}.tar.gz` } }, /404/],
    ["no build for this platform", { platform: "plan9-mips" }, /no build for/],
    ["an executable that does not run", { script: "exit 9" }, /(did|does) not run/],
  ])("%s", async (_, options, message) => expectRefusal(serve(await tinyRelease(root, NEXT, options)), message));

  test("a cut download", async () => {
    const folder = await tinyRelease(root, NEXT);
    using cutter = await cuttingServer((path) => Bun.file(folder + path));
    await expectRefusal(cutter.origin, /cut off after/, /could not download .*tar.gz/);
  });

  test("a closed port, and no address", async () => {
    await expectRefusal(closedPort(), /could not download/);
    await expectRefusal("", /no release address. Set ORIEL_RELEASE_URL/);
  });

  test("a folder that cannot be written", async () => {
    const folder = dirname(binary);
    cpSync(`${ROOT}/install.sh`, `${root}/install.sh`);
    const env = { ORIEL_RELEASE_URL: releaseUrl, ORIEL_INSTALL_DIR: folder };
    chmodSync(folder, 0o555);
    const replies = [await runAsUser([binary, "upgrade"], env), await runAsUser(["sh", `${root}/install.sh`], env)];
    chmodSync(folder, 0o755);
    const stderr = expect.stringContaining(`cannot write in ${folder}`);
    expect(replies).toMatchObject([
      { exitCode: 3, stderr },
      { exitCode: 1, stderr },
    ]);
    expect((await oriel.run(["--version"], { binary })).stdout).toBe(`oriel ${CURRENT}`);
  });

  test("an older release is not installed, and a manifest may have a BOM and CRLF", async () => {
    const folder = await tinyRelease(root, "0.0.1");
    const manifest = JSON.stringify(await Bun.file(`${folder}/manifest.json`).json(), null, 2);
    writeFileSync(`${folder}/manifest.json`, `\ufeff${manifest.replaceAll("\n", "\r\n")}`);
    expect((await oriel.run(["upgrade"], { binary, env: { ORIEL_RELEASE_URL: serve(folder) } })).stdout).toContain(
      "up to date",
    );
  });
});

describe("upgrade", () => {
  const env = { ORIEL_RELEASE_URL: releaseUrl };

  test("swaps a standalone executable, and a login is kept", async () => {
    const binary = `${newFolder()}/link`;
    symlinkSync(copyOfOriel(), binary);
    const run = async (...args) => (await oriel.run(args, { binary, env })).stdout;
    expect(await run("open", routeLogin(server))).toContain("Signed in");

    expect(JSON.parse(await run("upgrade", "--check", "--json")).data).toMatchObject({
      latest: NEXT,
      updateAvailable: true,
      upgraded: false,
    });
    expect(await run("--version")).toBe(`oriel ${CURRENT}`);
    expect(await run("update")).toBe(`upgraded oriel ${CURRENT} → ${NEXT} (standalone)`);
    expect(await run("reload")).toContain("Signed in");
    expect(await run("daemon", "status")).toContain(`running ${NEXT}`);
    await run("daemon", "stop");
  });

  test("an MCP server that was started before it can still start a daemon", async () => {
    const binary = copyOfOriel();
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"], env: oriel.env }));
    await oriel.run(["upgrade"], { binary, env });
    const reply = await client.callTool({ name: "open", arguments: { url: server.page("<h1>After</h1>") } });
    await client.close();
    expect(reply.content[0].text).toContain("# After");
    expect((await oriel.json("daemon", "status")).version).toBe(NEXT);
    await oriel("daemon", "stop");
  });

  test("has Homebrew do it, and notices when it does nothing", async () => {
    const prefix = newFolder();
    const binary = copyOfOriel(`${prefix}/Cellar/oriel/${CURRENT}/bin/oriel`);
    writeScript(`${prefix}/opt/oriel/bin/oriel`, `echo oriel ${CURRENT}`);
    writeScript(`${prefix}/bin/brew`, "true");
    expect((await oriel.run(["upgrade"], { binary, env })).stderr).toContain("run `brew update`");
    const newer = writeScript(`${prefix}/newer`, `echo oriel ${NEXT}`);
    writeScript(`${prefix}/bin/brew`, `[ "$*" = "upgrade oriel" ] && cp ${newer} ${prefix}/opt/oriel/bin/oriel`);
    expect((await oriel.run(["upgrade"], { binary, env })).stdout).toEndWith(`${NEXT} (homebrew)`);
    expect((await oriel.run(["mcp", "config", "codex"], { binary })).stdout).toContain(`${prefix}/opt/oriel/bin/oriel`);
  });

  test("leaves a checkout, npx and other package managers to their own commands", async () => {
    expect((await oriel.fails("upgrade")).error).toContain("git pull");
    const project = newFolder();
    const inside = `node_modules/oriel-${THIS_PLATFORM}/oriel`;
    writeFileSync(`${project}/pnpm-lock.yaml`, "");
    expect(installationOf(`${project}/node_modules/.pnpm/x/${inside}`).advice).toContain("pnpm add oriel@latest");
    expect(installationOf(`/home/a/.npm/_npx/1/${inside}`).advice).toContain("npx oriel@latest");
  });
});

describe("npm, with no install scripts", () => {
  const env = {
    npm_config_registry: `${server.origin}/npm/`,
    npm_config_cache: `${root}/npm-cache`,
    npm_config_ignore_scripts: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    npm_config_fetch_retries: "0",
  };
  const run = (binary, args, cwd) => oriel.run(args, { binary, env, cwd });

  test("the released packages install and upgrade, globally and in a project", async () => {
    const [old, prefix, project] = [newFolder(), newFolder(), newFolder()];
    const published = {};
    const publish = (folder, name, version) => publishToNpm(server, published, `${folder}/${name}-${version}.tgz`);
    await packPlatform(dirname(copyOfOriel()), THIS_PLATFORM, CURRENT, old, 1);
    await packLauncher(newFolder(), [THIS_PLATFORM], CURRENT, old);
    for (const name of ["oriel", `oriel-${THIS_PLATFORM}`]) await publish(old, name, CURRENT);
    writeFileSync(`${project}/package.json`, "{}");
    await Promise.all([
      run("npm", ["install", "--global", "--prefix", prefix, "oriel"]),
      run("npm", ["install", "--save-dev", "oriel"], project),
    ]);
    const commands = [`${prefix}/bin/oriel`, `${project}/node_modules/.bin/oriel`];
    const runAll = (...args) => Promise.all(commands.map(async (command) => (await run(command, args)).stdout));
    expect(await runAll("--version")).toEqual([`oriel ${CURRENT}`, `oriel ${CURRENT}`]);
    for (const command of commands) expect(realpathSync(command)).toEndWith(`/oriel-${THIS_PLATFORM}/oriel`);

    await publish(release, "oriel", NEXT);
    expect((await run(commands[0], ["upgrade"])).exitCode).toBe(3);
    expect((await run(commands[0], ["--version"])).stdout).toBe(`oriel ${CURRENT}`);

    await publish(release, `oriel-${THIS_PLATFORM}`, NEXT);
    expect(await runAll("upgrade")).toEqual(
      ["global", "project"].map((kind) => `upgraded oriel ${CURRENT} → ${NEXT} (npm-${kind})`),
    );
    expect(await Bun.file(`${project}/package.json`).json()).toEqual({ devDependencies: { oriel: `^${NEXT}` } });
  }, 180_000);

  test("a global install from a git address gives a copy, not a link to npm's clone", async () => {
    const [repository, prefix] = [newFolder(), newFolder()];
    const { name, version, bin, scripts } = await Bun.file(`${ROOT}/package.json`).json();
    writeFileSync(`${repository}/package.json`, JSON.stringify({ name, version, bin, scripts }));
    cpSync(`${ROOT}/bin`, `${repository}/bin`, { recursive: true });
    await $`git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one`.cwd(repository);
    await run("npm", ["install", "--global", "--prefix", prefix, `git+file://${repository}`]);
    expect(realpathSync(`${prefix}/bin/oriel`)).toBe(`${realpathSync(prefix)}/lib/node_modules/oriel/bin/oriel`);
  });

  test("a tarball of the source builds itself on the first call, from its dependencies alone", async () => {
    const modules = `${newFolder()}/node_modules`;
    mkdirSync(`${modules}/.bin`, { recursive: true });
    const tarball = (await run("npm", ["pack", ROOT, "--silent"], modules)).stdout;
    await $`tar -xzf ${tarball} && mv package oriel && ln -s ../oriel/bin/oriel .bin/oriel`.cwd(modules);
    for (const name of Object.keys(dependencies)) {
      mkdirSync(dirname(`${modules}/${name}`), { recursive: true });
      symlinkSync(`${ROOT}/node_modules/${name}`, `${modules}/${name}`);
    }
    const command = `${modules}/.bin/oriel`;
    expect(await run(command, ["open", server.page("<h1>From npm</h1>")])).toMatchObject({ exitCode: 0 });
    expect(realpathSync(command)).toBe(`${modules}/oriel/dist/oriel`);
    expect((await run(command, ["snapshot"])).stdout).toContain("# From npm");
  });
});

test("each archive with the executable carries the licences of the packages in it", async () => {
  for (const archive of [`oriel-${NEXT}-${THIS_PLATFORM}.tar.gz`, `oriel-${THIS_PLATFORM}-${NEXT}.tgz`]) {
    const files = await new Bun.Archive(await Bun.file(`${release}/${archive}`).bytes()).files("**/THIRD-PARTY-*");
    const notices = await [...files.values()][0].text();
    for (const [name, version] of Object.entries(dependencies)) expect(notices).toContain(`\n${name} ${version} (`);
    for (const file of ["axe-core/LICENSE", "axe-core/LICENSE-3RD-PARTY.txt", "@ghostery/adblocker/LICENSE"])
      expect(notices).toContain(readFileSync(`${ROOT}/node_modules/${file}`, "utf8").trim());
  }
});

test("a release's checksums cover its files, and its formula names the archive", async () => {
  const sums = readFileSync(`${release}/SHA256SUMS`, "utf8");
  const { file, sha256 } = (await Bun.file(`${release}/manifest.json`).json()).platforms[THIS_PLATFORM];
  expect(sums.trim().split("\n")).toHaveLength(readdirSync(release).length - 1);
  expect(sums).toContain(`${sha256}  ${file}`);
  expect(readFileSync(`${release}/oriel.rb`, "utf8")).toContain(
    `url "${releaseUrl}/${file}"\n      sha256 "${sha256}"`,
  );
});
