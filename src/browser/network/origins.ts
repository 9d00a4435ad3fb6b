import { OrielError } from "../../protocol/errors.ts";
import { matchesGlob, requireGlob } from "../../protocol/glob.ts";
import { quote } from "../../protocol/wording.ts";

const WRITTEN_ORIGIN = /^(?:(https?|\*):\/\/)?([^\s/\\?#@]+)(?:\/\**)?$/;

/** The origin of an http or https address. */
export function originOf(address: string): string | undefined {
  const url = URL.parse(address);
  return url?.protocol === "http:" || url?.protocol === "https:" ? url.origin : undefined;
}

/** `--origin` as a glob that must match a whole origin, so that `a.com` is neither `a.com.evil.net` nor a path. */
export function toOriginGlob(written: string): string {
  const [, scheme = "*", host] = WRITTEN_ORIGIN.exec(written.trim().toLowerCase()) ?? [];
  if (!host) {
    throw new OrielError(
      "usage",
      `--origin: ${quote(written, 100)} is not an origin. Write https://api.example.com, *.example.com or localhost:3000, with no path.`,
    );
  }
  const glob = `${scheme}://${host}`;
  requireGlob(glob);
  return glob.includes("*") ? glob : (originOf(glob) ?? glob);
}

/** What Chrome must pause for a glob. Its addresses have no default port. */
export function pausePatternFor(glob: string): string {
  return `${glob.replace(/:[\d*]+$/, "")}*`;
}

/** A glob with no scheme and no port takes any port. */
export function matchesOrigin(glob: string, address: string): boolean {
  const origin = originOf(address);
  if (!origin) return false;
  const bare = origin.replace(/:\d+$/, "");
  const withPort = origin === bare ? `${bare}:${bare.startsWith("https") ? 443 : 80}` : origin;
  return [origin, withPort, ...(glob.startsWith("*") ? [bare] : [])].some((each) => matchesGlob(glob, each));
}
