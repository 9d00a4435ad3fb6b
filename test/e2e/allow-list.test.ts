import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { httpProxy, inEveryWorker, redirect, socksProxy, tripwire } from "../support/network.ts";
import { eventually, useOriel } from "../support/oriel.ts";

// Without these, WebRTC skips loopback, and announces itself to the local network.
const ORIEL_ARGS = "--allow-loopback-in-peer-connection --disable-features=WebRtcHideLocalIpsWithMdns";
const oriel = useOriel({ env: { ORIEL_ARGS, NO_PROXY: "127.0.0.1" } });
const { server } = oriel;
const ownHosts = `127.0.0.1:${server.port},localhost:${server.port}`;

/** Has a page reach for a host in every way that it can. */
async function reachOut({ host, udpHost }, ...flags) {
  const to = (path) => `http://${host}/${path}`;
  const frame = server.crossSite(server.page(`<img src="${to("in-frame")}">`));
  await oriel.open(
    `<link rel=preconnect href="${to("")}"><link rel=prefetch href="${to("prefetch")}">
    <script type=speculationrules>${JSON.stringify({ prefetch: [{ urls: [to("guess")] }], prerender: [{ urls: [to("ahead")] }] })}</script>
    <link rel=stylesheet href="${to("style")}"><script src="${to("script")}"></script><img src="${to("image")}">
    <img src="${server.page(redirect(to("redirected")))}"><iframe src="${to("frame")}"></iframe>
    <iframe src="${frame}"></iframe><iframe src="data:text/html,<img src='${to("data")}'>"></iframe>
    <a id=link href="${to("link")}" ping="${to("ping")}">Leave</a>
    <form method=post action="${to("form")}"><button id=send>Send</button></form>`,
    ...flags,
  );
  const socket = (path) => `new Promise((done) => { new WebSocket("ws://${host}/${path}").onclose = () => done(0); })`;
  await oriel.read(inEveryWorker(server, `Promise.all([fetch("${to("worker")}").catch(() => 0), ${socket("ws")}])`));
  await oriel.read(`(async () => {
    navigator.sendBeacon("${to("beacon")}");
    window.open("${to("popup")}");
    await Promise.allSettled([fetch("${to("fetch")}"), ${socket("socket")}]);
    const blank = document.body.appendChild(document.createElement("iframe")).contentWindow;
    for (const Connection of [window, blank, window.open()].map((each) => each.RTCPeerConnection).filter(Boolean)) {
      const connection = new Connection({ iceServers: [{ urls: "stun:${udpHost}" }] });
      connection.createDataChannel("out");
      await connection.setLocalDescription();
      (window.kept ??= []).push(connection);
    }
  })()`);
  return [await oriel("click", "#send"), await oriel("click", "#link")];
}

