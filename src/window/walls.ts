import { ownerHandleOf } from "../browser/discovery.ts";
import { type Feature, stateFor } from "../browser/feature.ts";
import type { Frame } from "../browser/frames.ts";
import { type Page, unlessGone } from "../browser/page.ts";
import { pageScript } from "../browser/scripts.ts";
import type { Tab, TabEvent } from "../browser/tab.ts";
import type { Stage } from "../dispatch/pipeline.ts";
import { within } from "../protocol/deadline.ts";
import { ignore } from "../protocol/errors.ts";

// CAPTCHAs and bot walls are recognised, and left to a person.

export const WALL_NAMES = {
  cloudflare: "Cloudflare",
  turnstile: "Cloudflare Turnstile",
  recaptcha: "reCAPTCHA",
  hcaptcha: "hCaptcha",
  arkose: "Arkose",
  datadome: "DataDome",
  perimeterx: "PerimeterX",
  "aws-waf": "AWS WAF",
};

export type Wall = keyof typeof WALL_NAMES;

interface Widget {
  wall: Wall;
  host: RegExp;
  /** Tested on the path, query and hash. */
  rest?: RegExp;
  /** The field that is filled once it is solved. A puzzle has none: it is a wall whenever it shows. */
  answerField?: string;
}

const on = (...domains: string[]): RegExp => new RegExp(`(?:^|\\.)(?:${domains.join("|").replaceAll(".", "\\.")})$`);

const WIDGETS: Widget[] = [
  { wall: "turnstile", host: on("challenges.cloudflare.com"), answerField: "cf-turnstile-response" },
  {
    wall: "recaptcha",
    host: /./,
    rest: /^\/recaptcha\/(?:api2|enterprise)\/anchor(?!.*[?&]size=invisible)/,
    answerField: "g-recaptcha-response",
  },
  { wall: "recaptcha", host: /./, rest: /^\/recaptcha\/(?:api2|enterprise)\/bframe/ },
  { wall: "hcaptcha", host: on("hcaptcha.com"), rest: /[#?&]frame=checkbox(?:&|$)/, answerField: "h-captcha-response" },
  { wall: "hcaptcha", host: on("hcaptcha.com"), rest: /[#?&]frame=challenge(?:&|$)/ },
  { wall: "arkose", host: on("arkoselabs.com", "funcaptcha.com") },
  { wall: "datadome", host: on("captcha-delivery.com") },
];
const REFUSING_STATUSES = [403, 429, 503];
/** A hung frame must not spoil the reply that the mention is added to. */
const MENTION_MS = 500;

interface Signs {
  /** By the headers of the main document that has this loader. */
  response?: { loaderId: string; wall: Wall };
  /** What is known of the document that is showing. */
  document: { wall?: Wall; isHinted?: boolean; mentioned?: Wall };
}

const signsOf = stateFor((_: Tab): Signs => ({ document: {} }));

function wallInHeaders(sent: Record<string, string>): Wall | undefined {
  const headers = Object.fromEntries(Object.entries(sent).map(([name, value]) => [name.toLowerCase(), value]));
  if (headers["cf-mitigated"]?.toLowerCase() === "challenge") return "cloudflare";
  if (/^(?:challenge|captcha)$/i.test(headers["x-amzn-waf-action"] ?? "")) return "aws-waf";
  return "x-dd-b" in headers ? "datadome" : undefined;
}

export const wallSigns: Feature = {
  targetAttached({ tab, type, cdp }) {
    if (!tab || type !== "page") return;
    const signs = signsOf(tab);
    cdp.on("Network.responseReceived", ({ type, frameId, loaderId, response }) => {
      const wall = type === "Document" && frameId === tab.targetId && wallInHeaders(response.headers);
      if (wall) signs.response = { loaderId, wall };
    });
    cdp.on("Page.frameNavigated", ({ frame: { parentId, loaderId } }) => {
      if (!parentId) signs.document = { wall: signs.response?.loaderId === loaderId ? signs.response.wall : undefined };
    });
    tab.frames.messageWatchers.add(({ type }) => {
      if (type === "wall") signs.document.isHinted = true;
    });
  },
};

function widgetIn({ parent, url }: Frame): Widget | undefined {
  const parsed = parent && URL.parse(url);
  if (!parsed) return undefined;
  const { hostname, pathname, search, hash } = parsed;
  return WIDGETS.find(({ host, rest }) => host.test(hostname) && (rest?.test(pathname + search + hash) ?? true));
}

async function wallScript() {
  return pageScript<typeof import("../injected/walls.ts")>("walls", (await import("page-script:walls")).default);
}

/** The wall that stands in the tab now, if any. */
export async function findWall(page: Page): Promise<Wall | undefined> {
  const { frames, loading } = page.tab;
  const { wall } = signsOf(page.tab).document;
  if (wall) return wall;
  const script = await wallScript();
  const own = await page.callIn(frames.main, script, "wallInDocument");
  if (own) return own;
  for (const frame of frames.main.withDescendants()) {
    const widget = widgetIn(frame);
    if (widget && (await isStanding(page, frame, widget.answerField).catch(unlessGone))) return widget.wall;
  }
  // The title alone is too weak a sign.
  const isRefused = REFUSING_STATUSES.includes(loading.status ?? 0);
  return isRefused && (await page.callIn(frames.main, script, "isHoldingPage")) ? "cloudflare" : undefined;
}

/** A frame stands in the way if it is unanswered, and every frame around it shows. */
async function isStanding(page: Page, frame: Frame, answerField?: string): Promise<boolean> {
  if (!frame.parent) return true;
  const parent = await page.worldOf(frame.parent);
  const owner = { $element: await page.guard(() => ownerHandleOf(frame, parent)) };
  const isUnanswered = await page.callIn(parent, await wallScript(), "isUnanswered", owner, answerField);
  return isUnanswered && isStanding(page, frame.parent);
}

/** Adds a wall to the events of a reply, once. A page with no sign of one costs no call. */
export const mentionWalls: Stage = async (call, next) => {
  const data = await next();
  const { page } = call;
  if (!page || !("events" in data && Array.isArray(data.events))) return data;
  const { frames, loading, blocked } = page.tab;
  const { document } = signsOf(page.tab);
  const isSuspect =
    document.wall ||
    document.isHinted ||
    REFUSING_STATUSES.includes(loading.status ?? 0) ||
    frames.main.withDescendants().some(widgetIn);
  if (!isSuspect || blocked.aborted || loading.pendingUrl !== undefined) return data;
  const wall = await within(Math.min(MENTION_MS, page.deadline.remaining / 2), findWall(page).catch(ignore));
  if (wall && wall !== document.mentioned)
    data.events.push({ type: "challenge", text: wallText(wall), challengeType: wall } satisfies TabEvent);
  document.mentioned = wall;
  return data;
};

export function wallText(wall: Wall): string {
  return `challenge: ${WALL_NAMES[wall]} stands here. Hand it to a person: \`oriel handoff "Please pass this check"\``;
}
