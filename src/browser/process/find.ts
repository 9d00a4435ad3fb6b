import { existsSync, readdirSync } from "node:fs";
import { OrielError } from "../../protocol/errors.ts";
import { browsersFolder } from "../../protocol/paths.ts";

export interface InstalledBrowser {
  path: string;
  /** The headless shell starts in half the time and memory, but has no windows or extensions. */
  isShell: boolean;
}

const SHELL_FILES = ["chrome-headless-shell", "headless_shell"];
const CHROME_FILES = [
  "chrome",
  "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
  "Chromium.app/Contents/MacOS/Chromium",
];
const CHROME_COMMANDS = [
  "google-chrome-stable",
  "google-chrome",
  "chromium",
  "chromium-browser",
  "brave-browser",
  "brave",
  "microsoft-edge-stable",
  "microsoft-edge",
];
const MAC_APPS = ["Google Chrome", "Chromium", "Brave Browser", "Microsoft Edge"];
/** Debian's commands are shell scripts around these, and cost several more processes. */
const UNWRAPPED: Record<string, string> = {
  "/usr/bin/chromium-headless-shell": "/usr/lib/chromium/chromium-headless-shell",
  "/usr/bin/chromium": "/usr/lib/chromium/chromium",
};

/** A link to the download that `oriel install` last chose, which need not be the newest. */
export function chosenDownload(isShell: boolean): string {
  return `${browsersFolder()}/${isShell ? "chrome-headless-shell" : "chrome"}/current`;
}

/** The browsers on this machine, the best first. Lazy, as the first usually does. */
export function* installedBrowsers(): Generator<InstalledBrowser> {
  const home = process.env.HOME ?? "";
  const otherTools = [
    process.env.PLAYWRIGHT_BROWSERS_PATH,
    `${home}/.cache/ms-playwright`,
    `${home}/Library/Caches/ms-playwright`,
    process.env.PUPPETEER_CACHE_DIR ?? `${home}/.cache/puppeteer`,
  ].filter((folder) => folder !== undefined);

  for (const isShell of [true, false]) {
    const files = isShell ? SHELL_FILES : CHROME_FILES;
    const places = [
      () => downloadsIn(chosenDownload(isShell), files),
      () => (isShell ? ["chrome-headless-shell", "chromium-headless-shell"] : CHROME_COMMANDS).flatMap(onPath),
      () => (isShell ? [] : macApps(home)),
      () => [browsersFolder(), ...otherTools].flatMap((folder) => downloadsIn(folder, files)),
    ];
    for (const place of places) for (const path of place()) yield { path, isShell };
  }
}

export function findBrowser(executablePath?: string, needsFullChrome = false): InstalledBrowser {
  if (executablePath) {
    if (existsSync(executablePath)) return { path: executablePath, isShell: /headless.shell/.test(executablePath) };
    throw new OrielError(
      "no_browser",
      `there is no browser at ${executablePath}. Check --executable-path and ORIEL_EXECUTABLE_PATH.`,
    );
  }
  for (const browser of installedBrowsers()) if (!(needsFullChrome && browser.isShell)) return browser;
  const wanted = needsFullChrome ? "this needs a full browser, and no" : "no";
  throw new OrielError(
    "no_browser",
    `${wanted} Chrome, Chromium, Brave or Edge was found. Run \`oriel install\`, or name one with --executable-path.`,
  );
}

function onPath(command: string): string[] {
  const path = Bun.which(command);
  const unwrapped = path && UNWRAPPED[path];
  return unwrapped && existsSync(unwrapped) ? [unwrapped] : path ? [path] : [];
}

function macApps(home: string): string[] {
  return ["/Applications", `${home}/Applications`]
    .flatMap((folder) => MAC_APPS.map((app) => `${folder}/${app}.app/Contents/MacOS/${app}`))
    .filter((path) => existsSync(path));
}

/** Download caches keep an executable two or three folders down, under its version. The newest comes first. */
function downloadsIn(folder: string, files: string[], levels = 3): string[] {
  const here = files.map((file) => `${folder}/${file}`).filter((path) => existsSync(path) && !existsSync(`${path}/.`));
  if (here.length > 0 || levels === 0 || !existsSync(folder)) return here;
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith("."))
    .map(({ name }) => name)
    .sort((a, b) => padNumbers(b).localeCompare(padNumbers(a)))
    .flatMap((name) => downloadsIn(`${folder}/${name}`, files, levels - 1));
}

function padNumbers(name: string): string {
  return name.replace(/\d+/g, (digits) => digits.padStart(8, "0"));
}