describe("--allowed-domains", () => {
  test("without it, each of these ways reaches the other server", async () => {
    using other = await tripwire();
    await reachOut(other);
    const paths = "style script image redirected frame in-frame worker ws beacon popup fetch socket form link ping";
    const expected = [...paths.split(" ").map((path) => `/${path} `), "udp"];
    await eventually(() => expected.every((text) => other.touches.some((touch) => touch.includes(text))));
    expect((await oriel.fails("get", "url", "--allowed-domains", ownHosts)).code).toBe("conflict");
    await oriel("close");
  });

  test("with it, the other server sees nothing, and the page stays", async () => {
    using other = await tripwire();
    const [form, link] = await reachOut(other, "--allowed-domains", ownHosts);
    expect(form).toContain(`blocked by --allowed-domains: going to http://${other.host}/form`);
    expect(link).toContain(`blocked by --allowed-domains: going to http://${other.host}/link`);
    expect(await oriel("get", "text", "#link")).toBe("Leave");
    expect(await oriel.read("window.kept")).toBeFalsy();

    writeFileSync(`${oriel.cwd}/private.html`, "<h1>Private</h1>");
    const forbidden = [`http://${other.host}/`, server.page(redirect(`http://${other.host}/`))];
    for (const address of [...forbidden, "./private.html", "data:text/html,hello", `view-source:http://${other.host}`])
      expect((await oriel.fails("open", address)).code).toBe("not_allowed");
    for (const address of forbidden) {
      expect((await oriel.fails("read", address)).code).toBe("not_allowed");
      expect((await oriel.fails("tab", "new", address)).code).toBe("not_allowed");
      expect((await oriel.fails("read", address, "--session", "none", "--allowed-domains", ownHosts)).code).toBe(
        "not_allowed",
      );
    }
    expect(other.touches).toEqual([]);
  });

  test("a later command cannot widen it", async () => {
    using other = await tripwire();
    const wider = [`http://${other.host}/`, "--allowed-domains", `${ownHosts},${other.host}`];
    for (const isRestarted of [false, true]) {
      if (isRestarted) await oriel("daemon", "stop");
      expect((await oriel.fails("read", ...wider)).code).toBe("not_allowed");
      expect((await oriel.fails("read", server.origin, "--proxy", other.host)).code).toBe("conflict");
      expect((await oriel.fails("open", ...wider)).code).toBe("conflict");
      expect((await oriel.fails("open", wider[0])).code).toBe("not_allowed");
      await oriel.read(`new Promise((done) => { new WebSocket("ws://${other.host}").onclose = () => done(0); })`);
    }
    expect((await oriel.fails("get", "cdp-url")).code).toBe("not_allowed");
    expect((await oriel.fails("open", `http://${other.host}/`, "--proxy-bypass", other.host)).code).toBe("conflict");
    await oriel("get", "url", "--allowed-domains", ownHosts.toUpperCase().split(",").reverse().join(", "));
    expect(other.touches).toEqual([]);
    await oriel("close");
  });

  test("it holds together with a proxy", async () => {
    using other = await tripwire();
    using proxy = await httpProxy("ann:secret");
    await reachOut(other, "--allowed-domains", ownHosts, "--proxy", `ann:secret@127.0.0.1:${proxy.port}`);
    expect(proxy.log.length).toBeGreaterThan(3);
    expect(proxy.log.filter((line) => line.includes(other.host))).toEqual([]);
    expect(other.touches).toEqual([]);
    await oriel("close");
  });

  test("what is not a host is refused", async () => {
    const { code, error } = await oriel.fails("get", "url", "--allowed-domains", "https://example.com/");
    expect([code, error]).toEqual(["usage", expect.stringContaining("no scheme or path")]);
  });
});

describe("--proxy", () => {
  const page = server.route("/proxied", "<h1>Proxied</h1>");

  test("takes pages, workers and read through it, with its password, but not the bypassed hosts", async () => {
    using proxy = await httpProxy("ann:p@ss/w%rd");
    const flags = ["--proxy", `http://ann:p%40ss%2Fw%rd@127.0.0.1:${proxy.port}`, "--proxy-bypass", "localhost"];
    expect(await oriel("open", page, ...flags)).toContain("# Proxied");
    await oriel.read(inEveryWorker(server, `(await fetch("/proxied?worker" + Math.random())).status`));
    expect(proxy.log.filter((line) => line.includes("?worker"))).toHaveLength(3);
    await oriel("read", `${page}?read`);
    expect(proxy.log).toContain(`GET ${page}?read`);
    await oriel("open", server.crossSite(page));
    await oriel("read", server.crossSite(page));
    expect(proxy.log.filter((line) => line.includes("localhost"))).toEqual([]);
    expect(server.log.filter(({ headers }) => headers["proxy-authorization"] || headers.authorization)).toEqual([]);
    await oriel("close");
  });

  test("a wrong password ends in the proxy's refusal", async () => {
    using proxy = await httpProxy("ann:right");
    const { stdout, stderr } = await oriel.run(["open", page, "--proxy", `ann:mistaken@127.0.0.1:${proxy.port}`]);
    expect(stdout + stderr).toMatch(/proxied 407|Check --proxy/);
    expect(stdout + stderr).not.toContain("mistaken");
    await oriel("close");
  });

  test("SOCKS 5 with a password, which also resolves the names", async () => {
    using proxy = await socksProxy("ann:secret");
    const named = server.crossSite(page);
    expect(await oriel("open", named, "--proxy", `socks5://ann:secret@127.0.0.1:${proxy.port}`)).toContain("# Proxied");
    expect(proxy.log).toContain("localhost");
    proxy.log.length = 0;
    expect(await oriel("read", named)).toBe("# Proxied");
    expect(proxy.log).toContain("localhost");
    await oriel("close");
  });
});
