import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { BROWSER, eventually } from "./oriel.ts";

/** A Chrome of its own, with a DevTools socket on loopback. */
export async function startChrome() {
  const folder = mkdtempSync(`${tmpdir()}/oriel-node-`);
  const flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", `--user-data-dir=${folder}`];
  const child = Bun.spawn([BROWSER, ...flags], { stderr: "ignore", stdout: "ignore", detached: true });
  const read = () => Bun.file(`${folder}/DevToolsActivePort`).text();
  const [port, path] = (await eventually(() => read().catch(() => ""))).split("\n");
  const stop = async () => {
    process.kill(-child.pid, "SIGKILL");
    await child.exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  return { url: `ws://127.0.0.1:${port}${path}`, stop };
}

/**
 * A stand-in for both engines, from their documented protocols, with real Chromes behind it: Browserless's socket
 * at /chromium, and Selenium Grid's POST /session, se:cdp and DELETE. It has room for `capacity` browsers.
 */
export function serveGrid({ capacity, token }) {
  const browsers = new Map();
  const counts = { leased: 0, busy: 0 };
  const lease = () => {
    const id = `s${++counts.leased}`;
    browsers.set(id, startChrome());
    return id;
  };
  const release = async (id) => {
    const chrome = browsers.get(id);
    browsers.delete(id);
    await (await chrome)?.stop();
  };
  const bridge = async (request, id, endsOnClose) => {
    const upstream = new WebSocket((await browsers.get(id)).url);
    await new Promise((resolve) => upstream.addEventListener("open", resolve));
    server.upgrade(request, { data: { upstream, onClose: () => endsOnClose && release(id) } });
  };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      const isAllowed =
        searchParams.get("token") === token || request.headers.get("authorization") === `Basic ${btoa(`me:${token}`)}`;
      if (!isAllowed) return new Response("Bad or missing authentication.", { status: 401 });
      const [, first, id] = pathname.split("/");
      if (id && request.method === "DELETE") return release(id).then(() => Response.json({ value: null }));
      if (id) return bridge(request, id, false);
      if (browsers.size >= capacity) {
        counts.busy++;
        if (first !== "session") return new Response("Too many requests", { status: 429 });
        const message = "Could not start a new session. New session request timed out";
        return Response.json({ value: { error: "session not created", message } }, { status: 500 });
      }
      const sessionId = lease();
      if (first !== "session") return bridge(request, sessionId, true);
      const capabilities = { browserName: "chrome", "se:cdp": `ws://localhost:1/session/${sessionId}/se/cdp` };
      return Response.json({ value: { sessionId, capabilities } });
    },
    websocket: {
      open(socket) {
        socket.data.upstream.onmessage = ({ data }) => socket.send(data);
        socket.data.upstream.onclose = () => socket.close();
      },
      message: (socket, data) => socket.data.upstream.send(data),
      close: (socket) => void socket.data.onClose(),
    },
  });
  const stop = () => Promise.all([...browsers.keys()].map(release)).then(() => void server.stop(true));
  return { host: `127.0.0.1:${server.port}`, browsers, counts, stop };
}
