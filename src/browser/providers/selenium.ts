import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { loginHeaders } from "../../protocol/basic-auth.ts";
import { ignore, OrielError } from "../../protocol/errors.ts";
import { clip, oneLine } from "../../protocol/wording.ts";
import type { Ask } from "./grids.ts";

const CAPABILITIES = {
  alwaysMatch: {
    browserName: "chrome",
    unhandledPromptBehavior: "ignore",
    "goog:chromeOptions": { args: ["--headless=new"] },
  },
};
const CALL_TIMEOUT_MS = 8000;
/** Grid ends a session that has had no WebDriver command for five minutes. */
const HEARTBEAT_MS = 60_000;

const replySchema = z.object({
  value: z.object({
    sessionId: z.string().optional(),
    capabilities: z.object({ "se:cdp": z.string().optional() }).optional(),
    message: z.string().optional(),
  }),
});

interface Reply {
  status: number;
  value?: z.output<typeof replySchema>["value"];
}

/** Makes a WebDriver session only for its `se:cdp` socket, and deletes it to release. */
export const askSelenium: Ask = async (address, waitMs) => {
  const failure = (cause: string): OrielError =>
    new OrielError("provider_failed", `Selenium Grid at ${address.host} ${cause}`);
  const endsAt = performance.now() + waitMs;
  const reply = await callGrid(address, "POST", "session", waitMs, { capabilities: CAPABILITIES }).catch(ignore);
  if (!reply && performance.now() + 1 >= endsAt) return "busy";
  if (!reply) throw failure("cannot be reached. Check that it runs, and its address in --provider-url.");
  const { status, value: { sessionId, capabilities, message = "" } = {} } = reply;
  // Its own queue gives up with "session not created", and only the message says why.
  if (status === 429 || status === 503 || /new session request timed out/i.test(message)) return "busy";
  if (!sessionId) throw failure(`gave no Chrome (${status}). ${clip(oneLine(message), 300)}`.trim());

  const path = `session/${encodeURIComponent(sessionId)}`;
  const beat = (): unknown => callGrid(address, "GET", `${path}/window/handles`, CALL_TIMEOUT_MS).catch(ignore);
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  const release = (): Promise<unknown> => {
    clearInterval(heartbeat);
    return callGrid(address, "DELETE", path, CALL_TIMEOUT_MS);
  };
  const offered = URL.parse(capabilities?.["se:cdp"] ?? "");
  if (!offered) {
    await release().catch(ignore);
    throw failure("offers no se:cdp. It takes Grid 4, with Chrome nodes that have CDP enabled.");
  }
  // A node often names itself by an address inside the grid. The router passes the socket on.
  const url = under(address, offered.pathname.replace(/^.*?\/(?=session\/)/, ""));
  url.pathname = url.pathname.replace("/wd/hub/", "/");
  return { url: url.href.replace(/^http/, "ws"), headers: loginHeaders(address), release };
};

function under({ origin, pathname, search }: URL, path: string): URL {
  return new URL(`${origin.replace(/^ws/, "http")}${pathname.replace(/\/?$/, "/")}${path}${search}`);
}

/** Not `fetch`, which would send a loopback address to the proxy that the environment names. */
function callGrid(address: URL, method: string, path: string, timeoutMs: number, body?: object): Promise<Reply> {
  const url = under(address, path);
  const headers = { "content-type": "application/json; charset=utf-8", ...loginHeaders(address) };
  const options = { method, headers, signal: AbortSignal.timeout(Math.ceil(timeoutMs)) };
  return new Promise((resolve, reject) => {
    (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options, async (response) => {
      const { data } = replySchema.safeParse(await json(response).catch(ignore));
      resolve({ status: response.statusCode ?? 0, value: data?.value });
    })
      .on("error", reject)
      .end(body && JSON.stringify(body));
  });
}
