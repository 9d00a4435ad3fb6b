import { toAddress } from "../browser/address.ts";
import type { PageElement } from "../browser/element.ts";
import { find } from "../browser/find.ts";
import { findFocus } from "../browser/focus.ts";
import type { Page } from "../browser/page.ts";
import { core } from "../browser/scripts.ts";
import type { Tab } from "../browser/tab.ts";
import { type Field, fieldsOf } from "../dispatch/fields.ts";
import type { Call } from "../dispatch/pipeline.ts";
import type { Durable } from "../injected/record/durable.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { parseTarget, writeLocator } from "../view/target.ts";
import { type Entry, Secret } from "./entry.ts";
import { detailsOf, framesToEnter } from "./naming.ts";
import { MOST_ENTRIES, type Recording } from "./recording.ts";
import { recordScript } from "./script.ts";

/** They change nothing, yet a replay needs them. */
const CHECKS = /^(?:wait|expect|verify)$/;
/** They act on Oriel rather than on a page, or run other commands, which are recorded themselves. */
const NOT_REPLAYED = /^(?:record \w+|batch|show|hide|ask|tab|browse|search|get cdp-url|webmcp cancel)$/;
const KEPT_FLAGS = ["force", "timeout", "settle"] as const;
const REF = /^(?:@|ref=)?e\d+$/;

function isReplayed({ command, input, session }: Call): boolean {
  if (!session || NOT_REPLAYED.test(command.name)) return false;
  if (command.name === "find") return input.action !== undefined && input.action !== "text";
  const writesFile = fieldsOf(command.input).some(({ key, path }) => path === "write" && input[key] !== undefined);
  return command.effect === "acts" || writesFile || CHECKS.test(command.name);
}

/** The elements that one command reaches, each named before the command can change it. */
class Sightings {
  readonly byTarget = new Map<unknown, Durable>();
  frames: string[] = [];
  secretName?: string;
  latest?: Durable;

  constructor(private readonly page: Page) {}

  async note(target: unknown, element: PageElement): Promise<void> {
    const named = await this.page.call(recordScript, "durable", element);
    this.secretName = named.secretName;
    this.latest = named;
    if (typeof target !== "string") return;
    const parsed = parseTarget(target);
    const isStructural = "kind" in parsed && (parsed.kind === "css" || parsed.kind === "xpath");
    if (!("ref" in parsed || isStructural)) return;
    // Where no durable locator exists, the caller's own selector is as good as any.
    this.byTarget.set(target, isStructural && named.isFragile ? { ...named, locator: parsed } : named);
    this.frames = await framesToEnter(this.page, element.frame, named);
  }

  /** Refs need no waiting, so they are named now, also for a command that only reads them. */
  async lookAhead({ command, input }: Call): Promise<void> {
    const { page } = this;
    const fields = fieldsOf(command.input);
    for (const written of fields.flatMap(({ key, target }) => (target ? [input[key]].flat() : []))) {
      if (typeof written === "string" && REF.test(written.trim()))
        await find(page, written).then((element) => this.note(written, element), ignore);
    }
    if (/^(?:press|key|clipboard)/.test(command.name))
      this.secretName = await page.callIn((await findFocus(page)).frame, recordScript, "focusedSecretName");
    page.beforeActing = (target, element) => this.note(target, element);
  }
}

