import { homedir } from "node:os";
import { text as readText } from "node:stream/consumers";

/** Long enough for a person to unlock a keychain. */
const HELPER_TIMEOUT_MS = 120_000;

/** Where a secret can come from, by scheme. Each gets what follows `://`, and throws the reason if it has none. */
export const SECRET_SOURCES: Record<string, (address: string) => Promise<string>> = {
  async env(name) {
    const value = process.env[name];
    if (value === undefined) throw new Error(`${name} is not set`);
    return value;
  },
  async file(path) {
    const text = await Bun.file(path.replace(/^~(?=\/)/, homedir())).text();
    if (text.includes("\ufffd")) throw new Error("the file is not UTF-8 text");
    return withoutBlankEnds(text);
  },
  keychain(address) {
    const [, service, account] = /^(.+)\/([^/]+)$/s.exec(address) ?? [];
    if (!service || !account) throw new Error("write it as keychain://SERVICE/ACCOUNT");
    return process.platform === "darwin"
      ? outputOf("security", "find-generic-password", "-s", service, "-a", account, "-w")
      : outputOf("secret-tool", "lookup", "--", "service", service, "account", account);
  },
  op: (address) => outputOf("op", "read", `op://${address}`),
};

function withoutBlankEnds(text: string): string {
  return text.replace(/^[\ufeff\r\n]+/, "").replace(/[\r\n]+$/, "");
}

async function outputOf(program: string, ...args: string[]): Promise<string> {
  if (!Bun.which(program)) throw new Error(`\`${program}\` is not installed`);
  const child = Bun.spawn([program, ...args], { stdin: "inherit", stderr: "pipe", timeout: HELPER_TIMEOUT_MS });
  const [stdout, stderr, exitCode] = await Promise.all([readText(child.stdout), readText(child.stderr), child.exited]);
  if (exitCode !== 0) throw new Error(stderr.trim() || `\`${program}\` found nothing`);
  return withoutBlankEnds(stdout);
}
