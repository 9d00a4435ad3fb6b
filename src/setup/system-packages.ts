import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { OrielError } from "../protocol/errors.ts";
import { PACKAGE_MANAGER_MS, runProgram, tryProgram } from "./programs.ts";
import { announce } from "./progress.ts";

type Manager = "apt-get" | "dnf";
type Packages = Record<Manager, string[]>;

const words = (text: string): string[] => text.trim().split(/\s+/);

/** For apt these are relations, which also match the names that newer releases have given to the libraries. */
const LIBRARIES: Packages = {
  "apt-get": [
    "libasound2t64 | libasound2",
    ...words(`libatk-bridge2.0-0 libatk1.0-0 libatspi2.0-0 libcairo2 libcups2 libdbus-1-3 libdrm2 libexpat1 libgbm1
      libglib2.0-0 libnspr4 libnss3 libpango-1.0-0 libudev1 libx11-6 libxcb1 libxcomposite1 libxdamage1 libxext6
      libxfixes3 libxkbcommon0 libxrandr2`),
  ],
  dnf: words(`alsa-lib at-spi2-atk at-spi2-core atk cairo cups-libs dbus-libs expat glib2 libX11 libXcomposite
    libXdamage libXext libXfixes libXrandr libdrm libxcb libxkbcommon mesa-libgbm nspr nss pango systemd-libs`),
};
const FONTS: Packages = {
  "apt-get": words("fontconfig fonts-liberation fonts-dejavu-core fonts-noto-color-emoji fonts-wqy-zenhei"),
  dnf: words("fontconfig liberation-*-fonts dejavu-sans-fonts google-noto*emoji*-fonts google-noto-sans-cjk*-fonts"),
};
const CHROMIUM: Packages = { "apt-get": ["chromium | chromium-browser"], dnf: ["chromium"] };
/** Not every distribution has it. As one side of a relation, apt would leave it out wherever the other side is met. */
const HEADLESS_SHELL = "chromium-headless-shell";
const PROXY_VARIABLES = ["http_proxy", "https_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]);

export function packageManager(): Manager | undefined {
  return (["apt-get", "dnf"] as const).find((name) => Bun.which(name));
}

/** The shared libraries that an executable needs and the system lacks. */
export function missingLibraries(executable: string): string[] {
  if (process.platform !== "linux") return [];
  const { stdout } = tryProgram(["ldd", executable]);
  return [...new Set(stdout.match(/\S+(?= => not found)/g))];
}

/** Installs the fonts, and the libraries that these browsers need. */
export function installDependencies(executables: string[]): void {
  const manager = requireManager();
  const declared = manager === "apt-get" ? executables.flatMap(declaredRelations) : [];
  announce(`Installing system libraries and fonts with ${manager}`);
  installPackages([...new Set([...LIBRARIES[manager], ...FONTS[manager], ...declared])], manager);
  const missing = new Set(executables.flatMap(missingLibraries));
  if (missing.size > 0) {
    throw new OrielError(
      "install_failed",
      `the browser still lacks ${[...missing].join(", ")} after ${manager} has run. Install the packages that have them, then try again.`,
    );
  }
}

export function installDistributionChromium(): void {
  const manager = requireManager();
  announce(`Installing the distribution's Chromium, and fonts, with ${manager}`);
  installPackages([...CHROMIUM[manager], ...FONTS[manager]], manager, [HEADLESS_SHELL]);
}

/** Those in `optional` are for apt, which installs them only where the distribution has them. */
export function installPackages(packages: string[], manager: Manager, optional: string[] = []): void {
  const asRoot = elevation();
  const options = { timeout: PACKAGE_MANAGER_MS };
  if (manager === "dnf") {
    // Names differ between releases. What matters is checked afterwards.
    runProgram([...asRoot, "dnf", "install", "--assumeyes", "--setopt=strict=0", ...packages], "dnf", options);
    return;
  }
  const apt = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=600"];
  // One dead source fails the update, and does not matter if the packages are in another.
  const update = tryProgram([...apt, "update"], options);
  const name = update.success ? "apt-get" : "apt-get, which could not update its lists either,";
  const satisfy = [...apt, "satisfy", "--yes", "--no-remove", "--no-install-recommends"];
  const available = optional.filter((each) => tryProgram([...satisfy, "--simulate", each], options).success);
  runProgram([...satisfy, [...packages, ...available].join(", ")], name, options);
}

function requireManager(): Manager {
  const manager = packageManager();
  if (manager) return manager;
  throw new OrielError(
    "install_failed",
    "--with-deps needs apt-get or dnf, and neither is here. Install Chromium with this system's package manager, and Oriel will find it.",
  );
}

/** What to put before a command that needs root. */
function elevation(): string[] {
  if (process.getuid?.() === 0) return [];
  if (!Bun.which("sudo")) {
    throw new OrielError("install_failed", "system packages need root, and there is no sudo. Run this as root.");
  }
  const kept = PROXY_VARIABLES.filter((name) => process.env[name]);
  return [
    "sudo",
    // With no terminal, nobody would see the question.
    ...(process.stderr.isTTY ? [] : ["--non-interactive"]),
    ...(kept.length > 0 ? [`--preserve-env=${kept.join(",")}`] : []),
  ];
}

/** Chrome for Testing lists its Debian packages beside the executable. */
function declaredRelations(executable: string): string[] {
  const path = `${dirname(executable)}/deb.deps`;
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  return lines.map((line) => line.trim()).filter((line) => /^[a-z0-9]/.test(line));
}
