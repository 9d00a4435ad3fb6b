import { OrielError } from "../../protocol/errors.ts";

const SANDBOX_REFUSED = "its sandbox is not allowed here, as under Ubuntu's AppArmor rule or in some containers.";
export const SANDBOX_FIX =
  "Use the distribution's own Chrome, allow user namespaces (on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0), or, only for pages you trust, add --args=--no-sandbox.";

const CAUSES: [sign: RegExp, explain: (match: RegExpExecArray) => string][] = [
  [
    /error while loading shared libraries: ([^:]+)/,
    ([, library]) => `it needs the system library ${library}. Run \`oriel install --with-deps\`.`,
  ],
  [
    /No usable sandbox|apparmor|Failed to move to new namespace|SUID sandbox helper/i,
    () => `${SANDBOX_REFUSED} ${SANDBOX_FIX}`,
  ],
  [/Missing X server|cannot open display/i, () => "there is no display for a window. Set DISPLAY, or run it hidden."],
  [/ProcessSingleton|SingletonLock/, () => "another browser is using its profile. Close that one first."],
  [
    /\/dev\/shm|No space left on device/,
    () => "there is no room for its shared memory. Free some space in /tmp and /dev/shm.",
  ],
  [/EACCES|Permission denied/, () => "it may not be run. Check the file's permissions."],
];

/** Turns what a browser printed as it failed to start into the cause and the fix. */
export function launchFailure(executable: string, printed: string): OrielError {
  // A healthy browser also complains of D-Bus, in words that would pass for the causes above.
  const stderr = printed.replace(/^.*dbus\/.*\n?/gm, "");
  for (const [sign, explain] of CAUSES) {
    const match = sign.exec(stderr);
    if (match) return new OrielError("launch_failed", `${executable} did not start: ${explain(match)}`);
  }
  const lastLines = stderr.trim().split("\n").slice(-4).join("\n");
  const evidence = lastLines ? `It printed:\n${lastLines}` : "It printed nothing.";
  return new OrielError(
    "launch_failed",
    `${executable} did not start. Check that it is Chrome or Chromium; \`oriel doctor\` checks the rest. ${evidence}`,
  );
}

export function isSandboxFailure(error: unknown): boolean {
  return error instanceof OrielError && error.message.includes(SANDBOX_REFUSED);
}
