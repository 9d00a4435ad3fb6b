import { type ErrorCode, OrielError } from "../protocol/errors.ts";
import { checkBrowser } from "./doctor-browser.ts";
import { checkDaemon, checkStaleFiles } from "./doctor-state.ts";
import type { Check, DoctorOptions, Finding } from "./finding.ts";

function checkDisplay(): Finding {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  const display = process.platform === "darwin" ? "macOS" : WAYLAND_DISPLAY || DISPLAY;
  if (display) return { name: "display", status: "ok", detail: display };
  return {
    name: "display",
    status: "warn",
    detail: "none. Pages work, and `oriel show` prints an address in place of opening a window",
    fix: "for windows, set DISPLAY or WAYLAND_DISPLAY",
  };
}

async function examine(options: DoctorOptions): Promise<Finding[]> {
  const state = [await checkDaemon(), checkStaleFiles()];
  return [...(await checkBrowser(options)), checkDisplay(), ...state];
}

/** Returns the checks, and the code of the first that stops a page from opening. */
export async function diagnose(
  options: DoctorOptions,
  notes: string[],
): Promise<{ checks: Check[]; code?: ErrorCode }> {
  const before = await examine(options);
  const repairable = options.fix ? before.filter(({ repair }) => repair) : [];
  for (const finding of repairable) {
    try {
      await finding.repair?.();
    } catch (error) {
      notes.push(`could not fix ${finding.name}: ${OrielError.from(error).message}`);
    }
  }
  const findings = repairable.length > 0 ? await examine(options) : before;
  const checks = findings.map(({ name, status, detail, fix }) => {
    const fixed = status === "ok" ? repairable.find((old) => old.name === name)?.detail : undefined;
    return { name, status, detail, fix, fixed };
  });
  const failed = findings.find(({ status }) => status === "fail");
  return { checks, code: failed && (failed.code ?? "launch_failed") };
}
