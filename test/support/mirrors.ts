// Loopback stand-ins for the places that Oriel downloads from, laid out as the real ones are.

import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { $ } from "bun";
import { THIS_PLATFORM } from "../../src/setup/release-format.ts";

export const CHROME_PLATFORM = {
  "linux-x64": "linux64",
  "linux-arm64": "linux-arm64",
  "darwin-x64": "mac-x64",
  "darwin-arm64": "mac-arm64",
}[THIS_PLATFORM];

export function writeScript(path, body) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** A zip like Chrome for Testing's. `fill` gets the path of the executable, and has to put one there. */
export async function chromeZip(root, kind, fill) {
  const folder = mkdtempSync(`${root}/zip-`);
  const top = `${kind}-${CHROME_PLATFORM}`;
  const isApp = kind === "chrome" && process.platform === "darwin";
  mkdirSync(`${folder}/${top}`);
  fill(`${folder}/${top}/${isApp ? "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing" : kind}`);
  await $`zip -q -1 -r -y ${top}.zip ${top} && rm -r ${top}`.cwd(folder);
  return Bun.file(`${folder}/${top}.zip`);
}

export function zipPath(version, kind) {
  return `/${version}/${CHROME_PLATFORM}/${kind}-${CHROME_PLATFORM}.zip`;
}

export function routeChromeIndex(server, base, version) {
  const entry = { version, revision: "1" };
  server.route(`${base}/last-known-good-versions.json`, () =>
    Response.json({ channels: { Stable: { channel: "Stable", ...entry } } }),
  );
  server.route(`${base}/latest-versions-per-milestone.json`, () =>
    Response.json({ milestones: { [Number.parseInt(version, 10)]: entry } }),
  );
  return server.origin + base;
}

export function routeFolder(server, base, folder) {
  for (const name of new Bun.Glob("*").scanSync(folder)) {
    server.route(`${base}/${name}`, () => new Response(Bun.file(`${folder}/${name}`)));
  }
  return server.origin + base;
}

/** A release whose executable is a shell script. `change` may spoil its manifest entry. */
export async function tinyRelease(
  root,
  version,
  { script = `echo oriel ${version}`, platform = THIS_PLATFORM, change } = {},
) {
  const folder = mkdtempSync(`${root}/release-`);
  const file = `oriel-${version}-${platform}.tar.gz`;
  writeScript(`${folder}/contents/oriel`, script);
  await $`tar -czf ${file} -C contents oriel`.cwd(folder);
  const bytes = await Bun.file(`${folder}/${file}`).bytes();
  const asset = { file, sha256: Bun.SHA256.hash(bytes, "hex"), size: bytes.length, ...change };
  writeFileSync(`${folder}/manifest.json`, JSON.stringify({ format: 1, version, platforms: { [platform]: asset } }));
  writeFileSync(`${folder}/SHA256SUMS`, `${asset.sha256}  ${asset.file}\n`);
  return folder;
}

/** Serves `answer(path)`, but hangs up half-way through any archive. */
export async function cuttingServer(answer) {
  const server = createServer((socket) => {
    socket.on("error", () => {});
    socket.once("data", async (request) => {
      const path = request.toString().split(" ")[1];
      const bytes = await answer(path).bytes();
      socket.write(`HTTP/1.1 200 OK\r\ncontent-length: ${bytes.length}\r\nconnection: close\r\n\r\n`);
      socket.end(/\.(zip|gz)$/.test(path) ? bytes.slice(0, bytes.length >> 1) : bytes);
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { origin: `http://127.0.0.1:${server.address().port}`, [Symbol.dispose]: () => server.close() };
}

/** A loopback address on which nothing listens. */
export function closedPort() {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const address = `http://127.0.0.1:${listener.port}`;
  listener.stop(true);
  return address;
}

/** Adds a packed package to an npm registry at /npm, as its latest version. `published` is the registry's memory. */
export async function publishToNpm(server, published, tarball) {
  const fields = await $`tar -xzOf ${tarball} package/package.json`.json();
  const { name, version } = fields;
  const dist = {
    tarball: server.route(`/npm/${name}/-/${name}-${version}.tgz`, () => new Response(Bun.file(tarball))),
  };
  published[name] = { ...published[name], [version]: { ...fields, dist } };
  const packument = { name, "dist-tags": { latest: version }, versions: published[name] };
  server.route(`/npm/${name}`, () => Response.json(packument, { headers: { "cache-control": "no-cache" } }));
}

/** Routes /login, which sets a cookie for the session, and /account, which says whether it came. */
export function routeLogin(server) {
  const headers = { "set-cookie": "user=ada; HttpOnly", location: "/account" };
  server.route(
    "/account",
    (request) => `<h1>${request.headers.get("cookie") === "user=ada" ? "Signed in" : "Signed out"}</h1>`,
  );
  return server.route("/login", () => new Response(null, { status: 302, headers }));
}
