import { isSandboxFailure, SANDBOX_FIX } from "../browser/process/diagnose.ts";
import { findBrowser } from "../browser/process/find.ts";
import { type DoctorOptions, type Finding, failure } from "./finding.ts";
import { installBrowser } from "./install.ts";
import { proveBrowser } from "./probe.ts";
import { installDependencies, missingLibraries, packageManager } from "./system-packages.ts";

const WITH_DEPS = "oriel doctor --fix, or oriel install --with-deps";

/** The browser, its libraries, its sandbox and its fonts. A check that an earlier failure makes moot is left out. */
export async function checkBrowser({ executablePath, args }: DoctorOptions): Promise<Finding[]> {
  let path: string;
  try {
    path = findBrowser(executablePath).path;
  } catch (error) {
    const repair = (): unknown => installBrowser({ withDeps: packageManager() !== undefined, args }, []);
    return [{ ...failure("browser", error), ...(!executablePath && { fix: WITH_DEPS, repair }) }];
  }

  const addPackages = { fix: WITH_DEPS, repair: (): void => installDependencies([path]) };
  const missing = missingLibraries(path);
  const libraries: Finding = { name: "libraries", status: "ok", detail: "all there" };
  const found: Finding = { name: "browser", status: "ok", detail: path };
  try {
    const { version, missingFonts } = await proveBrowser(path, args);
    const fonts: Finding =
      missingFonts.length > 0
        ? { name: "fonts", status: "warn", detail: `none for: ${missingFonts.join(", ")}`, ...addPackages }
        : { name: "fonts", status: "ok", detail: "Latin, Arabic, Chinese, Japanese, Korean and emoji are drawn" };
    return [{ ...found, detail: `${path} ${version} opened a page` }, libraries, checkSandbox(args), fonts];
  } catch (error) {
    if (missing.length > 0) {
      return [found, { ...libraries, status: "fail", detail: `missing: ${missing.join(", ")}`, ...addPackages }];
    }
    if (!isSandboxFailure(error)) return [failure("browser", error), libraries];
    return [found, libraries, { name: "sandbox", status: "fail", detail: "not allowed here", fix: SANDBOX_FIX }];
  }
}

function checkSandbox(args = ""): Finding {
  const off = (reason: string, fix: string): Finding => ({
    name: "sandbox",
    status: "warn",
    detail: `off, ${reason}`,
    fix,
  });
  if (process.getuid?.() === 0) return off("as it cannot run as root", "run Oriel as an ordinary user");
  if (args.includes("--no-sandbox")) return off("by --no-sandbox", "take it out of --args, ORIEL_ARGS or the config");
  return { name: "sandbox", status: "ok", detail: "on" };
}
