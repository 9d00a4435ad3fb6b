import { z } from "zod";
import { flag, toggle } from "./fields.ts";

const milliseconds = z.number().int().min(0).optional();
const name = z.string().min(1).max(200).optional();
const hosts = z.array(z.string().max(300)).max(10_000).optional();
const HOST_LIST = { hint: "LIST", commas: true };

export const perCommandFlags = z.object({
  session: flag(name, "The session to use. Default: one for each git work tree", { hint: "NAME" }),
  tab: flag(name, "The tab to use. Default: the active one", { hint: "ID|NAME" }),
  json: toggle("Print one line of JSON"),
  quiet: toggle("Leave out the report of what changed", { short: "q" }),
  timeout: flag(z.number().int().min(1).optional(), "The command's deadline", {
    hint: "MS",
    variable: "ORIEL_DEFAULT_TIMEOUT",
  }),
  settle: flag(milliseconds, "The longest wait for work that an action starts. Default: 2000", { hint: "MS" }),
  maxOutput: flag(z.number().int().min(0).optional(), "The most characters to print; 0 for all. Default: 10000", {
    hint: "N",
  }),
  force: toggle("Skip the checks on a target, but not the check afterwards"),
  reveal: toggle("Show secrets in this reply"),
  contentBoundaries: toggle("Set text from pages between markers that a page cannot forge"),
});

/** Given once, these hold for the rest of the session. */
export const sessionFlags = z.object({
  userAgent: flag(
    z
      .string()
      .regex(/^[ -~]+$/, "must be one line of ASCII")
      .max(2000)
      .optional(),
    "The User-Agent of every tab, frame and worker",
    { hint: "TEXT" },
  ),
  colorScheme: flag(z.enum(["light", "dark", "no-preference"]).optional(), "The colour scheme that pages are told of"),
  headers: flag(z.record(z.string(), z.string()).optional(), "HTTP headers for the origin that is opened", {
    hint: "JSON",
    secret: true,
  }),
  allowedDomains: flag(hosts, "The only hosts that can be reached: a.com,*.b.com,localhost:3000", HOST_LIST),
  proxy: flag(z.string().min(1).optional(), "Send all traffic through [SCHEME://][USER:PASSWORD@]HOST:PORT", {
    hint: "URL",
    secret: true,
  }),
  proxyBypass: flag(hosts, "Hosts to reach without the proxy", HOST_LIST),
  ignoreHttpsErrors: toggle("Accept certificates that are not trusted"),
  initScript: flag(z.array(z.string().min(1)).optional(), "A script to run before each page's own; may be repeated", {
    hint: "FILE",
    path: "read",
  }),
  state: flag(z.string().min(1).optional(), "Load cookies and storage from a state file", {
    path: "read",
    hint: "FILE",
  }),
  restore: flag(
    z.union([z.string().min(1).max(200), z.boolean()]).optional(),
    "Load the named state, and keep it saved. Default name: the session's",
    { bare: true, hint: "NAME" },
  ),
  ephemeral: toggle("Save nothing of the session on disk, but for an allow-list or proxy"),
  screenshotDir: flag(z.string().min(1).optional(), "The folder for screenshots that are given no path", {
    path: "write",
    hint: "DIR",
  }),
  screenshotFormat: flag(z.enum(["png", "jpeg", "webp"]).optional(), "Their format. Default: png"),
  screenshotQuality: flag(z.number().int().min(0).max(100).optional(), "The quality of JPEG and WebP. Default: 80", {
    hint: "0-100",
  }),
  downloadPath: flag(z.string().min(1).optional(), "The folder for downloads", { path: "write", hint: "DIR" }),
  noAutoDialog: toggle("Leave alert and beforeunload dialogs open, like confirm and prompt"),
});

/** Sessions that agree on these share one browser process. */
export const browserFlags = z.object({
  executablePath: flag(z.string().min(1).optional(), "The browser to run; may be a wrapper script", { path: "read" }),
  args: flag(z.string().optional(), "More arguments for the browser, split by commas or spaces", { text: true }),
  headed: toggle("Run the browser with windows"),
  profile: flag(z.string().min(1).optional(), "A Chrome profile folder, which keeps logins for good", {
    path: "write",
    hint: "DIR",
  }),
  extension: flag(z.array(z.string().min(1)).min(1).optional(), "An unpacked extension to load", {
    path: "read",
    commas: true,
    hint: "DIR",
  }),
  cdp: flag(z.coerce.string().min(1).optional(), "Attach to a running browser", { secret: true, hint: "PORT|URL" }),
  provider: flag(z.enum(["browserless", "selenium"]).optional(), "Lease each session's browser from a grid"),
  providerUrl: flag(z.string().min(1).optional(), "The grid's address, with any token. Default: its port on loopback", {
    secret: true,
    hint: "URL",
  }),
  noWebmcp: toggle("Do not let pages offer WebMCP tools"),
  hideScrollbars: toggle("Hide scrollbars. Default: true"),
});

export const globalFlags = z.object({ ...perCommandFlags.shape, ...sessionFlags.shape, ...browserFlags.shape });

export type Globals = z.infer<typeof globalFlags>;
export type SessionFlags = z.infer<typeof sessionFlags>;
export type BrowserFlags = z.infer<typeof browserFlags>;

/** The flags of one group that have a value. */
export function pickFlags<Group extends z.ZodObject>(group: Group, globals: Globals): z.infer<Group> {
  const entries = Object.entries(globals).filter(([key, value]) => key in group.shape && value !== undefined);
  return Object.fromEntries(entries) as z.infer<Group>;
}
