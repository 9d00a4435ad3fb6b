import viewerScript from "page-script:viewer";
import { Hono } from "hono";
import { setWindowPort } from "../browser/network/window-guard.ts";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { Link } from "./link.ts";
import promptStyle from "./viewer/prompts.css" with { type: "text" };
import viewerStyle from "./viewer/style.css" with { type: "text" };

/** What a token, and then a secret, leads to. */
export interface Destination {
  connect(link: Link): void;
}

interface SocketData {
  destination: Destination;
  link?: Link;
}

type Gated = { Bindings: Bun.Server<SocketData>; Variables: { destination: Destination } };

/** Any port, as an SSH forward may use another. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/;
/** Holds the 100 MiB of files that a viewer may send, as base64. */
const LARGEST_MESSAGE = 140 * 2 ** 20;

const tokens = new Map<string, Destination>();
const secrets = new Map<string, Destination>();
const links = new Set<Link>();
const destinations = new Set<Destination>();
let server: Bun.Server<SocketData> | undefined;

const app = new Hono<Gated>();

// The one gate. The page takes a token and the socket a secret, and each works once.
app.use(async (context, next) => {
  const { req } = context;
  const host = req.header("host") ?? "";
  const origin = req.header("origin");
  const isSocket = req.path === "/socket";
  if (!LOOPBACK_HOST.test(host)) return context.text("Refused: the Host is not loopback.", 403);
  if (origin === undefined ? isSocket : origin !== `http://${host}`)
    return context.text("Refused: the Origin is not this window's.", 403);
  // A browser that guesses ahead must not use up the token.
  if (req.method !== "GET" || req.header("sec-purpose")) return context.text("Refused: open it in a browser.", 403);

  const passes = isSocket ? secrets : tokens;
  const pass = (isSocket ? req.header("sec-websocket-protocol") : req.query("token")) ?? "";
  const destination = passes.get(pass);
  // A new window stands on such an address for a moment, and should not flash words.
  if (!destination && req.query("window")) return context.html("<meta name=color-scheme content='light dark'>", 403);
  if (!destination) return context.text("Refused: an address works once. `oriel show` gives a new one.", 403);
  passes.delete(pass);
  context.set("destination", destination);
  return next();
});

app.get("/oriel", (context) => {
  const nonce = randomWord();
  const secret = issue(secrets, context.get("destination"));
  const page = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Oriel</title><link rel="icon" href="data:,"><style nonce="${nonce}">${viewerStyle}${promptStyle}</style><body><script nonce="${nonce}">${viewerScript}.start("${secret}")</script>`;
  return context.html(page, 200, {
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "content-security-policy": `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; img-src data:; connect-src ws://${context.req.header("host")} 'self'; frame-ancestors 'none'`,
  });
});

app.get("/socket", (context) =>
  context.env.upgrade(context.req.raw, { data: { destination: context.get("destination") } })
    ? context.body(null)
    : context.text("This is a WebSocket.", 426),
);

function randomWord(): string {
  return crypto.getRandomValues(new Uint8Array(24)).toHex();
}

function issue(passes: Map<string, Destination>, destination: Destination): string {
  const pass = randomWord();
  passes.set(pass, destination);
  return pass;
}

/** A one-time address that leads to the destination. It starts the server if need be. */
export function addressFor(destination: Destination, port = 0): string {
  server ??= listen(port);
  setWindowPort(server.port);
  destinations.add(destination);
  return `http://127.0.0.1:${server.port}/oriel?token=${issue(tokens, destination)}`;
}

/** Ends every address that leads to the destination. */
export function withdraw(destination: Destination): void {
  destinations.delete(destination);
  for (const passes of [tokens, secrets]) {
    for (const [pass, each] of passes) if (each === destination) passes.delete(pass);
  }
  stopIfUnused();
}

function stopIfUnused(): void {
  if (destinations.size > 0 || links.size > 0) return;
  void server?.stop(true);
  server = undefined;
  setWindowPort(undefined);
}

function listen(port: number): Bun.Server<SocketData> {
  try {
    return Bun.serve<SocketData>({
      hostname: "127.0.0.1",
      port,
      development: false,
      fetch: app.fetch,
      websocket: {
        maxPayloadLength: LARGEST_MESSAGE,
        open(socket) {
          socket.data.link = new Link(socket);
          links.add(socket.data.link);
          socket.data.destination.connect(socket.data.link);
        },
        message: ({ data }, text) => data.link?.receive(String(text)),
        close({ data: { link } }) {
          if (!link) return;
          links.delete(link);
          link.owner?.disconnected(link);
          stopIfUnused();
        },
      },
    });
  } catch (error) {
    throw new OrielError(
      "conflict",
      `the window's server cannot listen on port ${port} (${messageOf(error)}). Change or unset ORIEL_WINDOW_PORT.`,
    );
  }
}
