import { quote as shellWord } from "shlex";
import { z } from "zod";
import { toAddress } from "../browser/address.ts";
import { budgetOf, SHOWN } from "../dispatch/budget.ts";
import { type DaemonContext, defineCommand, type TabContext } from "../dispatch/command.ts";
import { flag, positional, targetFlag, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { count, quote } from "../protocol/wording.ts";
import { withoutLogin } from "../reader/fetch.ts";
import { describeRest, filtered, matchingItems, outlineOf, pageOf } from "../reader/markdown.ts";
import type { Reading } from "../reader/sources.ts";

const input = z.object({
  url: positional(z.string().min(1).optional(), "An address, or a ref in the tab. Default: the tab's page", {
    hint: "URL|@ref",
  }),
  selector: targetFlag("Only this element of the tab"),
  filter: flag(
    z.string().trim().min(1).optional(),
    "Only the sections with this in their heading, or else their text",
    {
      text: true,
      hint: "TEXT",
    },
  ),
  outline: toggle("Only the headings, each with its offset"),
  from: flag(z.number().int().min(0).default(0), "Start at this offset, as a reply names it", { hint: "N" }),
  llms: flag(z.enum(["index", "full"]).optional(), "The site's nearest llms.txt, or llms-full.txt"),
  requireMd: toggle("Fail unless the site has the page as Markdown"),
  raw: toggle("The answer as it came, with no conversion"),
});
type Input = z.output<typeof input>;
type Context = DaemonContext & Partial<TabContext>;

function isRef(url: string | undefined): boolean {
  return url?.startsWith("@") === true;
}

function refuseMixtures({ url, selector, raw, llms, requireMd }: Input): void {
  if (selector && url) throw new OrielError("usage", "-s names an element of the tab, so it takes no URL or ref.");
  if ((selector || isRef(url)) && (llms || requireMd))
    throw new OrielError("usage", "--llms and --require-md are for an address, not an element.");
  if (raw && (llms || requireMd)) throw new OrielError("usage", "--raw cannot go with --llms or --require-md.");
}

/** Fetches under the session's allow-list, proxy and headers, and starts no browser for it. */
async function readAddress(url: string, options: Input, context: Context): Promise<Reading> {
  const { host, sessionName, deadline } = context;
  const [{ accessFor }, sources] = await Promise.all([import("../browser/reading.ts"), import("../reader/sources.ts")]);
  // So that the session's secrets are masked in the reply.
  context.session ??= await host.sessions.find(sessionName);
  const access = await accessFor(url, context, context.session);
  deadline.explain(
    () => new OrielError("timeout", `the site did not answer within ${deadline.ms} ms. Allow longer with --timeout.`),
  );
  if (options.llms) return sources.readLlms(url, access, options.llms);
  return options.raw ? sources.readRaw(url, access) : sources.readPage(url, access, options.requireMd === true);
}

function select(content: string, { filter, outline, llms }: Input): string {
  if (outline) return outlineOf(content, filter);
  if (!filter) return content;
  return (llms === "index" && matchingItems(content, filter)) || filtered(content, filter);
}

function whyEmpty(content: string, { filter, outline }: Input): string {
  if (!content) return "(no text)";
  if (filter) return `(nothing in ${count(content.length, "character")} matches ${quote(filter, 80)}; try --outline)`;
  return outline ? `(no headings in ${count(content.length, "character")})` : "(no text)";
}

/** The command that prints another part of the same text. */
function commandFor({ url, selector, filter, outline, llms, requireMd, raw }: Input, tab?: string): string {
  const valued = Object.entries({ "--tab": tab, "-s": selector, "--llms": llms, "--filter": filter });
  const words = [
    url && withoutLogin(url),
    ...valued.flatMap(([name, value]) => (value ? [name, value] : [])),
    outline && "--outline",
    requireMd && "--require-md",
    raw && "--raw",
  ];
  return `oriel read${words.map((word) => (word ? ` ${shellWord(word)}` : "")).join("")}`;
}

const read = defineCommand({
  name: "read",
  summary: "Read a page as Markdown: the live tab, or an address with no browser",
  details:
    "For an address it takes the site's own Markdown if there is any (by Accept, a .md twin or llms.txt), and else converts the page's main content. It sends no cookies: for a page behind a login, open it and read the tab.",
  examples: [
    "read example.com/docs/api --outline",
    "read example.com/docs/api --filter retries",
    "read example.com --llms index",
    "read",
    "read @e12",
  ],
  input,
  effect: "reads",
  scope: "daemon",
  scopeFor: ({ url }) => (url === undefined || isRef(url) ? "tab" : "daemon"),
  foldsItself: true,
  async run(options, context: Context) {
    refuseMixtures(options);
    const { page, globals, given, caller, notes } = context;
    const url = page ? page.frame.url : toAddress(options.url ?? "", caller.cwd);
    context.sourceUrl = url;
    const reading =
      page && !options.llms && !options.requireMd
        ? await (await import("../browser/reading.ts")).readTab(
            page,
            options.url ?? options.selector,
            options.raw === true,
          )
        : await readAddress(url, options, context);
    context.sourceUrl = reading.finalUrl;
    const askedUrl = withoutLogin(url);
    if (reading.source !== "tab" && reading.finalUrl !== askedUrl) notes.push(`read from ${reading.finalUrl}`);
    if (reading.truncated) notes.push("the answer is larger than 16 MiB, and only that much of it was read");

    // Before any cut, which could leave half a secret.
    const whole = globals.reveal
      ? reading.content
      : (context.session?.secrets.mask(reading.content) ?? reading.content);
    const text = select(whole, options);
    if (options.from > 0 && options.from >= text.length)
      throw new OrielError(
        "usage",
        `--from ${options.from} is past the end: there are ${count(text.length, "character")}.`,
      );
    const { shown, next } = pageOf(text, options.from, budgetOf(globals));
    const narrower = options.filter || options.outline || options.raw ? "" : "; or --outline, --filter TEXT";
    const more =
      next && `\n\n… ${describeRest(text, next)} (${commandFor(options, given.tab)} --from ${next}${narrower})`;
    const cutsData = next !== undefined && globals.maxOutput !== undefined;
    return {
      url: askedUrl,
      ...reading,
      truncated: reading.truncated || cutsData,
      content: cutsData ? shown : text.slice(options.from),
      next: cutsData ? next : undefined,
      [SHOWN]: (shown.trimEnd() || whyEmpty(whole, options)) + (more ?? ""),
    };
  },
  text: (data) => data[SHOWN],
});

export const readCommands = [read];
