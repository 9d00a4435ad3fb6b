import type { Protocol } from "puppeteer-core";
import { ignore } from "../../protocol/errors.ts";
import type { Cookie } from "../../protocol/storage.ts";
import type { Session } from "../session.ts";
import { trailOf } from "./trail.ts";

export function goesToHost({ domain }: Cookie, host: string): boolean {
  return domain.startsWith(".") ? `.${host}`.endsWith(domain) : host === domain;
}

/** Two cookies with the same identity replace each other. */
export function identityOf({ name, domain, path, partitionKey = "" }: Cookie): string {
  // An address has no subdomains, and a name of one word may not speak for them, so Chrome drops the dot.
  return JSON.stringify([name, domain.toLowerCase().replace(/^\.(?=[\d.]+$|\[|[^.]+$)/, ""), path, partitionKey]);
}

/** In a person's own browser, only those of the sites that the session has been to. */
export async function readCookies(session: Session): Promise<Cookie[]> {
  const cookies = await readJar(session);
  const hosts = session.isGuest ? [...trailOf(session).hosts] : undefined;
  return hosts ? cookies.filter((cookie) => hosts.some((host) => goesToHost(cookie, host))) : cookies;
}

async function readJar({ browser, contextId }: Session): Promise<Cookie[]> {
  const { cookies } = await browser.connection.send("Storage.getCookies", { browserContextId: contextId });
  return cookies.flatMap((cookie) => (cookie.partitionKeyOpaque ? [] : fromChrome(cookie)));
}

export function hasExpired({ expires }: Cookie): boolean {
  return expires >= 0 && expires * 1000 <= Date.now();
}

/** Returns those that the browser did not take. */
export async function writeCookies(session: Session, cookies: Cookie[]): Promise<Cookie[]> {
  if (cookies.length === 0) return [];
  const send = (some: Cookie[]): Promise<unknown> =>
    session.browser.connection.send("Storage.setCookies", {
      cookies: some.map(toChrome),
      browserContextId: session.contextId,
    });
  // One bad cookie fails the whole call, and others are dropped without a word.
  await send(cookies).catch(() => Promise.all(cookies.map((cookie) => send([cookie]).catch(ignore))));
  for (const { domain } of cookies) trailOf(session).hosts.add(domain.replace(/^\./, ""));
  const stored = new Map((await readJar(session)).map((cookie) => [identityOf(cookie), cookie.value]));
  const wanted = new Map(cookies.map((cookie) => [identityOf(cookie), cookie]));
  return [...wanted].flatMap(([identity, cookie]) =>
    stored.get(identity) === (hasExpired(cookie) ? undefined : cookie.value) ? [] : cookie,
  );
}

/** Returns how many there were. */
export async function clearCookies(session: Session): Promise<number> {
  const cookies = await readCookies(session);
  if (session.isGuest)
    await writeCookies(
      session,
      cookies.map((cookie) => ({ ...cookie, expires: 1 })),
    );
  else await session.browser.connection.send("Storage.clearCookies", { browserContextId: session.contextId });
  return cookies.length;
}

function fromChrome(cookie: Protocol.Network.Cookie): Cookie {
  const { name, value, domain, path, expires, httpOnly, secure, sameSite = "Lax", partitionKey } = cookie;
  const partition = partitionKey && {
    partitionKey: partitionKey.topLevelSite,
    _crHasCrossSiteAncestor: partitionKey.hasCrossSiteAncestor,
  };
  return { name, value, domain, path, expires, httpOnly, secure, sameSite, ...partition };
}

function toChrome({
  expires,
  partitionKey,
  _crHasCrossSiteAncestor = true,
  ...cookie
}: Cookie): Protocol.Network.CookieParam {
  return {
    ...cookie,
    expires: expires < 0 ? undefined : Math.max(expires, 1),
    partitionKey: partitionKey
      ? { topLevelSite: partitionKey, hasCrossSiteAncestor: _crHasCrossSiteAncestor }
      : undefined,
  };
}
