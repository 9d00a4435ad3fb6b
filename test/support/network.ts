import { connect, createServer } from "node:net";

async function listen(onSocket) {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => socket.destroy()));
    onSocket(socket);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const stop = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  return { port: server.address().port, stop, [Symbol.dispose]: stop };
}

/** A loopback port that notes every connection, even one that sends nothing, and a UDP port that notes every packet. */
export async function tripwire() {
  const touches = [];
  const tcp = await listen((socket) => {
    const index = touches.push("connection") - 1;
    socket.once("data", (data) => {
      touches[index] = data.toString().split("\r\n")[0];
      socket.end("HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n");
    });
  });
  const udp = await Bun.udpSocket({ hostname: "127.0.0.1", socket: { data: () => void touches.push("udp") } });
  return {
    touches,
    host: `127.0.0.1:${tcp.port}`,
    udpHost: `127.0.0.1:${udp.port}`,
    [Symbol.dispose]() {
      tcp.stop();
      udp.close();
    },
  };
}

/** Whatever host is asked for, a test's proxy connects only to loopback. */
function relay(socket, port, first) {
  const onward = connect(port, "127.0.0.1").on("error", () => socket.destroy());
  if (first) onward.write(first);
  socket.pipe(onward).pipe(socket);
}

/** An HTTP proxy that wants this password, and logs each request line that has it. */
export async function httpProxy(login) {
  const log = [];
  const server = await listen((socket) =>
    socket.once("data", (data) => {
      const text = data.toString("latin1");
      const [method, target] = text.split(" ");
      if (!text.includes(`Basic ${Buffer.from(login).toBase64()}`)) {
        const challenge = 'Proxy-Authenticate: Basic realm="test"\r\nContent-Length: 2\r\nConnection: close';
        socket.end(`HTTP/1.1 407 Proxy Authentication Required\r\n${challenge}\r\n\r\nno`);
        return;
      }
      log.push(`${method} ${target}`);
      if (method === "CONNECT") {
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        relay(socket, Number(target.split(":").at(-1)));
        return;
      }
      const { port, pathname, search } = new URL(target);
      const forwarded = text
        .replace(target, pathname + search)
        .replace(/^(?:proxy-[\w-]+|connection):.*\r\n/gim, "")
        .replace("\r\n", "\r\nConnection: close\r\n");
      relay(socket, Number(port), Buffer.from(forwarded, "latin1"));
    }),
  );
  return { ...server, log };
}

/** A SOCKS 5 proxy (RFC 1928) that wants this password (RFC 1929), and logs each host name. */
export async function socksProxy(login) {
  const log = [];
  const server = await listen(async (socket) => {
    const next = () => new Promise((resolve) => socket.once("data", resolve));
    await next();
    socket.write(Buffer.from([5, 2]));
    const given = await next();
    const isRight = `${given.subarray(2, 2 + given[1])}:${given.subarray(3 + given[1])}` === login;
    socket.write(Buffer.from([1, isRight ? 0 : 1]));
    if (!isRight) return socket.end();
    const request = await next();
    log.push(request.subarray(5, -2).toString());
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    relay(socket, request.readUInt16BE(request.length - 2));
  });
  return { ...server, log };
}

/** An HTTPS server whose certificate nobody trusts. */
export function untrustedServer(fetch) {
  const subject = ["-subj", "/CN=localhost", "-days", "2", "-keyout", "-", "-out", "-"];
  const pem = Bun.spawnSync(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject]).stdout.toString();
  const split = pem.indexOf("-----BEGIN CERTIFICATE");
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { key: pem.slice(0, split), cert: pem.slice(split) },
    fetch,
  });
}

export const script = (source) => () => new Response(source, { headers: { "content-type": "text/javascript" } });
export const redirect = (location) => () => new Response(null, { status: 302, headers: { location } });

/**
 * An expression that has a dedicated, a shared and a service worker each run `work`, and gives their three results.
 * After it, `askWorkers()` in the page has the same workers run it again.
 */
export function inEveryWorker(server, work) {
  const answerTo = (port) =>
    `(async () => ${work})().catch(() => "failed").then((value) => ${port}.postMessage(value))`;
  const dedicated = server.page(script(`onmessage = () => ${answerTo("self")}`));
  const shared = server.page(
    script(`onconnect = ({ ports: [port] }) => { port.onmessage = () => ${answerTo("port")} }`),
  );
  const service = server.page(script(`onmessage = ({ source }) => ${answerTo("source")}`));
  return `(async () => {
    const ports = [new Worker("${dedicated}"), new SharedWorker("${shared}").port];
    const { installing, waiting, active } = await navigator.serviceWorker.register("${service}", { scope: "${service}/" });
    const ask = (to, from = to) => new Promise((resolve) => { from.onmessage = ({ data }) => resolve(data); to.postMessage(""); });
    window.askWorkers = () => Promise.all([...ports.map((port) => ask(port)), ask(installing ?? waiting ?? active, navigator.serviceWorker)]);
    return askWorkers();
  })()`;
}

export const textOf = (path, options = "{}") => `fetch("${path}", ${options}).then((r) => r.text(), () => "failed")`;

/** A shared worker is sure to take later settings only if the session had some when it started. */
export const holdWorkers = (oriel) => oriel("network", "route", "/unused", "--abort");
