import type { Stage } from "../../dispatch/pipeline.ts";
import { basicAuthorization } from "../../protocol/basic-auth.ts";
import { OrielError } from "../../protocol/errors.ts";
import { quote } from "../../protocol/wording.ts";
import { toAddress } from "../address.ts";
import { stateFor } from "../feature.ts";
import type { Session } from "../session.ts";
import { type Interceptor, intercept, type Login } from "./interception.ts";
import { isCredentialName } from "./masking.ts";
import { matchesOrigin, originOf, pausePatternFor } from "./origins.ts";
import { type NetworkSettings, settingsOf } from "./settings.ts";

// Headers and HTTP passwords. Each hop of a request is judged by its own origin, so none follows a redirect away.

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~]*$/;
/** Chrome refuses these, or overwrites them. */
const CHROME_SETS =
  /^(?:host|content-length|connection|keep-alive|te|trailer|transfer-encoding|upgrade|cookie2?|set-cookie|proxy-.*)$/i;
const MOST_HEADER_CHARACTERS = 64_000;

export function checkHeaders(headers: Record<string, string>): void {
  if (JSON.stringify(headers).length > MOST_HEADER_CHARACTERS)
    throw new OrielError("too_large", `the headers have more than ${MOST_HEADER_CHARACTERS} characters.`);
  for (const [name, value] of Object.entries(headers)) {
    const refuse = (why: string): never => {
      throw new OrielError("usage", `header ${quote(name, 80)} ${why}. No header was set.`);
    };
    if (!HEADER_NAME.test(name)) refuse("has a name that HTTP does not allow");
    if (!HEADER_VALUE.test(value)) refuse("must be one line of ASCII");
    if (/^cookie$/i.test(name)) refuse("comes from the browser's cookies: use `oriel cookies set`");
    if (CHROME_SETS.test(name)) refuse("is the browser's own to set");
  }
}

export function headersFor({ headers }: NetworkSettings, address: string): Record<string, string> {
  return Object.assign(
    {},
    ...headers.filter(({ origin }) => matchesOrigin(origin, address)).map((rule) => rule.headers),
  );
}

export function loginFor({ logins }: NetworkSettings, address: string): Login | undefined {
  return logins.findLast(({ origin }) => matchesOrigin(origin, address))?.login;
}

/** The login that Chrome now remembers for each origin, and will send again without asking. */
const rememberedIn = stateFor((_: Session) => new Map<string | undefined, Login>());

const extraHeaders: Interceptor = {
  patterns: ({ session }) => settingsOf(session).headers.map(({ origin }) => pausePatternFor(origin)),
  onRequest({ request }, { session }) {
    const headers = headersFor(settingsOf(session), request.url);
    return Object.keys(headers).length > 0 ? { headers } : undefined;
  },
};

const passwords: Interceptor = {
  patterns: ({ session }) => settingsOf(session).logins.map(({ origin }) => pausePatternFor(origin)),
  onRequest({ request }, { session }) {
    const login = loginFor(settingsOf(session), request.url);
    const remembered = rememberedIn(session).get(originOf(request.url));
    // Otherwise a change of user would have no effect.
    const isStale = login && remembered && !Bun.deepEquals(login, remembered);
    return isStale ? { headers: { Authorization: basicAuthorization(login) } } : undefined;
  },
  onChallenge({ source, origin, scheme }, { session }) {
    const login = source === "Server" ? loginFor(settingsOf(session), origin) : undefined;
    if (login && scheme === "basic") rememberedIn(session).set(originOf(origin), login);
    return login;
  },
};

/** Puts the session's headers and passwords into force, and among its secrets. */
export async function applyHeaders(session: Session): Promise<void> {
  const { headers, logins } = settingsOf(session);
  const values = headers.flatMap((rule) => Object.entries(rule.headers)).filter(([name]) => isCredentialName(name));
  for (const value of [...values.map(([, each]) => each), ...logins.map(({ login }) => basicAuthorization(login))])
    session.secrets.add(value.replace(/^\w+ +/, ""));
  await Promise.all([intercept(session, extraHeaders), intercept(session, passwords)]);
}

/** Replaces the headers for an origin. With none, it clears them. */
export async function setHeaders(session: Session, origin: string, headers: Record<string, string>): Promise<void> {
  checkHeaders(headers);
  const settings = settingsOf(session);
  settings.headers = settings.headers.filter((rule) => rule.origin !== origin);
  if (Object.keys(headers).length > 0) settings.headers.push({ origin, headers });
  await applyHeaders(session);
}

export async function setLogin(session: Session, origin: string, login: Login): Promise<void> {
  const settings = settingsOf(session);
  settings.logins = [...settings.logins.filter((rule) => rule.origin !== origin), { origin, login }];
  await applyHeaders(session);
}

/** `--headers` is for the origin that the command opens. Never for the tab's: a link may have led anywhere since. */
export const withHeaders: Stage = async ({ session, command, input, globals, given, caller, notes }, next) => {
  if (!session || !globals.headers) return next();
  const opens = command.timeout === "load" && command.effect === "acts" && typeof input.url === "string";
  const origin = opens && originOf(toAddress(String(input.url), caller.cwd));
  if (origin) await setHeaders(session, origin, globals.headers);
  else if (given.headers && !settingsOf(session).headers.some(({ headers }) => Bun.deepEquals(headers, given.headers)))
    notes.push(
      "--headers was not used, as this command opens no site. `oriel set headers JSON` sets them for the tab's",
    );
  return next();
};
