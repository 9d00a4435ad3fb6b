import { afterAll, describe, expect, test } from "bun:test";
import { eventually, useOriel } from "../support/oriel.ts";
import { workInSessions } from "../support/state.ts";

describe("an idle tab", () => {
  const oriel = useOriel({
    env: { ORIEL_FREEZE_TIMEOUT: "400", ORIEL_ARGS: "--host-resolver-rules=MAP app.test 127.0.0.1" },
  });
  const { server } = oriel;
  const sockets = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request, self) => void self.upgrade(request),
    websocket: { message() {} },
  });
  afterAll(() => sockets.stop(true));
  server.route("/never", () => new Promise(() => {}));

  const page = (name, script = "") =>
    server.page(`<input><p></p><script>${script}
      document.addEventListener("freeze", () => navigator.sendBeacon("/froze-${name}-" + document.querySelector("input").value));
      document.addEventListener("resume", async () => { document.querySelector("p").textContent = await (await fetch("/news")).text(); });
    </script>`);
  const away = (url) => url.replace("127.0.0.1", "app.test");
  server.route("/news", () => Bun.sleep(100).then(() => new Response("Fresh news")));

  test("is frozen, unless it is on loopback or connected, and wakes whole", async () => {
    await oriel("open", page("local"), "--tab", "local");
    await oriel("open", away(page("socket", `new WebSocket("ws://app.test:${sockets.port}");`)), "--tab", "socket");
    await oriel("open", away(page("request", 'fetch("/never");')), "--tab", "request", "--settle", "0");
    await oriel("open", away(page("plain")));
    await oriel("fill", "input", "typed");
    await eventually(() => server.hits("/froze-plain-typed").length > 0);

    expect(await oriel("snapshot")).toMatch(/"typed"[\s\S]*Fresh news/);
    const running =
      "new Promise((resolve) => setTimeout(() => requestAnimationFrame(() => resolve(document.visibilityState)), 900))";
    expect(await oriel.read(running)).toBe("visible");
    expect(server.log.filter(({ path }) => /^\/froze-(?!plain)/.test(path))).toEqual([]);
  });
});

describe("many sessions", () => {
  const oriel = useOriel();

  test("work at once, each with its own cookies", () => workInSessions(oriel, 10));
});
