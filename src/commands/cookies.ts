import { z } from "zod";
import { toAddress } from "../browser/address.ts";
import { originOf } from "../browser/network/origins.ts";
import { clearCookies, goesToHost, hasExpired, readCookies, writeCookies } from "../browser/state/cookies.ts";
import { describeCookies } from "../browser/state/transfer.ts";
import { defineCommand, type SessionContext } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Cookie } from "../protocol/storage.ts";
import { count, oneLine } from "../protocol/wording.ts";
import type { FoundCookie } from "../store/cookie-file.ts";
import { readText } from "../store/text.ts";

const MOST_FILE_MIB = 4;

function cookieLine({ name, value, domain, path, expires, httpOnly, secure, sameSite, partitionKey }: Cookie): string {
  const attributes = [
    domain + path,
    expires >= 0 && `until ${new Date(expires * 1000).toISOString().slice(0, 16)}Z`,
    httpOnly && "HttpOnly",
    secure && "Secure",
    sameSite !== "Lax" && `SameSite=${sameSite}`,
    partitionKey && `partitioned under ${partitionKey}`,
  ];
  return oneLine(`${name}=${value}; ${attributes.filter(Boolean).join(", ")}`);
}

const get = defineCommand({
  name: "cookies get",
  aliases: ["cookies"],
  summary: "List the session's cookies, with their real values",
  examples: ["cookies", "cookies get --url example.com"],
  input: z.object({ url: flag(z.string().min(1).optional(), "Only those for this address's host") }),
  effect: "reads",
  scope: "session",
  unmasked: true,
  async run({ url }, { session, caller }) {
    const host = url && new URL(toAddress(url, caller.cwd)).hostname;
    const cookies = (await readCookies(session)).filter((cookie) => host === undefined || goesToHost(cookie, host));
    return { cookies: cookies.sort((a, b) => a.domain.localeCompare(b.domain) || a.name.localeCompare(b.name)) };
  },
  text: ({ cookies }) => cookies.map(cookieLine).join("\n") || "no cookies",
});

const setInput = z.object({
  name: positional(z.string().optional(), "The cookie's name"),
  value: positional(z.string().optional(), "Its value", { text: true, secret: true }),
  curl: flag(z.string().min(1).optional(), "Read cookies from a curl command, JSON, a cookies.txt or a Cookie header", {
    path: "read",
    hint: "FILE",
  }),
  url: flag(z.string().min(1).optional(), "The address that it is for. Default: the tab's"),
  domain: flag(z.string().min(1).optional(), "The host that it is for; with a dot in front, its subdomains too", {
    hint: "HOST",
  }),
  path: flag(z.string().startsWith("/").optional(), "Default: /"),
  httpOnly: toggle("Hide it from scripts", { aliases: ["httpOnly"] }),
  secure: toggle("Send it over HTTPS only"),
  sameSite: flag(
    z
      .string()
      .regex(/^(?:strict|lax|none)$/i, "must be Strict, Lax or None")
      .optional(),
    "Default: Lax",
    { hint: "Strict|Lax|None", aliases: ["sameSite"] },
  ),
  expires: flag(
    z.number().min(-1).max(1e11, "is in seconds, not milliseconds").optional(),
    "Seconds since 1970. Default: with the session",
    { hint: "SECONDS" },
  ),
});
type SetInput = z.output<typeof setInput>;

async function cookiesIn({ name, value, curl }: SetInput): Promise<FoundCookie[]> {
  if (curl && name === undefined)
    return (await import("../store/cookie-file.ts")).parseCookies(readText(curl, MOST_FILE_MIB), curl);
  if (!curl && name !== undefined && value !== undefined) return [{ name, value }];
  throw new OrielError("usage", "give a NAME and a VALUE, or --curl FILE.");
}

