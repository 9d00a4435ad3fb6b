import type { Protocol } from "puppeteer-core";
import { ignore } from "../../protocol/errors.ts";
import { type Feature, stateFor, type Target } from "../feature.ts";
import type { Session } from "../session.ts";
import { applyToAll, isDocument } from "./targets.ts";

export type PausedRequest = Protocol.Fetch.RequestPausedEvent;

export interface Login {
  username: string;
  password: string;
}

/** What to do with a request. If interceptors disagree, `fail` wins over `respond`, and that over `headers`. */
export interface Verdict {
  fail?: Protocol.Network.ErrorReason;
  respond?: { status: number; headers: Record<string, string>; body: string };
  /** Set on this hop alone. A redirect is paused, and judged, again. */
  headers?: Record<string, string>;
}

/** Something that has a say in a session's requests: the allow-list, mocks, headers, passwords, an ad blocker. */
export interface Interceptor {
  /**
   * The addresses to pause in this page, frame or worker, where `*` is any text. None turns it off there.
   * After a change to the answer, call `intercept` again.
   */
  patterns(target: Target): string[];
  /** Also sees requests that were paused for another interceptor. */
  onRequest?(paused: PausedRequest, target: Target): Verdict | undefined;
  /** Answers a server or proxy that asks for a password. */
  onChallenge?(challenge: Protocol.Fetch.AuthChallenge, target: Target): Login | undefined;
}

const interceptorsOf = stateFor((_: Session) => new Set<Interceptor>());
const layers = new WeakMap<Target, Layer>();

/** Adds an interceptor to a session, or applies a change in its patterns. It holds once this resolves. */
export async function intercept(session: Session, interceptor: Interceptor): Promise<void> {
  interceptorsOf(session).add(interceptor);
  await applyToAll(session, update);
}

/** The one user of Chrome's Fetch domain. A target that no interceptor wants is never paused. */
export const interception: Feature = { targetAttached: update };

function update(target: Target): Promise<unknown> | undefined {
  // A dedicated worker's requests pass through its page. A service worker is attached once for each page as well.
  if (target.tab && !isDocument(target)) return undefined;
  const wanted = [...interceptorsOf(target.session)].filter((each) => each.patterns(target).length > 0);
  if ((wanted.length > 0 || isDeafLater(target)) && !layers.has(target)) layers.set(target, new Layer(target));
  return layers.get(target)?.use(wanted);
}

/** Chrome can change the patterns of a running shared worker, but cannot start to intercept in one. */
function isDeafLater({ type }: Target): boolean {
  return type === "shared_worker";
}

const NO_ADDRESS = "none:";
/** A new shared worker turns deaf when its script arrives. A pause puts that behind the settings that were sent to it. */
const WORKER_SCRIPTS = { resourceType: "Other" } as const;
const MAY_BE_DEAF = "a shared worker is running already, and may escape this. `oriel reload` starts it again";
const MOST_REMEMBERED_CHALLENGES = 1000;

class Layer {
  private interceptors?: Interceptor[];
  private readonly answered = new Set<string>();

  constructor(private readonly target: Target) {
    target.cdp.on("Fetch.requestPaused", (paused) => {
      // A request that cannot be judged, or changed as asked, is neither let through nor left hanging.
      Promise.try(() => this.judge(paused)).catch(() => this.fail(paused, "Failed").catch(ignore));
    });
    target.cdp.on("Fetch.authRequired", (event) => void this.answer(event).catch(ignore));
  }

  use(interceptors: Interceptor[]): Promise<unknown> {
    const { cdp, session } = this.target;
    if (isDeafLater(this.target) && this.interceptors?.length === 0 && interceptors.length > 0)
      session.note(MAY_BE_DEAF);
    this.interceptors = interceptors;
    const patterns = new Set(interceptors.flatMap((each) => each.patterns(this.target)));
    if (isDeafLater(this.target)) patterns.add(NO_ADDRESS);
    if (patterns.size === 0) return cdp.send("Fetch.disable");
    return cdp.send("Fetch.enable", {
      patterns: [...[...patterns].map((urlPattern) => ({ urlPattern })), WORKER_SCRIPTS],
      handleAuthRequests: interceptors.some((each) => each.onChallenge),
    });
  }

  private judge(paused: PausedRequest): Promise<unknown> {
    const { cdp } = this.target;
    const { requestId, request } = paused;
    const verdicts = this.interceptors?.flatMap((each) => each.onRequest?.(paused, this.target) ?? []) ?? [];
    const fail = verdicts.find((each) => each.fail)?.fail;
    if (fail) return this.fail(paused, fail);
    const response = verdicts.find((each) => each.respond)?.respond;
    if (response) {
      return cdp.send("Fetch.fulfillRequest", {
        requestId,
        responseCode: response.status,
        responsePhrase: "Routed",
        responseHeaders: mergeHeaders([response.headers]),
        body: Buffer.from(response.body).toBase64(),
      });
    }
    const added = verdicts.map((each) => each.headers).filter((each) => each !== undefined);
    const headers = added.length > 0 ? mergeHeaders([request.headers, ...added]) : undefined;
    return cdp.send("Fetch.continueRequest", { requestId, headers });
  }

  private fail({ requestId }: PausedRequest, errorReason: Protocol.Network.ErrorReason): Promise<unknown> {
    return this.target.cdp.send("Fetch.failRequest", { requestId, errorReason });
  }

  private answer({ requestId, authChallenge }: Protocol.Fetch.AuthRequiredEvent): Promise<unknown> {
    // Asked twice, the password was wrong. The page then gets the refusal itself.
    const key = `${requestId} ${authChallenge.origin}`;
    const login = this.answered.has(key)
      ? undefined
      : this.interceptors?.map((each) => each.onChallenge?.(authChallenge, this.target)).find(Boolean);
    if (this.answered.size >= MOST_REMEMBERED_CHALLENGES) this.answered.clear();
    this.answered.add(key);
    return this.target.cdp.send("Fetch.continueWithAuth", {
      requestId,
      authChallengeResponse: login ? { response: "ProvideCredentials", ...login } : { response: "CancelAuth" },
    });
  }
}

/** The last value of a name wins, whatever its letter case. */
function mergeHeaders(sets: Record<string, string>[]): Protocol.Fetch.HeaderEntry[] {
  const entries = sets.flatMap((set) => Object.entries(set));
  return [...new Map(entries.map(([name, value]) => [name.toLowerCase(), { name, value }])).values()];
}
