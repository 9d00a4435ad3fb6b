import renderedSource from "page-script:rendered";
import type { SessionFlags } from "../dispatch/globals.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Access } from "../reader/fetch.ts";
import { toMarkdown } from "../reader/html.ts";
import type { Reading } from "../reader/sources.ts";
import { find } from "./find.ts";
import { allowedBy } from "./network/fence.ts";
import { basicAuthorization, headersFor, loginFor } from "./network/headers.ts";
import { wayOut, withLogin } from "./network/proxy.ts";
import type { NetworkSettings } from "./network/settings.ts";
import type { Page } from "./page.ts";
import { core, pageScript } from "./scripts.ts";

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
    const { html, contentType } = await page.callIn(frame, script, "rendered", element);
    return { ...reading, contentType, content: toMarkdown(html, frame.url, { whole: element !== undefined }) };
  });
}

export async function accessUnder(
  flags: SessionFlags,
  settings: NetworkSettings,
  signal: AbortSignal,
): Promise<Access> {
  if (settings.offline)
    throw new OrielError("navigation_failed", "the session is offline. `oriel set offline off` brings it back.");
  // Each hop is checked against the allow-list, so no gate is needed for that.
  const way = await wayOut({ ...flags, allowedDomains: undefined }, false);
  return {
    allowed: allowedBy(flags),
    headersFor: (url) => ({ ...(flags.userAgent && { "user-agent": flags.userAgent }), ...headersFor(settings, url) }),
    loginFor(url) {
      const login = loginFor(settings, url);
      return login && basicAuthorization(login);
    },
    proxyFor: (url) => way && !way.direct?.has(url) && { url: withLogin(way.server, way.login), respectNoProxy: false },
    ignoresCertificates: flags.ignoreHttpsErrors === true,
    signal,
  };
}