/** What the file says of a cookie stands. The flags, and then the tab, supply the rest. */
function complete(
  { url: ownUrl, ...found }: FoundCookie,
  input: SetInput,
  { session, globals, caller }: SessionContext,
): Cookie {
  const tab = globals.tab === undefined ? session.tabs.active(true) : session.tabs.find(globals.tab);
  const isPlaced = found.domain ?? input.domain;
  const url = input.url ? toAddress(input.url, caller.cwd) : (ownUrl ?? (isPlaced ? undefined : tab?.url));
  const origin = URL.parse(originOf(url ?? "") ?? "");
  const domain = isPlaced?.replace(/^\w+:\/\/|(?::\d+)?(?:\/.*)?$/g, "") ?? origin?.hostname;
  if (!domain) throw new OrielError("usage", "no site is open for the cookie to belong to. Add --url or --domain.");
  const written = input.sameSite?.toLowerCase();
  const sameSite = found.sameSite ?? (written === "none" ? "None" : written === "strict" ? "Strict" : "Lax");
  const needsSecure = sameSite === "None" || /^__(?:Secure|Host)-/i.test(found.name);
  return {
    name: found.name,
    value: found.value,
    // Such a cookie is for one host by definition.
    domain: /^__Host-/i.test(found.name) ? domain.replace(/^\./, "") : domain,
    path: found.path || input.path || "/",
    expires: found.expires ?? input.expires ?? -1,
    httpOnly: found.httpOnly ?? input.httpOnly ?? false,
    secure: needsSecure || (found.secure ?? input.secure ?? origin?.protocol === "https:"),
    sameSite,
    partitionKey: found.partitionKey,
  };
}

const set = defineCommand({
  name: "cookies set",
  summary: "Set a cookie, or those in a file",
  details: 'The file may hold a browser\'s "Copy as cURL", for bash or cmd. Values are not printed.',
  examples: [
    "cookies set theme dark",
    "cookies set sid abc --domain .example.com --http-only",
    "cookies set --curl login.txt",
  ],
  input: setInput,
  effect: "acts",
  scope: "session",
  async run(input, context) {
    const all = (await cookiesIn(input)).map((found) => complete(found, input, context));
    // In a file an old cookie is litter, and on the command line it asks for a deletion.
    const cookies = input.curl ? all.filter((cookie) => !hasExpired(cookie)) : all;
    const refused = await writeCookies(context.session, cookies);
    const taken = [...new Set(cookies).difference(new Set(refused))];
    const data = {
      cookies: taken.map(({ name, domain, path }) => ({ name, domain, path })),
      expired: all.filter(hasExpired).length,
    };
    if (cookies.length === 0)
      throw new OrielError("storage_refused", `every cookie in ${input.curl} has expired. Log in and copy them again.`);
    if (refused.length === 0) return data;
    throw new OrielError(
      "storage_refused",
      `the browser refused ${describeCookies(refused)}${taken.length > 0 ? `, and took ${taken.length}` : ""}. A cookie has at most 4,096 bytes, no ";" or control character, and a host as its domain.`,
      data,
    );
  },
  text({ cookies, expired }, { curl }) {
    const domains = [...new Set(cookies.map(({ domain }) => domain))];
    const where = domains.length > 5 ? count(domains.length, "domain") : domains.join(", ");
    if (!curl)
      return `${expired > 0 ? "--expires is past, so deleted" : "set"} cookie ${cookies[0]?.name} for ${where}`;
    return `set ${count(cookies.length, "cookie")} for ${where}${expired > 0 ? `; ${expired} more had expired` : ""}`;
  },
});

const clear = defineCommand({
  name: "cookies clear",
  summary: "Delete the session's cookies",
  details: "In an attached browser, only those of the sites that the session has been to.",
  examples: ["cookies clear"],
  input: z.object({}),
  effect: "acts",
  scope: "session",
  run: async (_, { session }) => ({ cleared: await clearCookies(session) }),
  text: ({ cleared }) => `cleared ${count(cleared, "cookie")}`,
});

export const cookieCommands = [get, set, clear];
