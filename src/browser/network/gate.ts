import type { AddressInfo } from "node:net";
import { RequestError, Server } from "proxy-chain";
import type { Domains } from "../../protocol/domains.ts";
import type { Login } from "./interception.ts";

// A proxy on loopback, for what Chrome's own proxy settings cannot say. It starts with the first session that needs
// it, and lets nothing through without a pass.

/** Where the holder of a pass may go, and through which proxy. */
export interface Passage {
  upstream: string;
  bypass: Domains;
  allowed?: Domains;
}

// proxy-chain knows its own errors by their class's name, which the build shortens.
Object.defineProperty(RequestError, "name", { value: "RequestError" });

const passes = new Map<string, Passage>();
const passFor = new Map<string, string>();
let listening: Promise<string> | undefined;

export function gateAddress(): Promise<string> {
  listening ??= listen();
  return listening;
}

/** Equal passages share a pass, so that sessions that come and go do not add up. */
export function issuePass(passage: Passage): Login {
  const key = [passage.upstream, passage.bypass, passage.allowed ?? "*"].join("\n");
  const password = passFor.get(key) ?? crypto.randomUUID();
  passFor.set(key, password);
  passes.set(password, passage);
  return { username: "oriel", password };
}

async function listen(): Promise<string> {
  const gate = new Server({
    host: "127.0.0.1",
    port: 0,
    prepareRequestFunction({ password, hostname, port }) {
      const passage = passes.get(password);
      if (!passage) return { requestAuthentication: true };
      const host = hostname.includes(":") && !hostname.startsWith("[") ? `[${hostname}]` : hostname;
      if (passage.allowed?.hasHost(host, port) === false) throw new RequestError("Outside --allowed-domains", 403);
      return { upstreamProxyUrl: passage.bypass.hasHost(host, port) ? null : passage.upstream };
    },
  });
  await gate.listen();
  return `http://127.0.0.1:${(gate.server.address() as AddressInfo).port}`;
}
