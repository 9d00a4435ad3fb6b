import { expect } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { eventually, isAlive } from "./oriel.ts";
import { html } from "./server.ts";
import { openSocket } from "./socket.ts";

export function filesUnder(folder) {
  if (!existsSync(folder)) return [];
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => `${parentPath}/${name}`);
}

/** The text of every sealed file in a home. It throws if one is torn. */
export async function savedText(home) {
  const paths = filesUnder(`${home}/sessions`).filter((path) => /(?:\/record|\.origin)$/.test(path));
  if (paths.length === 0) return "";
  const key = await crypto.subtle.importKey("raw", readFileSync(`${home}/sessions.key`), "AES-GCM", false, ["decrypt"]);
  const open = async (path) => {
    const bytes = readFileSync(path).subarray("oriel session 1\n".length);
    const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv: bytes.subarray(0, 12) }, key, bytes.subarray(12));
    return Buffer.from(plain).toString();
  };
  return (await Promise.all(paths.map(open))).join("\n");
}

export function untilSaved(home, ...texts) {
  return eventually(async () => {
    const saved = await savedText(home).catch(() => "");
    return texts.every((text) => saved.includes(text));
  });
}

/** `kill -9` of the "daemon" or the "browser". Returns once the browser has gone, and the daemon knows. */
export async function crash(oriel, victim) {
  const { pid, browserPids } = await oriel.json("daemon", "status");
  for (const each of victim === "daemon" ? [pid] : browserPids) process.kill(each, "SIGKILL");
  await eventually(() => !browserPids.some(isAlive) && !(victim === "daemon" && isAlive(pid)));
  if (victim === "browser") await eventually(async () => (await oriel.json("daemon", "status")).sessions.length === 0);
}

const OPEN = `await new Promise((resolve) => {
  const opening = indexedDB.open("app", 3);
  opening.onupgradeneeded = () => opening.result.createObjectStore("auth");
  opening.onsuccess = () => resolve(opening.result);
})`;

/** Scripts for a page: they put a value into IndexedDB, and get it back. */
export const putRecord = (js, key = "token") => `(async () => {
  const value = ${js}, db = ${OPEN}, transaction = db.transaction("auth", "readwrite");
  transaction.objectStore("auth").put(value, "${key}");
  await new Promise((resolve) => { transaction.oncomplete = resolve; });
  db.close();
})()`;
export const getRecord = (key = "token") => `(async () => {
  const db = ${OPEN}, request = db.transaction("auth").objectStore("auth").get("${key}");
  await new Promise((resolve) => { request.onsuccess = resolve; });
  db.close();
  return request.result;
})()`;

/** An app whose login is in a cookie, localStorage and IndexedDB at once. `/me` shows all three. */
export function serveLogin(server) {
  server.route("/login", (request) => {
    const token = new URL(request.url).search.slice(1);
    const script = `localStorage.token = "${token}"; ${putRecord(`"${token}"`)}.then(() => document.body.append("logged in"))`;
    return html(`<body><script>${script}</script>`, { headers: { "set-cookie": `sid=${token}; HttpOnly` } });
  });
  server.route("/me", (request) => {
    const cookie = /sid=(\w+)/.exec(request.headers.get("cookie") ?? "")?.[1] ?? null;
    const script = `window.login = ${getRecord()}.then((record) => [${JSON.stringify(cookie)}, localStorage.token ?? null, record ?? null])`;
    return `<button>Mine</button><script>${script}</script>`;
  });
}

export async function logIn(oriel, origin, token, ...flags) {
  await oriel("open", `${origin}/login?${token}`, ...flags);
  await oriel("wait", "--text", "logged in", ...flags);
}

/** What the cookie, localStorage and IndexedDB each say. */
export async function whoAmI(oriel, origin, ...flags) {
  await oriel("open", `${origin}/me`, ...flags);
  return JSON.parse(await oriel("--json", "eval", "await login", ...flags)).data.result;
}

/** Starts this many sessions at the same moment, and checks that none sees another's cookie. */
export async function workInSessions(oriel, amount) {
  using socket = await openSocket(oriel);
  const url = oriel.server.page('<script>document.cookie = "n" + location.search.slice(1) + "=1"</script>');
  const numbers = Array.from({ length: amount }, (_, index) => index);
  const all = (method, params) =>
    Promise.all(numbers.map((n) => socket.request(method, { session: `s${n}`, ...params(n) })));
  expect((await all("open", (n) => ({ url: `${url}?${n}` }))).filter(({ error }) => error)).toEqual([]);
  const cookies = await all("eval", () => ({ js: "location.search + document.cookie" }));
  expect(cookies.map(({ result }) => result.result).sort()).toEqual(numbers.map((n) => `?${n}n${n}=1`).sort());
  expect((await oriel.json("close", "--all")).closed).toHaveLength(amount + 1);
}
