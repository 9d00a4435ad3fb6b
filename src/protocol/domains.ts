import { OrielError } from "./errors.ts";
import { clip, quote } from "./wording.ts";

interface Rule {
  host: string;
  withSubdomains: boolean;
  /** Any port, if there is none. */
  port?: number;
}

const WRITTEN_RULE = /^(\*?\.)?(\[[\da-f:.]+\]|[^\s/\\:*?#@;<>%,[\]]+)(?::(\d{1,5}))?$/i;
const IS_ADDRESS = /^\[|^[\d.]+$/;
const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "ws:": 80, "https:": 443, "wss:": 443 };
const HIGHEST_PORT = 65_535;

/** A list of hosts, as `--allowed-domains` and `--proxy-bypass` take it: example.com, *.example.com, localhost:3000. */
export class Domains {
  private readonly rules: Rule[];

  constructor(written: string[], flag = "--allowed-domains") {
    this.rules = written.filter((each) => each.trim()).map((each) => toRule(each.trim(), flag));
  }

  /** Only an http, https or WebSocket address can be in the list. */
  has(address: string): boolean {
    const url = URL.parse(address);
    const defaultPort = url && DEFAULT_PORTS[url.protocol];
    return url && defaultPort ? this.hasHost(url.hostname, Number(url.port || defaultPort)) : false;
  }

  hasHost(host: string, port: number): boolean {
    return this.rules.some(
      (rule) =>
        (rule.port ?? port) === port && (host === rule.host || (rule.withSubdomains && host.endsWith(`.${rule.host}`))),
    );
  }

  /** The same hosts in the notation of Chrome's bypass list, where `*.a.com` leaves out `a.com`. */
  forChrome(): string[] {
    return this.rules.flatMap((rule) =>
      rule.withSubdomains ? [write(rule), write({ ...rule, withSubdomains: false })] : [write(rule)],
    );
  }

  /** Equal for lists that differ only in order, repeats or spelling. */
  toString(): string {
    return [...new Set(this.rules.map(write))].sort().join(", ");
  }

  /** Throws unless the address is in the list. */
  require(address: string): void {
    if (!this.has(address)) throw this.refusal(address);
  }

  refusal(address: string): OrielError {
    const url = URL.parse(address);
    const what = url?.protocol && DEFAULT_PORTS[url.protocol] ? url.host : `a ${url?.protocol} address`;
    return new OrielError(
      "not_allowed",
      `${clip(what, 200)} is outside --allowed-domains (${clip(String(this) || "empty", 300)}), so nothing was sent to it. Stay on those hosts, or ask the user to allow this one.`,
    );
  }
}

function write({ host, withSubdomains, port }: Rule): string {
  return `${withSubdomains ? "*." : ""}${host}${port === undefined ? "" : `:${port}`}`;
}

function toRule(written: string, flag: string): Rule {
  const [, wildcard, name, digits] = WRITTEN_RULE.exec(written) ?? [];
  // As a URL has it: in lower case, in Punycode, an IP address in its one spelling.
  const host = name && URL.parse(`http://${name}`)?.hostname;
  const port = digits === undefined ? undefined : Number(digits);
  const isPlain = host && !/^\.|\.\.|[*;,]/.test(host) && !(wildcard && IS_ADDRESS.test(host));
  if (!isPlain || (port !== undefined && (port < 1 || port > HIGHEST_PORT))) {
    throw new OrielError(
      "usage",
      `${flag}: ${quote(written, 100)} is not a host. Write example.com, *.example.com or localhost:3000, with no scheme or path, and commas between them.`,
    );
  }
  return { host, withSubdomains: wildcard !== undefined, port };
}
