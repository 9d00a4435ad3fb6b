import { within } from "../../protocol/deadline.ts";
import { ignore, OrielError } from "../../protocol/errors.ts";
import type { CDPSession } from "../cdp.ts";
import type { Frame } from "../frames.ts";
import type { Session } from "../session.ts";
import type { Arrived } from "../targets.ts";
import { type StorageScript, storageScript } from "./script.ts";

/** Calls the storage script in one document. */
export type Call = <Name extends keyof StorageScript>(
  name: Name,
  ...args: Parameters<StorageScript[Name]>
) => Promise<Awaited<ReturnType<StorageScript[Name]>>>;

const EMPTY_PAGE = { responseCode: 200, responseHeaders: [{ name: "content-type", value: "text/html" }], body: "" };
const CALL_TIMEOUT_MS = 20_000;

/** Fails if the work takes too long. It must not resolve to `undefined`. */
export async function inTime<Result>(work: Promise<Result>, ms = CALL_TIMEOUT_MS): Promise<Result> {
  const answer = await within(
    ms,
    work.then((result) => ({ result })),
  );
  if (!answer) throw new OrielError("timeout", `the browser's storage did not answer within ${ms} ms.`);
  return answer.result;
}

export function callIn({ world }: Frame): Call {
  return async (name, ...args) => {
    const answer = world && (await inTime(world.invoke(storageScript, name, args)));
    if (!answer || answer.refused) throw new Error("the page has no storage");
    return answer.value as never;
  };
}

/**
 * A tab of our own for reaching an origin that no tab shows. Its pages are empty and made up, so no server hears of
 * it, and it has none of the session's scripts, routes or logs.
 */
export class Visitor {
  private page?: Promise<Arrived>;

  constructor(private readonly session: Session) {}

  async visit(origin: string): Promise<Call> {
    this.page ??= this.open();
    const { cdp } = await this.page;
    const { errorText } = await inTime(cdp.send("Page.navigate", { url: `${origin}/` }));
    if (errorText) throw new OrielError("storage_refused", `the browser does not open ${origin} (${errorText}).`);
    return async (name, ...args) => {
      const call = `globalThis.${storageScript.global}.${name}(...JSON.parse(${JSON.stringify(JSON.stringify(args))}))`;
      // A redirect of the browser's own, as to https, would otherwise mix up two origins.
      const check = `if (location.origin !== ${JSON.stringify(origin)}) throw new Error("the browser went to " + location.origin)`;
      const expression = `${storageScript.loader};(async () => { ${check}; return JSON.stringify(await ${call} ?? null) })()`;
      const { result, exceptionDetails } = await inTime(
        cdp.send("Runtime.evaluate", { expression, awaitPromise: true }),
      );
      if (!exceptionDetails) return JSON.parse(result.value);
      const cause = exceptionDetails.exception?.description?.split("\n")[0];
      throw new OrielError("storage_refused", `the storage of ${origin} cannot be reached (${cause}).`);
    };
  }

  /** Does not wait, as nothing depends on it. */
  [Symbol.dispose](): void {
    const close = ({ info: { targetId } }: Arrived): Promise<unknown> =>
      this.session.browser.connection.send("Target.closeTarget", { targetId });
    this.page?.then(close).catch(ignore);
  }

  private async open(): Promise<Arrived> {
    const page = await this.session.arrivals.create({ background: true });
    await inTime(serveEmptyPages(page.cdp));
    return page;
  }
}

function serveEmptyPages(cdp: CDPSession): Promise<unknown> {
  cdp.on("Fetch.requestPaused", ({ requestId }) =>
    cdp.send("Fetch.fulfillRequest", { requestId, ...EMPTY_PAGE }).catch(ignore),
  );
  return Promise.all([
    cdp.send("Fetch.enable"),
    cdp.send("Network.enable"),
    cdp.send("Network.setBypassServiceWorker", { bypass: true }),
    cdp.send("Runtime.runIfWaitingForDebugger"),
  ]);
}