/** The recording stage. A command that fails leaves no trace. */
export async function recordCommand(recording: Recording, call: Call, next: () => Promise<object>): Promise<object> {
  if (!isReplayed(call)) return next();
  if (recording.entries.length >= MOST_ENTRIES)
    throw new OrielError("too_large", `a recording holds ${MOST_ENTRIES} actions. \`oriel record stop\` saves it.`);
  const { command, page, session } = call;
  const named = (command.name === "tab close" ? (call.input.id as string | undefined) : undefined) ?? call.globals.tab;
  const tab = call.tab ?? session?.tabs.list().find((each) => isAddressed(each, named));
  const url = tab?.url ?? "about:blank";
  const sightings = page && new Sightings(page);
  await sightings?.lookAhead(call).catch(ignore);

  const sendsInput = command.effect === "acts" && command.timeout !== "person";
  const driven = session && sendsInput ? recording.driven(call.tab ?? session) : { count: 0 };
  const lengthBefore = recording.entries.length;
  driven.count++;
  let data: Params;
  try {
    data = (await next()) as Params;
  } finally {
    // The page's word of this input may still be on its way, and comes before the answer to a call.
    if (page && sendsInput && page.tab.loading.pendingUrl === undefined) await page.call(core, "title").catch(ignore);
    driven.count--;
  }

  // What the person did is recorded in place of asking them again.
  if (command.timeout === "person" && recording.entries.length > lengthBefore) return data;
  const made = command.name === "tab new" ? session?.tabs.find(String(data.tabId)) : undefined;
  if (made && call.input.url) recording.add(made, "about:blank", "open", { url: addressOf(call) });
  else if (tab && !made) addEntry(recording, tab, url, call, sightings);
  return data;
}

function isAddressed(tab: Tab, named: string | undefined): boolean {
  return named === undefined ? tab.session.tabs.isActive(tab) : tab.session.tabs.find(named) === tab;
}

function addressOf({ input, caller }: Call): string {
  return toAddress(String(input.url), caller.cwd);
}

function addEntry(recording: Recording, tab: Tab, url: string, call: Call, sightings: Sightings | undefined): void {
  const { command, input, given, caller } = call;
  const params: Params = {};
  const details: Partial<Entry> = {
    frames: sightings?.frames,
    title: sightings?.latest && detailsOf(sightings.latest).title,
  };
  const durableTarget = (written: unknown): unknown => {
    const named = sightings?.byTarget.get(written);
    if (named?.isFragile) details.remark = detailsOf(named).remark;
    if (!named && REF.test(String(written)))
      Object.assign(details, {
        isOmitted: true,
        remark: `${command.name} ${written} is left out: its element had gone.`,
      });
    return named ? writeLocator(named.locator) : written;
  };
  for (const field of fieldsOf(command.input)) {
    const { key } = field;
    const value = input.stdin && field.positional && field.text ? (input[key] ?? caller.stdin) : input[key];
    if (value === undefined || key === "stdin" || Bun.deepEquals(value, field.schema.safeParse(undefined).data))
      continue;
    if (field.target) params[key] = Array.isArray(value) ? value.map(durableTarget) : durableTarget(value);
    else params[key] = secretIn(field, value, sightings?.secretName) ?? value;
  }
  for (const key of KEPT_FLAGS) if (given[key] !== undefined) params[key] = given[key];
  if (command.makesTab && params.url) params.url = addressOf(call);
  if (command.name === "tab close") delete params.id;

  const typed = /^(?:press|keydown)$/.test(command.name)
    ? /^(?:Shift\+)?(.)$/su.exec(String(input.key))?.[1]
    : undefined;
  if (typed && sightings?.secretName) addSecretKey(recording, tab, new Secret(sightings.secretName, typed));
  else if (!(command.name === "keyup" && sightings?.secretName && String(input.key).length === 1))
    recording.add(tab, url, command.name, params, details);
}

/** A field declared secret, or text that goes into a secret field of the page. */
function secretIn(field: Field, value: unknown, fieldName: string | undefined): Secret | undefined {
  if (field.secret) return new Secret(field.key, typeof value === "string" ? value : JSON.stringify(value));
  return fieldName && field.key === "text" && value ? new Secret(fieldName, String(value)) : undefined;
}

/** A password pressed key by key becomes one secret. */
function addSecretKey(recording: Recording, tab: Tab, key: Secret): void {
  const { last } = recording;
  const earlier = last?.command.name === "keyboard type" ? last.params.text : undefined;
  if (last && earlier instanceof Secret && earlier.name === key.name)
    last.params.text = new Secret(key.name, earlier.value + key.value);
  else recording.add(tab, tab.url, "keyboard type", { text: key });
}
