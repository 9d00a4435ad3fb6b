import type { BrowserFlags } from "../../dispatch/globals.ts";

const ALWAYS = [
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--no-first-run",
  "--no-default-browser-check",
  "--password-store=basic",
  "--use-mock-keychain",
  // Nothing but the page's own traffic.
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-breakpad",
  "--disable-sync",
  "--disable-quic",
  // A hidden tab must run as a visible one would.
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-ipc-flooding-protection",
  "--disable-hang-monitor",
  "--disable-popup-blocking",
  "--allow-pre-commit-input",
  "--disable-smooth-scrolling",
  // The same pixels on every machine, and a mouse for `@media (hover)`.
  "--force-color-profile=srgb",
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
  // Else the edge of a curve depends on which part of it was last repainted.
  "--disable-partial-raster",
  // Else the compositor may go on showing an old frame of an animation that has been pinned.
  "--disable-threaded-animation",
  // Containers often have a /dev/shm of 64 MB, on which tabs crash.
  "--disable-dev-shm-usage",
];
/** Room for the default viewport under the toolbar. */
const WINDOW_SIZE = "--window-size=1280,860";
/** On Linux the network's process has no sandbox to lose, and it costs memory and a hop for each request. */
const ENABLED_FEATURES = [
  "CDPScreenshotNewSurface",
  ...(process.platform === "linux" ? ["NetworkServiceInProcess2"] : []),
];
/** The first three each add to the time of every navigation. */
const DISABLED_FEATURES = [
  "RenderDocument",
  "BackForwardCache",
  "PaintHolding",
  "Translate",
  "MediaRouter",
  "OptimizationHints",
  "AcceptCHFrame",
  "HttpsUpgrades",
];

/** Chromium 156 can crash in a scavenge that drops DOM wrappers, which a walk of a large page makes by the thousand. */
const V8_FLAGS = ["--no-reclaim-unmodified-wrappers"];

export function chromeArguments(flags: BrowserFlags, profile: string, isShell: boolean): string[] {
  const extra =
    flags.args
      ?.split(/[\s,]+(?=--)/)
      .map((argument) => argument.trim())
      .filter(Boolean) ?? [];
  // Chrome keeps only the last of each list, so a user's own features are merged with ours.
  const merged = (name: string, ours: string[]): string => {
    const theirs = extra.filter((argument) => argument.startsWith(name)).map((argument) => argument.slice(name.length));
    return name + [...ours, ...theirs].join(",");
  };
  return [
    ...ALWAYS,
    ...(flags.headed ? [] : ["--mute-audio"]),
    ...(isShell ? [] : flags.headed ? [WINDOW_SIZE] : ["--headless"]),
    ...(flags.extension ? ["--enable-unsafe-extension-debugging"] : []),
    ...(flags.hideScrollbars === false ? [] : ["--hide-scrollbars"]),
    // Chrome's sandbox refuses to run as root.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    `--user-data-dir=${profile}`,
    ...extra,
    merged("--enable-features=", flags.noWebmcp ? ENABLED_FEATURES : [...ENABLED_FEATURES, "WebMCP"]),
    merged("--disable-features=", DISABLED_FEATURES),
    merged("--js-flags=", V8_FLAGS),
  ];
}
