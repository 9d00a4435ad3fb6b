import type { SessionFlags } from "../../dispatch/globals.ts";
import { Domains } from "../../protocol/domains.ts";
import { OrielError } from "../../protocol/errors.ts";
import { type Feature, stateFor } from "../feature.ts";
import type { Session } from "../session.ts";
import { allowedBy } from "./fence.ts";
import { type Interceptor, intercept, type Login } from "./interception.ts";

/** The proxy that a session's connections go to, and the hosts that go round it. */
export interface Way {
  server: string;
  direct?: Domains;
  login?: Login;
}

const SCHEMES = ["http:", "https:", "socks4:", "socks5:"];
/** Without this rule, Chrome goes round any proxy to reach loopback. */
const LOOPBACK_TOO = "<-loopback>";

function parseProxy(written: string): URL {
  const url = URL.parse((written.includes("://") ? written : `http://${written}`).replace(/^socks(5h)?:/i, "socks5:"));
  if (url?.hostname && SCHEMES.includes(url.protocol) && url.pathname.length <= 1 && !url.search && !url.hash)
    return url;
  // It is not echoed, as it may hold a password.
  throw new OrielError(
    "usage",
    "--proxy takes [http|https|socks4|socks5://][USER:PASSWORD@]HOST:PORT. In a password, write / ? # as %2F %3F %23.",
  );
}

/** Lenient, as a password may hold a bare percent sign. */
function percentDecode(text: string): string {
  return new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";
}

function loginOf({ username, password }: URL): Login | undefined {
  return username || password ? { username: percentDecode(username), password: percentDecode(password) } : undefined;
}

/** `speaksSocks` is Chrome's case, but even Chrome cannot give a SOCKS proxy a password. */
export async function wayOut(flags: SessionFlags, speaksSocks = true): Promise<Way | undefined> {
  const allowed = allowedBy(flags);
  const bypass = new Domains(flags.proxyBypass ?? [], "--proxy-bypass");
  if (!flags.proxy) {
    // With no pass the gate refuses everything, so only the allowed hosts, which go round it, can be reached.
    return allowed && { server: await (await import("./gate.ts")).gateAddress(), direct: allowed };
  }
  const url = parseProxy(flags.proxy);
  const login = loginOf(url);
  const server = `${url.protocol}//${url.host}`;
  if (!allowed && (url.protocol.startsWith("http") || (speaksSocks && !login)))
    return { server, direct: bypass, login };

  const { gateAddress, issuePass } = await import("./gate.ts");
  // Chrome leaves names for a SOCKS 5 proxy to resolve, and so must the gate.
  const upstream = withLogin(server.replace(/^socks5:/, "socks5h:"), login);
  return { server: await gateAddress(), login: issuePass({ upstream, bypass, allowed }) };
}

export function withLogin(server: string, login: Login | undefined): string {
  const prefix = login ? `${encodeURIComponent(login.username)}:${encodeURIComponent(login.password)}@` : "";
  return server.replace("://", () => `://${prefix}`);
}

const wayOf = stateFor((_: Session): { login?: Login } => ({}));

const interceptor: Interceptor = {
  patterns: () => ["*"],
  onChallenge: ({ source }, { session }) => (source === "Proxy" ? wayOf(session).login : undefined),
};

export const proxy: Feature = {
  async contextOptions(flags) {
    const way = await wayOut(flags);
    const direct = way?.direct?.forChrome() ?? [];
    return way && { proxyServer: way.server, proxyBypassList: [LOOPBACK_TOO, ...direct].join(",") };
  },

  async sessionStarted(session) {
    if (!session.flags.proxy) return;
    wayOf(session).login = (await wayOut(session.flags))?.login;
    if (wayOf(session).login) await intercept(session, interceptor);
  },

  flagsChanged(session, changed) {
    if (changed.proxy === undefined && changed.proxyBypass === undefined) return undefined;
    throw new OrielError(
      "conflict",
      `session ${session.name} is running with another ${changed.proxy ? "--proxy" : "--proxy-bypass"}. Leave the flag out, \`oriel close\` the session first, or name a new one with --session.`,
    );
  },
};
