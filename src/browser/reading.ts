import renderedSource from "page-script:rendered";
import type { DaemonContext } from "../dispatch/command.ts";
import { basicAuthorization } from "../protocol/basic-auth.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Access } from "../reader/fetch.ts";
import { toMarkdown } from "../reader/html.ts";
import type { Reading } from "../reader/sources.ts";
import { find } from "./find.ts";
import { allowedBy } from "./network/fence.ts";
import { checkHeaders, headersFor, loginFor } from "./network/headers.ts";
import { originOf } from "./network/origins.ts";
import { wayOut, withLogin } from "./network/proxy.ts";
import { noSettings, SETTINGS_KEY, settingsOf } from "./network/settings.ts";
import type { Page } from "./page.ts";
import { core, pageScript } from "./scripts.ts";
import type { Session } from "./session.ts";

// What `read` takes from a session: its live tab, or the terms on which it may use the network.

const script = pageScript<typeof import("../injected/rendered.ts")>("rendered", renderedSource);

/** The tab's document or one element of it, as Markdown or, with `raw`, as HTML. */
export function readTab(page: Page, target: string | undefined, raw: boolean): Promise<Reading> {
  return page.read(async () => {
    const written = target ?? (raw ? "xpath=/*" : undefined);
    const element = written === undefined ? undefined : await find(page, written);
    const frame = element?.frame ?? page.frame;
    const status = frame.parent ? null : (page.tab.loading.status ?? null);
    const reading = { finalUrl: frame.url, status, source: "tab", truncated: false } as const;
    if (element && raw) {
      const content = await page.call(core, "htmlOf", element, page.options.reveal === true);
      return { ...reading, contentType: "text/html", content };
    }
    const { html, text, contentType } = await page.callIn(frame, script, "rendered", element);
    return { ...reading, contentType, content: text ?? toMarkdown(html, frame.url, { whole: element !== undefined }) };
  });
}

/** A session binds `read` also while it is only saved. Flags hold for this one call, and cannot widen its allow-list. */
export async function accessFor(url: string, context: DaemonContext, session: Session | undefined): Promise<Access> {
  const { host, sessionName, globals, given, deadline } = context;
  const record = session ? undefined : await host.sessions.recordOf(sessionName);
  const own = session?.flags ?? record?.flags ?? {};
  const flags = { ...globals, ...own, ...given };
  const settings = session ? settingsOf(session) : Object.assign(noSettings(), record?.settings[SETTINGS_KEY]);
  if (settings.offline)
    throw new OrielError("navigation_failed", "the session is offline. `oriel set offline off` brings it back.");
  if (own.allowedDomains && flags.proxy !== own.proxy)
    throw new OrielError(
      "conflict",
      `session ${sessionName} has an allow-list, so it takes no other --proxy. Leave the flag out.`,
    );
  checkHeaders(globals.headers ?? {});
  // Each hop is checked against the lists, so no gate is needed for that.
  const way = await wayOut({ ...flags, allowedDomains: undefined }, false);
  return {
    allowed: [own, globals].flatMap((each) => allowedBy(each) ?? []),
    headersFor: (hop) => ({
      ...(flags.userAgent && { "user-agent": flags.userAgent }),
      ...headersFor(settings, hop),
      ...(originOf(hop) === originOf(url) && globals.headers),
    }),
    loginFor(hop) {
      const login = loginFor(settings, hop);
      return login && basicAuthorization(login);
    },
    proxyFor: (hop) => way && !way.direct?.has(hop) && { url: withLogin(way.server, way.login), respectNoProxy: false },
    ignoresCertificates: flags.ignoreHttpsErrors === true,
    signal: deadline.signal,
  };
}
